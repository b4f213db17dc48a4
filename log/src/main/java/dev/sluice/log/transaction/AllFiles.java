package dev.sluice.log.transaction;

import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.snapshot.Snapshot;
import java.util.List;

/** For statements that depend on every file of a table. */
public final class AllFiles {
    private AllFiles() {}

    /** Adds again each file that has no row ids, so that the commit gives it some. */
    public static FileActions withoutRowIds(Snapshot snapshot) {
        return FileActions.of(consumer -> snapshot.scanAll(chunk -> consumer.accept(chunk.liveActions().stream()
                .filter(file -> file.baseRowId().isEmpty())
                .map(file -> file.withDataChange(false))
                .toList())));
    }

    public static FileActions removals(Snapshot snapshot) {
        long now = snapshot.table().clock().millis();
        return FileActions.of(consumer -> snapshot.scanAll(chunk -> consumer.accept(chunk.removals(now))));
    }

    /** The read to declare, so that any file that another commit adds or removes is a conflict. */
    public static List<FilePruner> scan(Snapshot snapshot) {
        return List.of(FilePruner.allFiles(snapshot.storage()));
    }
}
