package dev.sluice.optimizeprocedure.vacuum;

import dev.sluice.log.error.Failures;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.job.FolderListing;
import dev.sluice.optimizeprocedure.job.Job;
import io.trino.filesystem.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Other tables that lie inside the folder of one that is being dropped. The file metastore keeps a name's entry in the
 * folder of that name, so after a rename or a drop, another table's entry may lie there too.
 */
public final class NestedTables {
    static final String ENTRY = ".trinoSchema";
    private static final String ENTRY_RIGHTS = ".trinoPermissions";

    private final TableFolder folder;
    private final Job job;
    private final OffLimits offLimits = new OffLimits(Set.of());
    private volatile boolean sawEntry;

    public NestedTables(TableFolder folder, Job job) {
        this.folder = folder;
        this.job = job;
        FolderListing.list(folder, job, file -> {
            offLimits.notice(file.path());
            if (file.path().equals(ENTRY)) {
                sawEntry = true;
            }
        });
    }

    /** The table's own entry counts too, until its name has been dropped. */
    public boolean exist() {
        Location entry = folder.locate(ENTRY);
        return offLimits.hasOtherTables()
                || (sawEntry
                        && Failures.ask(
                                "look for",
                                entry,
                                () -> folder.storage()
                                        .fileSystem()
                                        .newInputFile(entry)
                                        .exists()));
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
                if (offLimits.isInOtherTable(file.path())
                        || file.path().equals(ENTRY)
                        || file.path().startsWith(ENTRY_RIGHTS)) {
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
