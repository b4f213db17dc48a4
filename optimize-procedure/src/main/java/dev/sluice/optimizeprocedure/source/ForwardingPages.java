package dev.sluice.optimizeprocedure.source;

import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.metrics.Metrics;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** A page source that makes its pages from another's, and reports that one's progress. */
public abstract class ForwardingPages implements ConnectorPageSource {
    protected final ConnectorPageSource input;

    protected ForwardingPages(ConnectorPageSource input) {
        this.input = input;
    }

    @Override
    public long getCompletedBytes() {
        return input.getCompletedBytes();
    }

    @Override
    public long getReadTimeNanos() {
        return input.getReadTimeNanos();
    }

    @Override
    public CompletableFuture<?> isBlocked() {
        return input.isBlocked();
    }

    @Override
    public Metrics getMetrics() {
        return input.getMetrics();
    }

    @Override
    public void close() throws IOException {
        input.close();
    }
}
