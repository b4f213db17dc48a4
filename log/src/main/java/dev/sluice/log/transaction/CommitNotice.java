package dev.sluice.log.transaction;

import com.google.common.collect.ImmutableSet;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.CommitInfo;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.checksum.LiveFiles;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.TableStorage;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A commit that has just landed.
 *
 * @param growth how it changed the live files, if its actions alone tell that
 * @param snapshot the new version, if it is known without reading the commit back
 */
public record CommitNotice(
        TableStorage storage,
        TableHeader header,
        CommitInfo info,
        Optional<LiveFiles> growth,
        Optional<Snapshot> snapshot) {
    /** These add only files that were not live and remove only files that were. Others may name a live file again. */
    private static final ImmutableSet<String> COUNTABLE_OPERATIONS = ImmutableSet.of(
            "WRITE",
            "COPY INTO",
            "UPDATE",
            "DELETE",
            "MERGE",
            "TRUNCATE",
            "OPTIMIZE",
            "CREATE OR REPLACE TABLE",
            "CREATE OR REPLACE TABLE AS SELECT");

    static CommitNotice of(
            TableStorage storage, CommitContent content, StagedOperation change, Optional<Snapshot> snapshot) {
        boolean namesFiles = change.has(AddFile.class) || change.has(RemoveFile.class);
        boolean countable = (!namesFiles
                        || content.header().version() == 0
                        || COUNTABLE_OPERATIONS.contains(change.operation().name()))
                && change.actions(RemoveFile.class)
                        .allMatch(remove -> remove.size().isPresent());
        return new CommitNotice(
                storage,
                content.header(),
                (CommitInfo) content.actions().getFirst(),
                countable ? Optional.of(growth(change)) : Optional.empty(),
                snapshot);
    }

    private static LiveFiles growth(StagedOperation change) {
        return Stream.concat(
                        change.actions(AddFile.class).map(add -> new LiveFiles(1, add.size())),
                        change.actions(RemoveFile.class)
                                .map(remove -> new LiveFiles(-1, -remove.size().orElseThrow())))
                .reduce(change.streamed().growth(), LiveFiles::plus);
    }

    CommitNotice plus(LiveFiles streamed) {
        return new CommitNotice(storage, header, info, growth.map(streamed::plus), snapshot);
    }
}
