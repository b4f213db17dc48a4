package dev.sluice.hdfs;

import java.io.IOException;
import java.util.UUID;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.util.Progressable;

/**
 * HDFS on which an overwritten file goes from its old content to its new in one step. Hadoop would empty it first, and
 * Trino's file system interface does not offer the rename that replaces.
 */
public final class AtomicOverwriteFileSystem extends DistributedFileSystem {
    @Override
    public FSDataOutputStream create(
            Path file,
            FsPermission permission,
            boolean overwrite,
            int bufferSize,
            short replication,
            long blockSize,
            Progressable progress)
            throws IOException {
        if (!overwrite) {
            return super.create(file, permission, false, bufferSize, replication, blockSize, progress);
        }
        Path staged = new Path(file.getParent(), ".%s.%s.tmp".formatted(file.getName(), UUID.randomUUID()));
        return new Replacement(
                super.create(staged, permission, false, bufferSize, replication, blockSize, progress), staged, file);
    }

    private final class Replacement extends FSDataOutputStream {
        private final Path staged;
        private final Path target;
        private boolean failed;
        private boolean closed;

        Replacement(FSDataOutputStream output, Path staged, Path target) {
            super(output, null);
            this.staged = staged;
            this.target = target;
        }

        @Override
        public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
            try {
                super.write(bytes, offset, length);
            } catch (IOException | RuntimeException e) {
                failed = true;
                throw e;
            }
        }

        @Override
        public synchronized void close() throws IOException {
            if (closed) {
                return;
            }
            closed = true;
            try {
                super.close();
                if (failed) {
                    throw new IOException("A write failed, so %s was not replaced".formatted(target));
                }
                rename(staged, target, Options.Rename.OVERWRITE);
            } catch (IOException e) {
                try {
                    delete(staged, false);
                } catch (IOException cleanup) {
                    e.addSuppressed(cleanup);
                }
                throw e;
            }
        }
    }
}
