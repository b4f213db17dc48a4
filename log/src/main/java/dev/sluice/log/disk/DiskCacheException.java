package dev.sluice.log.disk;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_FILESYSTEM_ERROR;

import io.trino.spi.TrinoException;
import jakarta.annotation.Nullable;
import java.nio.file.Path;

/** The disk has no room, or has lost what was written to it. The log still has all of that. */
public final class DiskCacheException extends TrinoException {
    DiskCacheException(Path directory, String reason, @Nullable Throwable cause) {
        super(
                SLUICE_FILESYSTEM_ERROR,
                "The copy of the table's file list in %s cannot be used: %s. Run the statement again, which reads the log anew"
                        .formatted(directory, reason),
                cause);
    }
}
