package dev.sluice.plugin.read.statistics;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.inject.Inject;
import dev.sluice.cache.read.AccessScope;
import dev.sluice.log.background.BackgroundWork;
import dev.sluice.log.background.WorkQueue;
import dev.sluice.log.error.Failures;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.transaction.CommitNotice;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.plugin.commit.StatementHook;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Each table's {@code extended_stats.json}. It is only advice, so one that cannot be used counts as absent. */
public final class StatisticsFiles implements StatementHook {
    private static final Logger LOG = Logger.get(StatisticsFiles.class);
    private static final String NAME = "_trino_meta/extended_stats.json";
    private static final int MAX_BYTES = 32 << 20;

    /** The inserts of this span share one rewrite of the file. */
    private static final Duration WRITE_DELAY = Duration.ofSeconds(1);

    private final Snapshots snapshots;
    private final WorkQueue<DeltaTable> writes;
    private final Map<Location, List<StatisticsUpdate>> unwritten = new ConcurrentHashMap<>();

    /** Outlives commits, which is all that matters to a stream of inserts. */
    private final Cache<Table, Optional<ExtendedStatistics>> recent = Caffeine.newBuilder()
            .expireAfterWrite(Duration.ofSeconds(10))
            .maximumSize(256)
            .build();

    private final HeldStatistics held = new HeldStatistics();

    private final LoadingCache<Location, ReentrantLock> locks =
            Caffeine.newBuilder().weakValues().build(_ -> new ReentrantLock());

    private record Table(Location root, String id, AccessScope scope) {
        Table(Snapshot snapshot) {
            this(
                    snapshot.storage().root(),
                    snapshot.header().metadata().id(),
                    snapshot.storage().scope());
        }
    }

    @Inject
    StatisticsFiles(Snapshots snapshots, BackgroundWork background) {
        this.snapshots = snapshots;
        this.writes = background.upkeepQueue(WRITE_DELAY, inserts -> writeUnwritten(inserts.getLast()));
    }

    /** These commits leave none of the rows that the file describes. */
    @Override
    public void committed(ConnectorSession session, SchemaTableName table, CommitNotice commit) {
        if (commit.header().version() == 0
                || commit.kind() == OperationKind.TRUNCATE
                || commit.kind().copiesVersion()) {
            forget(commit.storage());
        }
    }

    /** Includes what is not yet written. */
    Optional<ExtendedStatistics> forPlanning(Snapshot snapshot) {
        // Taken before the file is read, so that none is missed. One that is in both changes nothing the second time.
        List<StatisticsUpdate> updates = unwritten(snapshot.storage());
        return StatisticsUpdate.applyAll(
                updates, snapshot, orNothing(snapshot, () -> held.get(snapshot, StatisticsFiles::read)));
    }

    /** Only tells what an insert should measure: the values may be some seconds old. */
    Optional<ExtendedStatistics> forWriting(Snapshot snapshot) {
        List<StatisticsUpdate> updates = unwritten(snapshot.storage());
        return orNothing(
                        snapshot, () -> recent.get(new Table(snapshot), _ -> held.get(snapshot, StatisticsFiles::read)))
                .or(() -> StatisticsUpdate.applyAll(updates, snapshot, Optional.empty()));
    }

    /** They are those of the catalog's own credentials, and reach other readers only through the file. */
    private List<StatisticsUpdate> unwritten(TableStorage storage) {
        return storage.hasOwnCredentials() ? List.of() : unwritten.getOrDefault(storage.root(), List.of());
    }

    /** Updates the file in the background. Applying the update again must change nothing. */
    void updateLater(DeltaTable table, StatisticsUpdate update) {
        if (table.storage().hasOwnCredentials()) {
            // One user's values must not be written in another's name.
            update(table, update);
            return;
        }
        unwritten.merge(
                table.root(),
                List.of(update),
                (earlier, added) -> ImmutableList.copyOf(Iterables.concat(earlier, added)));
        writes.add(table.root(), table);
    }

    private void writeUnwritten(DeltaTable table) {
        List<StatisticsUpdate> waiting = unwritten(table.storage());
        try {
            if (!waiting.isEmpty()) {
                update(table, (_, _) -> Optional.empty());
            }
        } catch (RuntimeException e) {
            stopWaiting(table.storage(), waiting);
            LOG.warn("%s misses the latest inserts until ANALYZE is run: %s", table.logFile(NAME), Failures.reason(e));
        }
    }

