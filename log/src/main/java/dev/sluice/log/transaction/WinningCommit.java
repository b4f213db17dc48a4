package dev.sluice.log.transaction;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.RemoveFile;
import io.trino.spi.TrinoException;
import java.util.List;

/**
 * What a commit that won a race did to the table's files.
 *
 * @param mayComeLater whether the isolation level lets the rows that it added count as added after the loser
 */
public record WinningCommit(
        long version, String operation, boolean mayComeLater, List<RemoveFile> removes, List<AddFile> adds) {
    /** False if it at most moved rows between files. */
    public boolean changesData() {
        return removes.stream().anyMatch(RemoveFile::dataChange)
                || adds.stream().anyMatch(AddFile::dataChange);
    }

    /** @param reason what the winner did, starting with a verb */
    public TrinoException conflict(String reason) {
        return new TrinoException(
                TRANSACTION_CONFLICT,
                "Version %s (%s) was committed while this transaction ran, and %s"
                        .formatted(version, operation, reason));
    }
}
