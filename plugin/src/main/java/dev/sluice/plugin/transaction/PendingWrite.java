package dev.sluice.plugin.transaction;

import dev.sluice.log.transaction.CommitMayStandException;
import io.trino.spi.ErrorCode;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import jakarta.annotation.Nullable;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/**
 * A statement's write, which either is finished or abandoned, once. Under {@code retry-policy=TASK} Trino runs
 * the finishing task again when it fails. A second commit would repeat rows, or name files that the first had removed.
 */
public final class PendingWrite {
    private enum State {
        WRITING,
        FINISHING,
        ABANDONED
    }

    private final AtomicReference<State> state = new AtomicReference<>(State.WRITING);
    private volatile Runnable cleanup = () -> {};
    private @Nullable Map<String, Long> metrics;
    private @Nullable RuntimeException failure;

    /** The cleanup runs only if no commit was or ever will be attempted. */
    public void ifAbandoned(Runnable removeFiles) {
        cleanup = removeFiles;
    }

    public void abandon() {
        if (state.compareAndSet(State.WRITING, State.ABANDONED)) {
            cleanup.run();
        }
    }

    public void finish(Runnable step) {
        var _ = finishWithMetrics(() -> {
            step.run();
            return Map.of();
        });
    }

    /** Runs the step the first time, and repeats its result or its failure after that. */
    public synchronized Map<String, Long> finishWithMetrics(Supplier<Map<String, Long>> step) {
        if (state.compareAndSet(State.WRITING, State.FINISHING)) {
            try {
                metrics = step.get();
            } catch (RuntimeException e) {
                failure = e instanceof TrinoException known ? withoutRetry(known) : e;
            }
        }
        if (failure != null) {
            throw failure;
        }
        if (metrics == null) {
            throw new TrinoException(StandardErrorCode.TRANSACTION_ALREADY_ABORTED, "The statement has already ended");
        }
        return metrics;
    }

    private static TrinoException withoutRetry(TrinoException failure) {
        ErrorCode code = failure.getErrorCode();
        return code.isFatal()
                ? failure
                : new TrinoException(() -> CommitMayStandException.fatal(code), failure.getRawMessage(), failure);
    }
}