    /** Applies the updates that wait, and then this one, to the file and the table's latest version. */
    void update(DeltaTable table, StatisticsUpdate update) {
        TableStorage storage = table.storage();
        ReentrantLock lock = locks.get(storage.root());
        lock.lock();
        try {
            List<StatisticsUpdate> waiting = unwritten(storage);
            Snapshot latest = snapshots.latest(table);
            Optional<ExtendedStatistics> stored = read(latest);
            Optional<ExtendedStatistics> current = StatisticsUpdate.applyAll(waiting, latest, stored);
            Optional<ExtendedStatistics> changed = update.apply(latest, current).or(() -> current);

            if (changed.isPresent()) {
                SideFiles.shared(storage)
                        .replace(
                                NAME,
                                StatisticsJson.format(
                                        changed.get(),
                                        latest.header().metadata().id()));
                if (!table.log().open(latest.lastFile().name()).exists()) {
                    // The table was dropped in that very moment.
                    drop(storage);
                    return;
                }
            }
            // In this order, so that a reader finds each update in the file or still waiting.
            held.fileChanged(storage);
            recent.put(new Table(latest), changed);
            stopWaiting(storage, waiting);
        } catch (IOException e) {
            throw Failures.storeFailure("update", table.logFile(NAME), e);
        } finally {
            // A write that failed may have landed all the same.
            held.fileChanged(storage);
            lock.unlock();
        }
    }

    private void stopWaiting(TableStorage storage, List<StatisticsUpdate> ended) {
        unwritten.computeIfPresent(storage.root(), (_, all) -> {
            List<StatisticsUpdate> later =
                    all.stream().filter(other -> !ended.contains(other)).toList();
            return later.isEmpty() ? null : later;
        });
    }

    /**
     * Gives a deep clone the statistics of its source. The file describes no earlier version, so a clone of one gets none.
     *
     * @param cloneVersion the version that has the source's files
     */
    public void copy(Snapshot source, DeltaTable clone, long cloneVersion) {
        forPlanning(source)
                .filter(statistics -> statistics.version().orElse(-1) <= source.version())
                .map(statistics -> statistics.covering(
                        statistics.version().equals(OptionalLong.of(source.version()))
                                ? OptionalLong.of(cloneVersion)
                                : OptionalLong.empty()))
                .ifPresent(statistics -> update(
                        clone, (latest, _) -> Optional.of(statistics).filter(_ -> latest.version() == cloneVersion)));
    }

    public void drop(TableStorage storage) {
        ReentrantLock lock = locks.get(storage.root());
        lock.lock();
        try {
            unwritten.remove(storage.root());
            SideFiles.shared(storage).delete(NAME);
        } finally {
            flushCache(storage);
            lock.unlock();
        }
    }

    public void flushCache(TableStorage storage) {
        held.fileChanged(storage);
        recent.asMap().keySet().removeIf(table -> table.root().equals(storage.root()));
    }

    /** What planning holds goes with the snapshots. */
    public void flushCache() {
        recent.invalidateAll();
    }

    /** For when a commit has taken away all the rows that they describe. Never fails. */
    void forget(TableStorage storage) {
        try {
            drop(storage);
        } catch (RuntimeException e) {
            LOG.warn(e, "The statistics of rows that are gone are left in %s", storage.logFile(NAME));
        }
    }

    /** Outside the caches, so that a failure is not held as the file's absence. */
    private static Optional<ExtendedStatistics> orNothing(
            Snapshot snapshot, Supplier<Optional<ExtendedStatistics>> reader) {
        try {
            return reader.get();
        } catch (RuntimeException e) {
            LOG.warn(e, "Planning without %s", snapshot.storage().logFile(NAME));
            return Optional.empty();
        }
    }

    private static Optional<ExtendedStatistics> read(Snapshot snapshot) {
        return SideFiles.shared(snapshot.storage()).readBytes(NAME, MAX_BYTES).flatMap(content -> {
            try {
                return StatisticsJson.parse(
                        LogJson.MAPPER.readTree(content),
                        snapshot.header().metadata().id());
            } catch (IOException | RuntimeException e) {
                LOG.warn(
                        "Ignoring %s until ANALYZE replaces it: %s",
                        snapshot.storage().logFile(NAME), Failures.reason(e));
                return Optional.empty();
            }
        });
    }
}
