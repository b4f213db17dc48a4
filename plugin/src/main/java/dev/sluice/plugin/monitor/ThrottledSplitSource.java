package dev.sluice.plugin.monitor;

import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilterSnapshot;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** Holds back each batch of splits for as long as the rate asks. */
public final class ThrottledSplitSource extends ForwardingSplitSource {
    private final int splitsPerSecond;
    private final Executor executor;

    public ThrottledSplitSource(ConnectorSplitSource source, int splitsPerSecond, Executor executor) {
        super(source);
        this.splitsPerSecond = splitsPerSecond;
        this.executor = executor;
    }

    @Override
    public CompletableFuture<List<ConnectorSplit>> getNextBatch(int maxSize, DynamicFilterSnapshot dynamicFilter) {
        // Not a chain of futures, whose wrapper would put a class name before the error that the user sees.
        CompletableFuture<List<ConnectorSplit>> released = new CompletableFuture<>();
        var _ = super.getNextBatch(Math.min(maxSize, splitsPerSecond), dynamicFilter)
                .whenComplete((splits, failure) -> {
                    if (failure != null) {
                        released.completeExceptionally(failure);
                        return;
                    }
                    long nanos = TimeUnit.SECONDS.toNanos(splits.size()) / splitsPerSecond;
                    CompletableFuture.delayedExecutor(nanos, TimeUnit.NANOSECONDS, executor)
                            .execute(() -> released.complete(splits));
                });
        return released;
    }
}
