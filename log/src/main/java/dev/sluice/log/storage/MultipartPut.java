package dev.sluice.log.storage;

import com.google.common.io.ByteStreams;
import dev.sluice.log.error.Failures;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;

/**
 * A conditional multipart upload to S3, for a file that one request cannot take. Trino's client sends the parts, and an
 * interceptor of the AWS SDK adds the condition to the request that makes them an object.
 */
public final class MultipartPut {
    /** More than the largest part that Trino can be set to. */
    private static final long PROBE_BYTES = 257L << 20;

    private static final ScopedValue<MultipartPut> CURRENT = ScopedValue.newInstance();

    private final Location target;
    private boolean whole;

    private MultipartPut(Location target) {
        this.target = target;
    }

    /** @throws UnsupportedOperationException with nothing sent to the target, unless the store was seen to honour the condition */
    public static void send(TrinoFileSystem fileSystem, Location target, Path body) throws IOException {
        try {
            probe(
                    fileSystem,
                    target.parentDirectory().appendPath(SideFiles.OWN_FOLDER + "probe-" + UUID.randomUUID()),
                    body);
        } catch (IOException e) {
            throw new UnsupportedOperationException(
                    "a commit of over 5 GB needs a conditional multipart upload, and a test of one failed (%s). Try again, or change fewer files at a time"
                            .formatted(Failures.reason(e)),
                    e);
        }
        upload(fileSystem, target, body, Long.MAX_VALUE);
    }

    /** Some stores honour the condition only on a single request. This also shows that the interceptor is at work. */
    private static void probe(TrinoFileSystem fileSystem, Location taken, Path body) throws IOException {
        fileSystem.newOutputFile(taken).createOrOverwrite(new byte[0]);
        try {
            upload(fileSystem, taken, body, PROBE_BYTES);
            throw new IOException("the store ignored the condition");
        } catch (FileAlreadyExistsException _) {
            // As it must.
        } finally {
            fileSystem.deleteFile(taken);
        }
    }

    private static void upload(TrinoFileSystem fileSystem, Location target, Path body, long maxBytes)
            throws IOException {
        MultipartPut put = new MultipartPut(target);
        ScopedValue.where(CURRENT, put).call(() -> {
            try (InputStream input = Files.newInputStream(body);
                    OutputStream output = fileSystem.newOutputFile(target).create()) {
                ByteStreams.limit(input, maxBytes).transferTo(output);
                put.whole = true;
            }
            return put;
        });
    }

    /** The upload that this thread is making to a key. */
    public static Optional<MultipartPut> to(String key) {
        return CURRENT.isBound() && CURRENT.get().target.path().equals(key)
                ? Optional.of(CURRENT.get())
                : Optional.empty();
    }

    /** Trino's client ends an upload whenever its stream is closed, also after a failure to read what was to follow. */
    public boolean isWhole() {
        return whole;
    }
}
