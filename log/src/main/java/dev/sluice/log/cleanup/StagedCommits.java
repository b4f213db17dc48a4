package dev.sluice.log.cleanup;

import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.storage.ListedFile;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.log.table.DeltaTable;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The files in a log's folder of staged commits, whether a catalog has accepted them or not. */
public final class StagedCommits {
    private StagedCommits() {}

    /** Oldest version first. */
    public static List<LogFile> list(DeltaTable table) {
        return SideFiles.shared(table.storage()).list(LogFile.STAGED_COMMITS).stream()
                .map(file -> new ListedFile(LogFile.STAGED_COMMITS + file.name(), file.size(), file.modifiedMillis()))
                .flatMap(file -> new LogListing(List.of(file), LogListing.LATEST).commits().values().stream())
                .toList();
    }

    /**
     * Those of versions that were published longer ago than a retention, and that the catalog no longer names. Only a
     * reader that began before that could still want one.
     */
    static List<LogFile> superseded(Snapshot snapshot, Duration retention) {
        DeltaTable table = snapshot.table();
        List<LogFile> staged = list(table);
        if (staged.isEmpty()) {
            return staged;
        }
        Map<Long, LogFile> commits = table.log()
                .list(staged.getFirst().version(), snapshot.version())
                .commits();
        long cutoffMillis = table.clock().millis() - retention.toMillis();
        return staged.stream()
                .filter(file -> {
                    LogFile commit = commits.get(file.version());
                    return commit != null && !commit.isStaged() && commit.modifiedMillis() < cutoffMillis;
                })
                .toList();
    }
}
