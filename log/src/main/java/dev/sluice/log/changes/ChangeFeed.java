package dev.sluice.log.changes;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_VERSION_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.history.CommitTimes;
import dev.sluice.log.replay.DeltaPrefetch;
import dev.sluice.log.segment.DamagedLogException;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.HeaderBuilder;
import dev.sluice.log.snapshot.PartitionKeys;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.snapshot.TableHeader;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The changes of a range of versions, in the schema of its last. The whole range is checked before any is passed on.
 *
 * Both ends are inclusive.
 */
public record ChangeFeed(long firstVersion, Snapshot end, Snapshot latest, Snapshots snapshots, Parallel parallel) {
    private static final int COMMITS_AT_ONCE = 16;
    /** Each commit is read several times, so small ones are fetched once. */
    private static final long MAX_HELD_BYTES = 16 << 20;

    public ChangeFeed {
        parallel = parallel.withParallelism(COMMITS_AT_ONCE);
    }

    /** Passes on the changes from several threads and in no order. */
    public void forEach(Consumer<ChangedRows> consumer) {
        if (firstVersion > end.version()) {
            return;
        }
        CommitTimes times = new CommitTimes(latest, firstVersion);
        List<CommitSummary> commits = parallel.map(
                DeltaPrefetch.fetch(end.table(), commitFiles(times), MAX_HELD_BYTES, parallel),
                file -> CommitSummary.read(end.table(), file, times));
        check(commits);
        Map<Long, Map<String, RemoveFile>> ended = EndedFiles.find(end, commits, snapshots, parallel);
        PartitionKeys keys = new PartitionKeys(end.schema());
        parallel.forEach(
                commits,
                commit -> new CommitChanges(end, commit, keys, snapshots, consumer)
                        .read(Optional.ofNullable(ended.get(commit.version()))));
        if (!end.isStillInLog()) {
            throw new TrinoException(
                    SLUICE_INVALID_LOG, "The table was re-created or cleaned up while its changes were read");
        }
    }

    private List<LogFile> commitFiles(CommitTimes times) {
        NavigableMap<Long, LogFile> commits = times.commits().subMap(firstVersion, true, end.version(), true);
        if (!commits.containsKey(firstVersion)) {
            Long next = times.commits().ceilingKey(firstVersion);
            throw new TrinoException(
                    SLUICE_VERSION_NOT_FOUND,
                    "The changes of version %s are no longer in the log%s"
                            .formatted(
                                    firstVersion,
                                    next == null
                                            ? ""
                                            : ": it has those of version %s to version %s. Set since_version to %s or more"
                                                    .formatted(next, latest.version(), next - 1)));
        }
        for (long version = firstVersion; version <= end.version(); version++) {
            if (!commits.containsKey(version)) {
                throw DamagedLogException.gap(end.table().storage(), version);
            }
        }
        return List.copyOf(commits.values());
    }

    private void check(List<CommitSummary> commits) {
        TableHeader header = commits.stream().skip(1).anyMatch(CommitSummary::redefinesTable)
                ? snapshots.at(end.table(), firstVersion).header()
                : end.header();
        checkSchema(header);
        CommitSummary first = commits.getFirst();
        // The files that a replacement removes were written under the schema before it.
        if (firstVersion > 0 && first.redefinesTable() && first.source() == CommitSummary.Source.ADDS_AND_REMOVES) {
            checkSchema(snapshots.at(end.table(), firstVersion - 1).header());
        }
        for (CommitSummary commit : commits) {
            if (commit.redefinesTable()) {
                HeaderBuilder next = new HeaderBuilder(Optional.of(header));
                commit.metadata().ifPresent(next::apply);
                commit.protocol().ifPresent(next::apply);
                header = next.build(end.table().storage(), commit.version());
                checkSchema(header);
            }
            // Without the feed, nothing tells a changed row from one that was only copied to a new file.
            if (commit.source() == CommitSummary.Source.ADDS_AND_REMOVES
                    && !header.configuration().isEnabled(TableConfiguration.CHANGE_DATA_FEED)) {
                throw new TrinoException(
                        NOT_SUPPORTED,
                        "Version %s changed or removed rows while the change data feed was off. Set change_data_feed_enabled = true to record such changes"
                                .formatted(commit.version()));
            }
        }
    }

    private void checkSchema(TableHeader header) {
        SchemaCompatibility.obstacle(header.schema(), end.schema()).ifPresent(obstacle -> {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "The changes cannot be shown in one schema: between versions %s and %s, %s. Read the versions before and after that separately"
                            .formatted(header.version(), end.version(), obstacle));
        });
    }
}
