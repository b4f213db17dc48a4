package dev.sluice.log.error;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_FILESYSTEM_ERROR;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_MISSING_FILE;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.common.base.Throwables;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import io.trino.spi.ErrorType;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.security.AccessDeniedException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.regex.Pattern;

/** Turns what goes wrong while reading a file into an error that names the file and the cause. */
public final class Failures {
    private static final Logger LOG = Logger.get(Failures.class);
    /** In a folder's name, unless that is the table's own or above it, as a log below shows. */
    private static final Pattern PARTITION_VALUE = Pattern.compile("=[^/]*(?=/)(?!.*/_delta_log/)");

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
        String cannotRead = "Cannot read the %s %s: %s".formatted(kind, file, reason(failure));
        // As from a security mapping, which gives this user no credentials for the file.
        if (causes.stream().anyMatch(AccessDeniedException.class::isInstance)) {
            return new TrinoException(StandardErrorCode.PERMISSION_DENIED, cannotRead, failure);
        }
        if (isMissing(failure)) {
            return missing(kind, file, failure);
        }
        if (causes.stream().anyMatch(StorageException.class::isInstance)) {
            return new TrinoException(SLUICE_FILESYSTEM_ERROR, cannotRead, failure);
        }
        return new TrinoException(
                badContent, "The %s %s is corrupt: %s".formatted(kind, file, reason(failure)), failure);
    }

    /** Anyone can run into a missing file, by reading a vacuumed version, and may not be allowed to see partition values. */
    private static TrinoException missing(String kind, Location file, Throwable failure) {
        String shown = PARTITION_VALUE.matcher(file.toString()).replaceAll("=...");
        String message = "The %s %s is missing".formatted(kind, shown);
        if (shown.equals(file.toString())) {
            return new TrinoException(SLUICE_MISSING_FILE, message, failure);
        }
        LOG.warn("The %s %s is missing", kind, file);
        // The client gets the causes too.
        return new TrinoException(SLUICE_MISSING_FILE, message, new FileNotFoundException(shown));
    }

    /** A request to the store has failed. */
    public static TrinoException storeFailure(String verb, Object file, Exception cause) {
        return new TrinoException(
                SLUICE_FILESYSTEM_ERROR, "Cannot %s %s: %s".formatted(verb, file, reason(cause)), cause);
    }

    /** Makes a request to the store, and reports its failure as {@link #storeFailure} does. */
    public static <T> T ask(String verb, Object file, StorageException.Request<T> request) {
        try {
            return request.run();
        } catch (IOException e) {
            throw storeFailure(verb, file, e);
        }
    }

    public static void attempt(String verb, Object file, Step request) {
        try {
            request.run();
        } catch (IOException e) {
            throw storeFailure(verb, file, e);
        }
    }

    /** For input and output in a callback, or in memory. */
    public static <T> T unchecked(StorageException.Request<T> request) {
        try {
            return request.run();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void runUnchecked(Step step) {
        try {
            step.run();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public interface Step {
        void run() throws IOException;
    }

    /** Whether a failure comes down to a file that is not there. */
    public static boolean isMissing(Throwable failure) {
        return Throwables.getCausalChain(failure).stream()
                .anyMatch(cause -> cause instanceof FileNotFoundException || cause instanceof NoSuchFileException);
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
