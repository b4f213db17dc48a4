package dev.sluice.log.table;

import io.airlift.log.Logger;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A new local file for the text of a large commit.
 *
 * @param isOnLogsDisk whether this very file becomes the commit, which then waits until it is synced
 * @param newFolders those that were made for it, the innermost first
 */
public record CommitSpool(Path file, boolean isOnLogsDisk, List<Path> newFolders) implements AutoCloseable {
    private static final Logger LOG = Logger.get(CommitSpool.class);

    /** Never throws, since the commit may have landed. */
    @Override
    public void close() {
        try {
            Files.deleteIfExists(file);
            // Other engines take even an empty log's folder for a table.
            for (Path folder : newFolders) {
                Files.deleteIfExists(folder);
            }
        } catch (DirectoryNotEmptyException _) {
            // It holds the commit, or someone else's files.
        } catch (IOException e) {
            LOG.warn(e, "Cannot delete the temporary file %s", file);
        }
    }
}
