package dev.sluice.plugin.execute;

import com.google.common.util.concurrent.Futures;
import dev.sluice.log.concurrent.Pipe;
import io.airlift.concurrent.MoreFutures;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilterSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** The splits that a job pushes from a thread of its own. Closing interrupts that thread, which cancels the job. */
public final class ProducedSplits implements ConnectorSplitSource {
    private final Executor executor;
    private final Pipe<ConnectorSplit> splits;
    private final AtomicReference<Future<?>> producing = new AtomicReference<>();
    private volatile boolean finished;

    /** @param splitsAhead how many may wait to be taken */
    public ProducedSplits(Executor executor, int splitsAhead, Consumer<Consumer<ConnectorSplit>> producer) {
        this.executor = executor;
        this.splits = Pipe.start(
                task -> {
                    FutureTask<?> future = new FutureTask<>(task, true);
                    producing.set(future);
                    executor.execute(future);
                },
                splitsAhead,
                producer);
    }

    @Override
    public CompletableFuture<List<ConnectorSplit>> getNextBatch(int maxSize, DynamicFilterSnapshot dynamicFilter) {
        // Not supplyAsync, whose wrapper would put a class name before the error that the user sees.
        return MoreFutures.toCompletableFuture(Futures.submit(() -> nextBatch(maxSize), executor));
    }

    private List<ConnectorSplit> nextBatch(int maxSize) {
        List<ConnectorSplit> batch = new ArrayList<>();
        while (!finished && batch.size() < maxSize && (batch.isEmpty() || splits.isReady())) {
            splits.take().ifPresentOrElse(batch::add, () -> finished = true);
        }
        return batch;
    }

    @Override
    public boolean isFinished() {
        return finished;
    }

    @Override
    public void close() {
        splits.close();
        producing.get().cancel(true);
    }
}
