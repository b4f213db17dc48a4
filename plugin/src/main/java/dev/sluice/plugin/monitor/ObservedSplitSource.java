package dev.sluice.plugin.monitor;

import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilterSnapshot;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.metrics.Count;
import jakarta.annotation.Nullable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** A scan's pruning as one span, from its start until Trino has all the splits that it wants. */
public final class ObservedSplitSource extends ForwardingSplitSource {
    private final Monitor monitor;
    private final Activity.Run run;
    private final AtomicBoolean ended = new AtomicBoolean();

    public ObservedSplitSource(ConnectorSplitSource source, SchemaTableName table, Monitor monitor) {
        super(source);
        this.monitor = monitor;
        this.run = monitor.startPruning(table);
    }

    @Override
    public CompletableFuture<List<ConnectorSplit>> getNextBatch(int maxSize, DynamicFilterSnapshot dynamicFilter) {
        CompletableFuture<List<ConnectorSplit>> batch = super.getNextBatch(maxSize, dynamicFilter);
        var _ = batch.whenComplete((_, failure) -> {
            if (failure != null && !(failure instanceof CancellationException)) {
                end(failure);
            }
        });
        return batch;
    }

    @Override
    public void close() {
        try {
            super.close();
        } finally {
            end(null);
        }
    }

    private void end(@Nullable Throwable failure) {
        if (ended.getAndSet(true)) {
            return;
        }
        Map<String, Long> counts = new HashMap<>();
        getMetrics().getMetrics().forEach((name, metric) -> {
            if (metric instanceof Count<?> count) {
                counts.put(name, count.getTotal());
                run.span().setAttribute("sluice." + name, count.getTotal());
            }
        });
        monitor.countFiles(counts.getOrDefault("filesInSnapshot", 0L), counts.getOrDefault("filesSelected", 0L));
        run.end(failure);
    }
}
