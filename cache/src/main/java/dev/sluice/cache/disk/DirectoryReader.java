package dev.sluice.cache.disk;

import dev.sluice.cache.range.Extent;
import dev.sluice.cache.range.ExtentIndex;
import dev.sluice.cache.statistics.TierCounters;
import io.airlift.concurrent.Threads;
import io.airlift.slice.Slice;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Reads a directory's entries on threads of its own, so that a query can stop waiting for a disk that hangs. */
final class DirectoryReader implements AutoCloseable {
    private static final int THREADS = Math.max(8, 2 * Runtime.getRuntime().availableProcessors());

    private final ThreadPoolExecutor threads = new ThreadPoolExecutor(
            THREADS,
            THREADS,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            Threads.daemonThreadsNamed("sluice-cache-reader-%s"));
    private final Duration timeout;
    private final DirectoryHealth health;
    private final ExtentIndex index;
    private final TierCounters counters;

    DirectoryReader(Duration timeout, DirectoryHealth health, ExtentIndex index, TierCounters counters) {
        this.timeout = timeout;
        this.health = health;
        this.index = index;
        this.counters = counters;
        threads.allowCoreThreadTimeOut(true);
    }

    Supplier<Optional<Slice>> start(Extent extent, Callable<Slice> read) {
        if (!health.mayRead()) {
            return Optional::empty;
        }
        FutureTask<Slice> task = new FutureTask<>(read);
        try {
            threads.execute(task);
        } catch (RejectedExecutionException _) {
            return Optional::empty;
        }
        return () -> await(extent, task);
    }

    private Optional<Slice> await(Extent extent, FutureTask<Slice> task) {
        try {
            Slice bytes = task.get(health.mayRead() ? timeout.toNanos() : 0, TimeUnit.NANOSECONDS);
            health.readSucceeded();
            counters.hit(bytes.length());
            return Optional.of(bytes);
        } catch (TimeoutException _) {
            threads.remove(task);
            health.readTimedOut(timeout.toMillis());
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException e) {
            // An entry that was evicted meanwhile is no fault of the disk.
            if (extent.holder().isPresent()) {
                health.readFailed(e.getCause());
                index.drop(extent);
            }
        }
        return Optional.empty();
    }

    @Override
    public void close() {
        threads.shutdown();
    }
}
