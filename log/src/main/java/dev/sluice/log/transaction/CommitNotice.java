package dev.sluice.log.transaction;

import dev.sluice.log.action.CommitInfo;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import java.util.Optional;

/**
 * A commit that has just landed.
 *
 * @param fileName where the log has put it
 * @param predecessor the commit that it follows, unless that has been cleaned up
 * @param growth how it changed the live files, if its actions alone tell that
 * @param snapshot the new version, if it is known without reading the commit back
 */
public record CommitNotice(
        DeltaTable table,
        TableHeader header,
        String fileName,
        Optional<LogFile> predecessor,
        StagedOperation operation,
        CommitInfo info,
        Optional<LiveFiles> growth,
        Optional<Snapshot> snapshot) {
    static Optional<LiveFiles> growthOf(CommitContent content, StagedOperation change) {
        boolean countable = (!change.namesFiles()
                        || content.header().version() == 0
                        || change.kind().isCountable())
                && change.actions(RemoveFile.class)
                        .allMatch(remove -> remove.size().isPresent());
        return countable ? Optional.of(LiveFiles.growth(change.actions()).plus(content.streamed())) : Optional.empty();
    }

    public TableStorage storage() {
        return table.storage();
    }

    public OperationKind kind() {
        return operation.kind();
    }
}
