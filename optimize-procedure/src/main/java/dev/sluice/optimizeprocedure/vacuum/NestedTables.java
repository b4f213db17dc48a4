package dev.sluice.optimizeprocedure.vacuum;

import dev.sluice.log.error.Failures;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.job.FolderListing;
import dev.sluice.optimizeprocedure.job.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Other tables that lie inside the folder of one that is being dropped. */
public final class NestedTables {
    private final TableFolder folder;
    private final Job job;
    private final OffLimits offLimits = new OffLimits(Set.of());

    public NestedTables(TableFolder folder, Job job) {
        this.folder = folder;
        this.job = job;
        FolderListing.list(folder, job, file -> offLimits.notice(file.path()));
    }

    public boolean exist() {
        return offLimits.hasOtherTables();
    }

    /** Deletes the outer table's log and files, and leaves the others' folders. */
    public void deleteAround() {
        Failures.attempt(
                "delete",
                folder.storage().logDirectory(),
                () -> folder.storage()
                        .fileSystem()
                        .deleteDirectory(folder.storage().logDirectory()));
        Deleter deleter = new Deleter(folder, job);
        List<String> folders = new ArrayList<>();
        try (Spool found = new Spool()) {
            FolderListing.list(folder, job, found::add);
            deleter.delete(batch -> found.forEach(file -> {
                if (offLimits.isInOtherTable(file.path())) {
                    return;
                }
                if (file.isFolder()) {
                    folders.add(file.path());
                } else {
                    batch.accept(file);
                }
            }));
        }
        deleter.removeEmpty(folders);
    }
}
