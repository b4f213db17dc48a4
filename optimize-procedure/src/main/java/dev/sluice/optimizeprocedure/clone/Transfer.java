package dev.sluice.optimizeprocedure.clone;

import static dev.sluice.log.error.Failures.storeFailure;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_DATA;

import com.google.common.io.Closeables;
import dev.sluice.log.error.Failures;
import dev.sluice.log.error.StorageException;
import dev.sluice.log.storage.LocalDisk;
import dev.sluice.log.storage.StagedFile;
import dev.sluice.log.storage.TableStorage;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import jakarta.annotation.Nullable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;

/** Copies one file's bytes in short steps. The copy gets its name only when it is whole, so a run that finds it can skip it. */
public final class Transfer implements AutoCloseable {
    private static final int BUFFER_BYTES = 1 << 20;
    private static final int SMALLEST_BUFFER_BYTES = 8 << 10;

    private final TableStorage source;
    private final TableStorage target;
    private final Location from;
    private final Location to;
    private final OptionalLong size;
    private final Optional<Path> staged;
    private final byte[] buffer;
    private @Nullable InputStream input;
    private @Nullable OutputStream output;
    private @Nullable StagedFile stagedOnHdfs;
    private long copied;

    public Transfer(TableStorage source, TableStorage target, FileCopy copy) {
        this.source = source;
        this.target = target;
        this.from = source.resolve(copy.source());
        this.to = target.root().appendPath(copy.target());
        this.size = copy.size();
        this.staged = target.localPath(to).map(path -> path.resolveSibling(stagedName()));
        this.buffer = new byte[Math.clamp(size.orElse(0), SMALLEST_BUFFER_BYTES, BUFFER_BYTES)];
    }

    /** Returns whether there is more to do. */
    public boolean advance() {
        int count = read();
        try {
            if (output == null) {
                output = open();
            }
            output.write(buffer, 0, count);
            copied += count;
            if (count == buffer.length) {
                return true;
            }
            if (copied != size.orElse(copied)) {
                throw new TrinoException(
                        SLUICE_BAD_DATA,
                        "The file %s has %s bytes, but the log says %s".formatted(from, copied, size.orElseThrow()));
            }
            publish(output);
        } catch (IOException e) {
            if (!(e instanceof FileAlreadyExistsException && staged.isEmpty())) {
                throw storeFailure("write", to, e);
            }
            // Another run has copied it meanwhile.
        }
        return false;
    }

    public long copiedBytes() {
        return copied;
    }

    private int read() {
        try {
            if (input == null) {
                input = StorageException.request(source.fileSystem().newInputFile(from)::newStream);
            }
            InputStream stream = input;
            return StorageException.request(() -> stream.readNBytes(buffer, 0, buffer.length));
        } catch (IOException e) {
            throw Failures.readFailure("file", from, SLUICE_BAD_DATA, e);
        }
    }

    /** Not a hidden name, so that a vacuum removes what a killed run leaves. */
    private static String stagedName() {
        return "copy-%s.tmp".formatted(UUID.randomUUID());
    }

    private OutputStream open() throws IOException {
        if (StagedFile.isOnHdfs(to)) {
            stagedOnHdfs = new StagedFile(target.fileSystem(), to, stagedName());
            return stagedOnHdfs.output();
        }
        if (staged.isEmpty()) {
            return target.fileSystem().newOutputFile(to).create();
        }
        createDurably(staged.get().getParent());
        return Files.newOutputStream(staged.get());
    }

    private static void createDurably(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            createDurably(directory.getParent());
            Files.createDirectories(directory);
            LocalDisk.sync(directory.getParent());
        }
    }

    private void publish(OutputStream whole) throws IOException {
        whole.close();
        if (stagedOnHdfs != null) {
            stagedOnHdfs.publish();
        }
        if (staged.isPresent()) {
            LocalDisk.sync(staged.get());
            Files.move(staged.get(), target.localPath(to).orElseThrow(), StandardCopyOption.ATOMIC_MOVE);
            LocalDisk.sync(staged.get().getParent());
        }
    }

    /** An unfinished upload is left open, since closing it would publish the part that was sent. */
    @Override
    public void close() {
        Closeables.closeQuietly(input);
        if (stagedOnHdfs != null) {
            stagedOnHdfs.close();
        }
        if (staged.isPresent() && output != null) {
            try {
                output.close();
                Files.deleteIfExists(staged.get());
            } catch (IOException e) {
                throw storeFailure("delete", staged.get(), e);
            }
        }
    }
}
