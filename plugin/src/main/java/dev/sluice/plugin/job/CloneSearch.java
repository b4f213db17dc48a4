package dev.sluice.plugin.job;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import com.google.inject.Inject;
import dev.sluice.log.background.AlarmClock;
import dev.sluice.log.storage.TableLocation;
import dev.sluice.metastore.Metastore;
import dev.sluice.metastore.Registration;
import dev.sluice.metastore.Relation;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.handshake.Claim;
import dev.sluice.optimizeprocedure.handshake.ForeignFolders;
import dev.sluice.optimizeprocedure.job.CloneFinder;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.plugin.catalog.TableCatalog;
import dev.sluice.plugin.config.ProcedureConfig;
import dev.sluice.plugin.config.ProcedureProperties;
import dev.sluice.plugin.metastore.Relations;
import dev.sluice.plugin.transaction.Sweeps;
import dev.sluice.plugin.transaction.Sweeps.Member;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import jakarta.annotation.Nullable;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Finds the catalog's tables that name files of another. No engine tells us when it makes a shallow clone, so every
 * table's log is read once, and from then on only listed for new commits.
 */
public final class CloneSearch {
    private static final Logger LOG = Logger.get(CloneSearch.class);
    private static final int MAX_FOLDERS = 64;
    private static final int SMALL_CATALOG = 200;
    private static final Duration MAX_LEEWAY = Duration.ofHours(1);

    private final Relations relations;
    private final TableCatalog catalog;
    private final InstantSource clock;
    private final Duration recheckInterval;
    private final Cache<SchemaTableName, Look> looks = Caffeine.newBuilder()
            .maximumSize(200_000)
            .expireAfterAccess(Duration.ofDays(8))
            .build();

    /** @param table absent for any other kind of relation */
    private record Look(Optional<TableEntry> table, ForeignFolders foreign, Instant time) {}

    @Inject
    CloneSearch(Relations relations, TableCatalog catalog, ProcedureConfig config, AlarmClock clock) {
        this.clock = clock;
        this.relations = relations;
        this.catalog = catalog;
        this.recheckInterval = config.getRecheckInterval().toJavaTime();
    }

    List<CloneFinder.Candidate> find(
            ConnectorSession session, Sweeps sweeps, TableFolder source, Duration retention, Job job) {
        Metastore metastore = catalog.names().createFresh(session.getIdentity());
        // How old a look may be that the caller's retention makes up for.
        Duration leeway = Comparators.min(MAX_LEEWAY, retention.dividedBy(100).truncatedTo(ChronoUnit.MINUTES));
        return sweeps
                .recent(leeway, clock.instant())
                .map(earlier -> matches(session, earlier, source, job))
                .filter(matches -> matches.stream().allMatch(member -> isCurrent(metastore, member.table())))
                .orElseGet(() -> matches(session, sweep(session, sweeps, metastore, leeway), source, job))
                .stream()
                .map(member -> new CloneFinder.Candidate(member.table().name(), member.uri()))
                .toList();
    }

    /** The other names of a table's folder. Empty if the table has lost its own, which a drop refuses anyway. */
    public List<SchemaTableName> otherNames(
            ConnectorSession session, Sweeps sweeps, TableEntry table, TableLocation folder) {
        List<SchemaTableName> others = names(session, sweeps, folder, other -> !other.equals(table));
        return others.isEmpty() || isCurrent(catalog.names().createFresh(session.getIdentity()), table)
                ? others
                : List.of();
    }

    /** All names that lead to a folder. */
    public List<SchemaTableName> names(ConnectorSession session, Sweeps sweeps, TableLocation folder) {
        return names(session, sweeps, folder, _ -> true);
    }

    private List<SchemaTableName> names(
            ConnectorSession session, Sweeps sweeps, TableLocation folder, Predicate<TableEntry> wanted) {
        Metastore metastore = catalog.names().createFresh(session.getIdentity());
        return sweeps
                .recent(Duration.ZERO, clock.instant())
                .orElseGet(() -> sweep(session, sweeps, metastore, Duration.ZERO))
                .stream()
                .filter(member -> member.location().equals(folder))
                .map(Member::table)
                .filter(wanted.and(table -> isCurrent(metastore, table)))
                .map(TableEntry::name)
                .toList();
    }

    private static boolean isCurrent(Metastore metastore, TableEntry table) {
        return metastore.getRelation(table.name()).equals(Optional.of(table));
    }

    /** Forgets that a clone's log has named a source's files, until it is seen to do so again. Returns whether it had. */
    public boolean forget(ConnectorSession session, TableFolder source, TableLocation clone) {
        AtomicBoolean known = new AtomicBoolean();
        looks.asMap().replaceAll((_, look) -> {
            Set<String> others = look.foreign().folders().stream()
                    .filter(folder ->
                            !source.location().mayOverlap(source.location().resolve(folder)))
                    .collect(toImmutableSet());
            if (others.equals(look.foreign().folders())
                    || look.table()
                            .flatMap(table -> open(session, table))
                            .filter(folder -> folder.location().equals(clone))
                            .isEmpty()) {
                return look;
            }
            known.set(true);
            return new Look(look.table(), new ForeignFolders(others, Optional.empty()), Instant.EPOCH);
        });
        return known.get();
    }

