package dev.sluice.log.storage;

import dev.sluice.log.concurrent.Interrupts;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;

/** A new file on HDFS, where files show while they are written. It gets its name by a rename, which never replaces. */
public final class StagedFile implements Closeable {
    private static final Logger LOG = Logger.get(StagedFile.class);

    private final TrinoFileSystem fileSystem;
    private final Location staged;
    private final Location target;
    private final OutputStream output;
    private boolean published;

    /** @param stagedName a name in the target's folder that nobody else uses */
    public StagedFile(TrinoFileSystem fileSystem, Location target, String stagedName) throws IOException {
        this.fileSystem = fileSystem;
        this.staged = target.sibling(stagedName);
        this.target = target;
        this.output = fileSystem.newOutputFile(staged).create();
    }

    public static boolean isOnHdfs(Location location) {
        return location.scheme()
                .filter(scheme -> scheme.equals("hdfs") || scheme.equals("viewfs"))
                .isPresent();
    }

    public OutputStream output() {
        return output;
    }

    /** @throws FileAlreadyExistsException if another file has the name; any other failure leaves the outcome open */
    public void publish() throws IOException {
        output.close();
        try {
            fileSystem.renameFile(staged, target);
        } catch (IOException e) {
            // Trino gives no reason. In this order, so that a rename that arrives late is not taken for another's file.
            if (fileSystem.newInputFile(target).exists()
                    && fileSystem.newInputFile(staged).exists()) {
                IOException taken = new FileAlreadyExistsException(target.toString());
                taken.initCause(e);
                throw taken;
            }
            throw e;
        }
        published = true;
    }

    /** Removes the file unless it was published. Never fails, and works on a cancelled thread. */
    @Override
    public void close() {
        if (published) {
            return;
        }
        Interrupts.setAside(() -> {
            try (Closeable _ = () -> fileSystem.deleteFile(staged)) {
                output.close();
            } catch (IOException | RuntimeException e) {
                LOG.warn(e, "%s may be left behind", staged);
            }
        });
    }
}
