package dev.sluice.plugin.read.split;

import com.google.common.util.concurrent.Futures;
import dev.sluice.log.concurrent.Pipe;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.handle.SluiceColumn;
import io.airlift.concurrent.MoreFutures;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilterSnapshot;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.metrics.Metrics;
import jakarta.annotation.Nullable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Prunes a snapshot's chunks in the background, and cuts the files that are left into splits as Trino asks for them. */
final class SluiceSplitSource implements ConnectorSplitSource {
    private static final int CHUNKS_AHEAD = 8;

    private final SchemaTableName tableName;
    private final FileSelector selector;
    private final Set<ColumnHandle> dynamicFilterColumns;
    private final Duration dynamicFilterWait;
    private final SplitCutter cutter;
    private final SplitCombiner combiner;
    private final Executor executor;

    private volatile boolean finished;
    private @Nullable Pipe<Candidates> selections;
    private boolean closed;
    private Iterator<SluiceSplit> splits = Collections.emptyIterator();
    private boolean exhausted;

    SluiceSplitSource(
            SchemaTableName tableName,
            FileSelector selector,
            Set<ColumnHandle> dynamicFilterColumns,
            Duration dynamicFilterWait,
            SplitCutter cutter,
            SplitCombiner combiner,
            Executor executor) {
        this.tableName = tableName;
        this.selector = selector;
        this.dynamicFilterColumns = dynamicFilterColumns;
        this.dynamicFilterWait = dynamicFilterWait;
        this.cutter = cutter;
        this.combiner = combiner;
        this.executor = executor;
    }

    @Override
    public long getRequestedDynamicFilterWaitTimeoutMillis() {
        return dynamicFilterWait.toMillis();
    }

    @Override
    public CompletableFuture<List<ConnectorSplit>> getNextBatch(int maxSize, DynamicFilterSnapshot dynamicFilter) {
        if (!dynamicFilterColumns.isEmpty()) {
            selector.setDynamicPredicate(dynamicFilter.currentPredicate());
        }
        boolean workersPrune = !dynamicFilter.isComplete()
                && dynamicFilterColumns.stream().anyMatch(column -> !((SluiceColumn) column).isConstantInFile());
        // Not supplyAsync, whose wrapper would put a class name before the error that the user sees.
        return MoreFutures.toCompletableFuture(Futures.submit(
                () -> TableErrors.naming(tableName, () -> nextBatch(maxSize, workersPrune)), executor));
    }

    private List<ConnectorSplit> nextBatch(int maxSize, boolean withStatistics) {
        Pipe<Candidates> pipe = selections();
        List<ConnectorSplit> batch = new ArrayList<>();
        while (batch.size() < maxSize && !finished) {
            if (splits.hasNext()) {
                combiner.add(splits.next()).ifPresent(batch::add);
            } else if (exhausted) {
                combiner.takeUnfinished().ifPresentOrElse(batch::add, () -> finished = true);
            } else if (batch.isEmpty() || pipe.isReady() || selector.endsSoon()) {
                takeChunk(pipe, withStatistics);
            } else {
                break;
            }
        }
        return batch;
    }

    private void takeChunk(Pipe<Candidates> pipe, boolean withStatistics) {
        Optional<Candidates> next = pipe.take().map(selector::finish);
        next.filter(candidates -> !candidates.files().isEmpty()).ifPresent(candidates -> {
            combiner.expect(candidates.files().cardinality());
            splits = cutter.cut(candidates, withStatistics);
        });
        exhausted = next.isEmpty() || selector.hasEnough();
    }

    private synchronized Pipe<Candidates> selections() {
        checkOpen();
        if (selections == null) {
            selections = Pipe.start(executor, CHUNKS_AHEAD, output -> selector.select(this::checkOpen, output));
        }
        return selections;
    }

    @Override
    public boolean isFinished() {
        return finished;
    }

    @Override
    public Metrics getMetrics() {
        return selector.metrics();
    }

    private synchronized void checkOpen() {
        if (closed) {
            throw new CancellationException("The split source is closed");
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (selections != null) {
            selections.close();
        }
    }
}
