package dev.sluice.log.changes;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.sluice.cache.read.AccessScope;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.CommitInfo;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.replay.JsonActionReader;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.Lineage;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.table.DeltaTable;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** Finds the first commit after a version that changed a table's rows. It reads each commit once, and remembers. */
public final class DataCommits {
    private static final ImmutableSet<ActionKind> KINDS = Sets.immutableEnumSet(
            ActionKind.COMMIT_INFO, ActionKind.DOMAIN_METADATA, ActionKind.ADD, ActionKind.REMOVE);
    private static final int MAX_SEARCHES = 10_000;

    private final Cache<Search, Progress> searches = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(MAX_SEARCHES)
            .build();

    /** @param time empty if the commit is no longer in the log, so that it only may have changed rows */
    public record Found(long version, Optional<Instant> time) {}

    private record Search(Lineage log, AccessScope scope, long after, Optional<String> exemptDomain) {}

    /** The commits up to {@code clearUpTo} change no rows. */
    private record Progress(long clearUpTo, Optional<Found> found) {}

    /** @param exemptDomain commits that write this metadata domain do not count */
    public Optional<Found> firstAfter(long version, Snapshot end, Optional<String> exemptDomain) {
        Search search = new Search(end.lineage(), end.table().scope(), version, exemptDomain);
        Progress known =
                Objects.requireNonNullElse(searches.getIfPresent(search), new Progress(version, Optional.empty()));
        if (known.found().isEmpty() && known.clearUpTo() < end.version()) {
            known = search(end, known.clearUpTo() + 1, exemptDomain);
            searches.put(search, known);
        }
        return known.found().filter(found -> found.version() <= end.version());
    }

    private static Progress search(Snapshot end, long first, Optional<String> exemptDomain) {
        Map<Long, LogFile> commits = first == end.version() && end.lastFile().isCommit()
                ? Map.of(first, end.lastFile())
                : end.table().log().list(first, end.version()).commits();
        for (long version = first; version <= end.version(); version++) {
            Optional<Found> found = commits.containsKey(version)
                    ? ifChanging(end.table(), commits.get(version), exemptDomain)
                    : Optional.of(new Found(version, Optional.empty()));
            if (found.isPresent()) {
                return new Progress(version - 1, found);
            }
        }
        return new Progress(end.version(), Optional.empty());
    }

    private static Optional<Found> ifChanging(DeltaTable table, LogFile commit, Optional<String> exemptDomain) {
        AtomicLong millis = new AtomicLong(commit.modifiedMillis());
        AtomicBoolean changes = new AtomicBoolean();
        AtomicBoolean exempt = new AtomicBoolean();
        JsonActionReader.read(table, commit, KINDS, action -> {
            switch (action) {
                case CommitInfo info -> info.number("timestamp").ifPresent(millis::set);
                case DomainMetadata domain -> exempt.set(exemptDomain.equals(Optional.of(domain.domain())));
                case AddFile add when add.dataChange() -> changes.set(true);
                case RemoveFile remove when remove.dataChange() -> changes.set(true);
                default -> {}
            }
            return exemptDomain.isPresent() ? !exempt.get() : !changes.get();
        });
        return changes.get() && !exempt.get()
                ? Optional.of(new Found(commit.version(), Optional.of(Instant.ofEpochMilli(millis.get()))))
                : Optional.empty();
    }
}
