package dev.sluice.log.replay;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;

import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.CommitInfo;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.table.DeltaTable;
import io.trino.spi.TrinoException;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;

/** A commit's provenance. */
public record LoggedCommit(long version, CommitInfo info) {
    public static LoggedCommit read(DeltaTable table, LogFile file) {
        AtomicReference<CommitInfo> info = new AtomicReference<>(CommitInfo.NONE);
        JsonActionReader.read(table, file, Set.of(ActionKind.COMMIT_INFO), action -> {
            info.set((CommitInfo) action);
            return false;
        });
        return new LoggedCommit(file.version(), info.get());
    }

    public long requiredInCommitTimestamp(DeltaTable table) {
        return info.inCommitTimestamp()
                .orElseThrow(() -> new TrinoException(
                        SLUICE_INVALID_LOG,
                        "In-commit timestamps are on, but the commit %s has none"
                                .formatted(table.logFile(LogFile.commitName(version)))));
    }
}
