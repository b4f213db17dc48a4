package dev.sluice.log.snapshot;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;
import static io.airlift.slice.Slices.wrappedBuffer;

import dev.sluice.cache.read.CacheView;
import dev.sluice.log.error.Failures;
import dev.sluice.log.error.StorageException;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.storage.FileTimes;
import dev.sluice.log.storage.TableStorage;
import io.airlift.slice.Slice;
import io.airlift.slice.XxHash64;
import io.trino.filesystem.Location;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * The log file that a held version was read up to. While that very file is there, the table is the same table; once it
 * is gone or changed, the log was cleaned up or the table was re-created.
 */
final class VersionProof {
    /** Stores keep times in whole seconds, so a file can be replaced within this span and look the same. */
    private static final long SETTLE_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** Commits start with their time and ids, so their start tells them apart. */
    private static final int COMPARED_BYTES = 1 << 20;

    private final LogFile file;
    private final long firstSeenNanos = System.nanoTime();
    private final long contentHash;
    private volatile boolean settled;

    /** @param deltas files whose content may already be at hand */
    VersionProof(TableStorage storage, LogFile file, List<LogFile> deltas) {
        this.file = file;
        this.settled = FileTimes.isSurelySettled(file.modifiedMillis());
        Optional<Slice> content =
                deltas.stream().filter(file::looksLike).findFirst().flatMap(LogFile::content);
        this.contentHash = settled
                ? 0
                : content.map(VersionProof::hash)
                        .or(() -> readHash(storage, file))
                        .orElse(0L);
    }

    LogFile file() {
        return file;
    }

    /** Someone else may have read this version, and being allowed to list the log is not being allowed to read it. */
    void checkAccess(TableStorage storage) {
        CacheView view = storage.cache().view();
        if (!view.hasOwnCredentials()) {
            return;
        }
        Location location = storage.logFile(file.name());
        try {
            StorageException.request(() -> {
                view.checkAccess(storage.fileSystem().newInputFile(location));
                return location;
            });
        } catch (IOException e) {
            throw Failures.readFailure("log file", location, SLUICE_INVALID_LOG, e);
        }
    }

    /** @param listing one that starts at or before this version */
    boolean holds(TableStorage storage, LogListing listing) {
        return listing.fileOf(file.version())
                .filter(listed -> holds(storage, listed))
                .isPresent();
    }

    boolean holds(TableStorage storage, LogFile listed) {
        if (!file.looksLike(listed)) {
            return false;
        }
        if (settled) {
            return true;
        }
        boolean late = System.nanoTime() - firstSeenNanos >= SETTLE_NANOS;
        boolean same =
                readHash(storage, file).filter(hash -> hash == contentHash).isPresent();
        if (same && late) {
            settled = true;
        }
        return same;
    }

    private static Optional<Long> readHash(TableStorage storage, LogFile file) {
        try (InputStream input =
                storage.fileSystem().newInputFile(storage.logFile(file.name())).newStream()) {
            return Optional.of(hash(wrappedBuffer(input.readNBytes(COMPARED_BYTES))));
        } catch (IOException _) {
            // Not proved, so the caller reloads, and that reports any lasting fault.
            return Optional.empty();
        }
    }

    private static long hash(Slice content) {
        return XxHash64.hash(content, 0, Math.min(content.length(), COMPARED_BYTES));
    }
}
