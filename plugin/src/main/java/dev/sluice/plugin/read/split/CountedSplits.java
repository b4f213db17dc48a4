package dev.sluice.plugin.read.split;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.MoreExecutors;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.plugin.monitor.ForwardingSplitSource;
import io.airlift.concurrent.MoreFutures;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilterSnapshot;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** Adds up the rows of the files that a scan hands out. */
final class CountedSplits extends ForwardingSplitSource {
    private final LongAdder rows;

    CountedSplits(ConnectorSplitSource source, LongAdder rows) {
        super(source);
        this.rows = rows;
    }

    @Override
    public CompletableFuture<List<ConnectorSplit>> getNextBatch(int maxSize, DynamicFilterSnapshot dynamicFilter) {
        // Not thenApply, whose wrapper would put a class name before the error that the user sees.
        return MoreFutures.toCompletableFuture(Futures.transform(
                MoreFutures.toListenableFuture(super.getNextBatch(maxSize, dynamicFilter)),
                this::count,
                MoreExecutors.directExecutor()));
    }

    private List<ConnectorSplit> count(List<ConnectorSplit> batch) {
        batch.stream()
                .flatMap(split -> split instanceof CombinedSplit combined
                        ? combined.files().stream()
                        : Stream.of((SluiceSplit) split))
                .filter(file -> file.start() == 0 && file.rowCount().isPresent())
                .forEach(file -> rows.add(file.rowCount().orElseThrow()
                        - file.deletionVector()
                                .map(DeletionVectorDescriptor::cardinality)
                                .orElse(0L)));
        return batch;
    }
}
