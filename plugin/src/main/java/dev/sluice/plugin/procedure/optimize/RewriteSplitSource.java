package dev.sluice.plugin.procedure.optimize;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterators;
import com.google.common.util.concurrent.Futures;
import dev.sluice.optimizeprocedure.compaction.FileGroup;
import dev.sluice.optimizeprocedure.compaction.RewriteTask;
import dev.sluice.optimizeprocedure.compaction.TaskPlanner;
import dev.sluice.optimizeprocedure.compaction.Workbench;
import dev.sluice.plugin.catalog.TableErrors;
import io.airlift.concurrent.MoreFutures;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilterSnapshot;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Selects the files and plans their partitions as splits are asked for, off the scheduler's thread. */
final class RewriteSplitSource implements ConnectorSplitSource {
    private final Optimization optimization;
    private final Workbench bench;
    private final Supplier<List<FileGroup>> selection;
    private final long bytesPerReader;

    private final Supplier<Iterator<RewriteTask>> tasks = Suppliers.memoize(this::plan);
    private volatile boolean finished;
    private volatile boolean closed;

    RewriteSplitSource(
            Optimization optimization, Workbench bench, Supplier<List<FileGroup>> selection, long bytesPerReader) {
        this.optimization = optimization;
        this.bench = bench;
        this.selection = Suppliers.memoize(selection::get);
        this.bytesPerReader = bytesPerReader;
    }

    private Iterator<RewriteTask> plan() {
        TaskPlanner planner = new TaskPlanner(bench, optimization.rewrite(), selection.get(), bytesPerReader);
        return Iterators.concat(Iterators.transform(
                selection.get().iterator(),
                partition -> planner.tasks(partition, () -> closed).iterator()));
    }

    @Override
    public CompletableFuture<List<ConnectorSplit>> getNextBatch(int maxSize, DynamicFilterSnapshot dynamicFilter) {
        // Not supplyAsync, whose wrapper would put a class name before the error that the user sees.
        return MoreFutures.toCompletableFuture(Futures.submit(
                () -> TableErrors.naming(optimization.table().name(), () -> next(maxSize)), bench.executor()));
    }

    private synchronized List<ConnectorSplit> next(int maxSize) {
        List<ConnectorSplit> splits = new ArrayList<>();
        while (splits.size() < maxSize && !closed && tasks.get().hasNext()) {
            splits.add(new RewriteSplit(tasks.get().next()));
        }
        finished = splits.size() < maxSize && !closed;
        return splits;
    }

    @Override
    public boolean isFinished() {
        return finished;
    }

    /** The replaced files, which are the same in every attempt. */
    @Override
    public Optional<List<Object>> getTableExecuteSplitsInfo() {
        return Optional.of(Collections.unmodifiableList(selection.get()));
    }

    @Override
    public void close() {
        closed = true;
    }
}
