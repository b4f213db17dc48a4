package dev.sluice.plugin.procedure.load;

import com.google.common.util.concurrent.Futures;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.optimizeprocedure.convert.Footers;
import dev.sluice.optimizeprocedure.convert.ParquetFolder;
import dev.sluice.optimizeprocedure.load.ColumnMatch;
import dev.sluice.optimizeprocedure.load.PendingFiles;
import dev.sluice.plugin.catalog.CatalogThreads;
import dev.sluice.plugin.catalog.TableErrors;
import io.airlift.concurrent.MoreFutures;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilterSnapshot;
import jakarta.annotation.Nullable;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Lists a load's files, and checks each footer against the table while the workers read the files before it. */
final class LoadSplits implements ConnectorSplitSource {
    private static final int FILES_PER_BATCH = 200;
    private static final double MIN_WEIGHT = 0.05;

    private final Load load;
    private final Footers footers;
    private final TypeMapping types;
    private final Parallel parallel;
    private final Executor executor;
    private final long maxSplitBytes;
    private final Supplier<PendingFiles> pending;
    private final Queue<ConnectorSplit> ready = new ArrayDeque<>();
    private int nextFile;
    private long rows;
    private volatile @Nullable Handed handed;

    /** What went to the workers. */
    record Handed(PendingFiles pending, long rows) {}

    LoadSplits(
            Load load,
            Supplier<PendingFiles> pending,
            Footers footers,
            TypeMapping types,
            CatalogThreads threads,
            long maxSplitBytes) {
        this.load = load;
        this.footers = footers;
        this.types = types;
        this.executor = threads.executor();
        this.parallel = new Parallel(executor, ConvertToDelta.FOOTERS_AT_ONCE);
        this.maxSplitBytes = maxSplitBytes;
        this.pending = pending;
    }

    @Override
    public CompletableFuture<List<ConnectorSplit>> getNextBatch(int maxSize, DynamicFilterSnapshot dynamicFilter) {
        // Unlike supplyAsync, this fails with the error itself, whose message Trino then shows as it is.
        return MoreFutures.toCompletableFuture(
                Futures.submit(() -> TableErrors.naming(load.table().name(), () -> take(maxSize)), executor));
    }

    private synchronized List<ConnectorSplit> take(int maxSize) {
        List<ParquetFolder.Entry> files = pending.get().files();
        if (ready.isEmpty()) {
            int end = Math.min(files.size(), nextFile + FILES_PER_BATCH);
            for (List<LoadSplit> splits :
                    parallel.map(IntStream.range(nextFile, end).boxed().toList(), this::cut)) {
                rows += splits.getFirst().rowCount();
                ready.addAll(splits);
            }
            nextFile = end;
        }
        List<ConnectorSplit> batch = Stream.generate(ready::remove)
                .limit(Math.min(maxSize, ready.size()))
                .toList();
        if (ready.isEmpty() && nextFile == files.size()) {
            handed = new Handed(pending.get(), rows);
        }
        return batch;
    }

    private List<LoadSplit> cut(int fileIndex) {
        ParquetFolder.Entry file = pending.get().files().get(fileIndex);
        return footers.inspect(file, footer -> {
            ColumnMatch match = ColumnMatch.of(
                    footer, footers.folder().locate(file).path(), load.schema(), load.ignoreExtraColumns(), types);
            long count = Math.ceilDiv(file.size(), maxSplitBytes);
            long length = Math.ceilDiv(file.size(), count);
            double weight = Math.clamp((double) length / maxSplitBytes, MIN_WEIGHT, 1);
            return LongStream.range(0, count)
                    .mapToObj(index ->
                            new LoadSplit(file, fileIndex, footer.rowCount(), match, index * length, length, weight))
                    .toList();
        });
    }

    @Override
    public boolean isFinished() {
        return handed != null;
    }

    @Override
    public Optional<List<Object>> getTableExecuteSplitsInfo() {
        return Optional.ofNullable(handed).map(List::of);
    }

    @Override
    public void close() {}
}
