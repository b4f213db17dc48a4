package dev.sluice.plugin.execute;

import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.connector.ConnectorPageSink;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** For a procedure whose work is over by the time a split ends, so that nothing flows to the writers. */
final class EmptySink implements ConnectorPageSink {
    @Override
    public CompletableFuture<?> appendPage(Page page) {
        return NOT_BLOCKED;
    }

    @Override
    public CompletableFuture<Collection<Slice>> finish() {
        return CompletableFuture.completedFuture(List.of());
    }

    @Override
    public void abort() {}
}
