package dev.sluice.log.error;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_FILESYSTEM_ERROR;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_MISSING_FILE;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.common.base.Throwables;
import io.trino.filesystem.Location;
import io.trino.spi.ErrorType;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.security.AccessDeniedException;
import java.io.FileNotFoundException;
import java.nio.file.NoSuchFileException;
import java.util.List;

/** Turns what goes wrong while reading a file into an error that names the file and the cause. */
public final class Failures {
    private Failures() {}

    /**
     * Tells a refusal, a missing file, a failing store and bad content apart.
     *
     * @param kind what the file is to the table, such as "data file"
     * @param badContent the code to use when the bytes arrived but make no sense
     */
    public static TrinoException readFailure(
            String kind, Location file, SluiceErrorCode badContent, Throwable failure) {
        if (failure instanceof TrinoException known
                && known.getErrorCode().getName().startsWith("SLUICE_")) {
            return known;
        }
        // Trino ends a query or frees memory by exception: that is not the file's fault.
        if (failure instanceof TrinoException engine
                && engine.getErrorCode().getType() == ErrorType.INSUFFICIENT_RESOURCES) {
            return engine;
        }
        List<Throwable> causes = Throwables.getCausalChain(failure);
        // As from a security mapping, which gives this user no credentials for the file.
        if (causes.stream().anyMatch(AccessDeniedException.class::isInstance)) {
            return new TrinoException(
                    StandardErrorCode.PERMISSION_DENIED,
                    "Cannot read the %s %s: %s".formatted(kind, file, reason(failure)),
                    failure);
        }
        if (causes.stream()
                .anyMatch(cause -> cause instanceof FileNotFoundException || cause instanceof NoSuchFileException)) {
            return new TrinoException(SLUICE_MISSING_FILE, "The %s %s is missing".formatted(kind, file), failure);
        }
        if (causes.stream().anyMatch(StorageException.class::isInstance)) {
            return new TrinoException(
                    SLUICE_FILESYSTEM_ERROR,
                    "Cannot read the %s %s: %s".formatted(kind, file, reason(failure)),
                    failure);
        }
        return new TrinoException(
                badContent, "The %s %s is corrupt: %s".formatted(kind, file, reason(failure)), failure);
    }

    /** The innermost message, which is the one that names the cause. */
    public static String reason(Throwable failure) {
        Throwable root = Throwables.getRootCause(failure);
        if (root instanceof JsonProcessingException json) {
            return json.getOriginalMessage();
        }
        return root.getMessage() == null ? root.getClass().getSimpleName() : root.getMessage();
    }
}