    private List<Member> sweep(ConnectorSession session, Sweeps sweeps, Metastore metastore, Duration leeway) {
        try {
            List<Member> members = members(session, metastore, leeway);
            sweeps.add(leeway, members, clock.instant());
            return members;
        } catch (TrinoException e) {
            throw noTelling("the metastore has", "mend the metastore", e);
        }
    }

    private static TrinoException noTelling(String suspect, String remedy, TrinoException cause) {
        return new TrinoException(
                cause::getErrorCode,
                "Nothing was deleted, since there is no telling whether %s a shallow clone that needs this table's files: %s. Try again, %s, or accept the risk with the session property allow_unprotected_clones"
                        .formatted(suspect, cause.getRawMessage(), remedy),
                cause);
    }

    private List<Member> members(ConnectorSession session, Metastore metastore, Duration leeway) {
        Instant now = clock.instant();
        Predicate<TrinoException> isTolerable = e -> metastore.isDenial(e) || mayPassOver(session, e);
        Set<SchemaTableName> names = relations.listAll(metastore, isTolerable);
        // A clone that has since replaced a known table needs only files that the retention keeps, unless it is of a
        // version that was about to expire. So a large catalog's vacuums need not all list every log.
        Duration maxAge = names.size() <= SMALL_CATALOG ? recheckInterval : Comparators.max(recheckInterval, leeway);
        List<Member> members = new ArrayList<>();
        Set<SchemaTableName> due = new HashSet<>();
        for (SchemaTableName name : names) {
            Look look = looks.getIfPresent(name);
            if (look != null
                    && metastore.getTwins(name).isEmpty()
                    && look.foreign().folders().isEmpty()
                    && now.isBefore(look.time().plus(maxAge))) {
                look.table()
                        .flatMap(table -> member(session, table, look.foreign()))
                        .ifPresent(members::add);
            } else {
                due.add(name);
            }
        }
        for (Relation relation : relations.readAll(metastore, due, isTolerable)) {
            if (relation instanceof TableEntry table) {
                member(session, table, null).ifPresent(members::add);
            } else {
                looks.put(relation.name(), new Look(Optional.empty(), ForeignFolders.UNKNOWN, now));
            }
        }
        return members;
    }

    private Optional<Member> member(ConnectorSession session, TableEntry table, @Nullable ForeignFolders current) {
        return open(session, table).map(folder -> new Member(table, folder, current));
    }

    /** Empty for a location for which this catalog has no file system. */
    private Optional<TableFolder> open(ConnectorSession session, TableEntry table) {
        try {
            TableFolder folder = new TableFolder(catalog.open(session, table));
            var _ = folder.storage().fileSystem().newInputFile(folder.storage().logDirectory());
            var _ = folder.location();
            return Optional.of(folder);
        } catch (TrinoException | IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    private List<Member> matches(ConnectorSession session, List<Member> members, TableFolder source, Job job) {
        List<Boolean> verdicts = job.parallel()
                .map(
                        members,
                        member -> member.mayNeed(
                                source.location(), folder -> look(session, member.table(), folder, job)));
        return IntStream.range(0, members.size())
                .filter(verdicts::get)
                .mapToObj(members::get)
                .toList();
    }

    private ForeignFolders look(ConnectorSession session, TableEntry table, TableFolder folder, Job job) {
        job.check();
        Instant now = clock.instant();
        ForeignFolders known = Optional.ofNullable(looks.getIfPresent(table.name()))
                .filter(look -> look.table().equals(Optional.of(table)))
                .map(Look::foreign)
                .orElse(ForeignFolders.UNKNOWN);
        try {
            ForeignFolders current = known.update(folder, job).atMost(MAX_FOLDERS);
            // A log that is missing or damaged may be back at any time.
            looks.put(
                    table.name(),
                    new Look(Optional.of(table), current, current.readUpTo().isPresent() ? now : Instant.EPOCH));
            return current;
        } catch (TrinoException e) {
            job.check();
            if (!mayPassOver(session, e)) {
                Optional<TableEntry> named = namedNow(session, table);
                if (named.equals(Optional.of(table))) {
                    throw noTelling(
                            table.name() + " is",
                            table.catalogDeletesFiles() ? "mend or drop that table" : "unregister that table",
                            e);
                }
                return named.map(
                                renamed -> look(session, renamed, new TableFolder(catalog.open(session, renamed)), job))
                        .orElse(known);
            }
            LOG.warn("The %s cannot tell whether %s is a clone: %s", job.description(), table.name(), e.getMessage());
            return known;
        }
    }

    /** A catalog gives a table's commits and credentials by its name, which may have changed or gone since the sweep. */
    private Optional<TableEntry> namedNow(ConnectorSession session, TableEntry table) {
        if (table.registration().isEmpty()) {
            return Optional.of(table);
        }
        Metastore metastore = catalog.names().createFresh(session.getIdentity());
        try {
            List<Relation> all = relations.readAll(
                    metastore, relations.listAll(metastore, metastore::isDenial), metastore::isDenial);
            return Streams.stream(Iterables.filter(all, TableEntry.class))
                    .filter(other -> other.registration()
                            .map(Registration::id)
                            .equals(table.registration().map(Registration::id)))
                    .findFirst();
        } catch (TrinoException e) {
            throw noTelling("the metastore has", "mend the metastore", e);
        }
    }

    private static boolean mayPassOver(ConnectorSession session, TrinoException failure) {
        return ProcedureProperties.unwritable(session) == Claim.Unwritable.LEAVE_UNPROTECTED
                || Denials.isDenial(failure);
    }
}
