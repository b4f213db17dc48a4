package dev.sluice.log.storage;

import dev.sluice.log.error.Failures;
import dev.sluice.log.error.StorageException;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Trino's clients declare IOException, but let many failures of the vendors' libraries through unchecked. */
final class ClientCalls {
    private ClientCalls() {}

    static <T> T call(StorageException.Request<T> call) throws IOException {
        try {
            return call.run();
        } catch (RuntimeException e) {
            throw checked(e);
        }
    }

    static void run(Failures.Step step) throws IOException {
        try {
            step.run();
        } catch (RuntimeException e) {
            throw checked(e);
        }
    }

    /** Throws again what is no failure of the store: Trino's own errors, a missing ability and a bad range. */
    static IOException checked(RuntimeException failure) {
        if (failure instanceof TrinoException
                || failure instanceof UnsupportedOperationException
                || failure instanceof IndexOutOfBoundsException) {
            throw failure;
        }
        return failure instanceof UncheckedIOException unchecked
                ? unchecked.getCause()
                : new IOException(failure.getMessage(), failure);
    }
}
