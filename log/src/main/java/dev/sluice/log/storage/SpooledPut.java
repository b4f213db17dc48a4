package dev.sluice.log.storage;

import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;

/**
 * A conditional PUT to S3 whose body is a local file. Trino's client sends the condition only with an array, so it is
 * asked to create an empty stand-in, and an interceptor of the AWS SDK gives that request the real key and body. The
 * credentials, the encryption and the condition stay Trino's. Without the interceptor nothing reaches the real key.
 */
public final class SpooledPut {
    /** What S3 takes in one request. */
    static final long MAX_BYTES = 5L << 30;

    private static final ScopedValue<SpooledPut> CURRENT = ScopedValue.newInstance();

    private final Location standIn;
    private final Location target;
    private final Path body;
    private boolean taken;

    private SpooledPut(Location target, Path body) {
        this.standIn = target.parentDirectory().appendPath(SideFiles.OWN_FOLDER + "probe-" + UUID.randomUUID());
        this.target = target;
        this.body = body;
    }

    static void send(TrinoFileSystem fileSystem, Location target, Path body) throws IOException {
        SpooledPut put = new SpooledPut(target, body);
        ScopedValue.where(CURRENT, put).call(() -> {
            fileSystem.newOutputFile(put.standIn).createExclusive(new byte[0]);
            return put;
        });
        if (!put.taken) {
            fileSystem.deleteFile(put.standIn);
            throw new UnsupportedOperationException(
                    "its S3 client has not loaded the interceptor that sends large commits. Use fs.s3.enabled, and the plugin's folder as it was released");
        }
    }

    /** The upload that this thread's request for a key stands in for. The caller must send it in that request's place. */
    public static Optional<SpooledPut> take(String key) {
        if (!CURRENT.isBound() || !CURRENT.get().standIn.path().equals(key)) {
            return Optional.empty();
        }
        CURRENT.get().taken = true;
        return Optional.of(CURRENT.get());
    }

    public String key() {
        return target.path();
    }

    public Path body() {
        return body;
    }
}
