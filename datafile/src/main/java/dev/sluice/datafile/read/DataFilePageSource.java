package dev.sluice.datafile.read;

import static java.lang.Math.toIntExact;

import com.google.common.collect.ImmutableMap;
import dev.sluice.log.deletionvector.DeletionVector;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.plugin.base.metrics.LongCount;
import io.trino.spi.TrinoException;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.metrics.Metric;
import io.trino.spi.metrics.Metrics;
import jakarta.annotation.Nullable;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The live rows of a range of one data file. */
final class DataFilePageSource implements ConnectorPageSource {
    private static final long ROWS_BETWEEN_METRICS = 1 << 18;

    private final StoredPages pages;
    private final DeletionVector deletedRows;
    private final boolean appendRowPosition;
    private final Metrics skipping;
    private final AggregatedMemoryContext memory;
    private final Function<Exception, TrinoException> failure;
    private long completedPositions;
    private long rowsDeleted;
    private @Nullable Metrics metrics;
    private long positionsAtMetrics;
    private boolean closed;

    DataFilePageSource(
            StoredPages pages,
            DeletionVector deletedRows,
            long rowsInDeletedGroups,
            boolean appendRowPosition,
            Metrics skipping,
            AggregatedMemoryContext memory,
            Function<Exception, TrinoException> failure) {
        this.pages = pages;
        this.deletedRows = deletedRows;
        this.rowsDeleted = rowsInDeletedGroups;
        this.appendRowPosition = appendRowPosition;
        this.skipping = skipping;
        this.memory = memory;
        this.failure = failure;
    }

    @Override
    public @Nullable SourcePage getNextSourcePage() {
        if (closed) {
            return null;
        }
        try {
            StoredPages.Batch batch = pages.next();
            if (batch == null) {
                close();
                return null;
            }
            SourcePage stored = batch.page();
            completedPositions += stored.getPositionCount();
            if (!appendRowPosition && deletedRows.isEmpty()) {
                return new DataFilePage(failure, stored, pages.channels(), Optional.empty());
            }
            if (batch.rows().stream().allMatch(run -> deletedRows.containsRun(run.first(), run.count()))) {
                rowsDeleted += stored.getPositionCount();
                return null;
            }
            long[] positions = RowPositions.expand(batch.rows(), stored.getPositionCount());
            SourcePage page = new DataFilePage(
                    failure,
                    stored,
                    pages.channels(),
                    appendRowPosition
                            ? Optional.of(new LongArrayBlock(positions.length, Optional.empty(), positions))
                            : Optional.empty());
            dropDeletedRows(page, positions);
            return page.getPositionCount() == 0 ? null : page;
        } catch (IOException | RuntimeException e) {
            throw failure.apply(e);
        }
    }

    private void dropDeletedRows(SourcePage page, long[] positions) {
        long first = positions[0];
        long last = positions[positions.length - 1];
        boolean consecutive = last - first == positions.length - 1;
        BitSet deleted = new BitSet();
        deletedRows.forEachBetween(first, last, row -> {
            int index = consecutive ? toIntExact(row - first) : Arrays.binarySearch(positions, row);
            if (index >= 0) {
                deleted.set(index);
            }
        });
        if (deleted.isEmpty()) {
            return;
        }
        int[] live = new int[positions.length - deleted.cardinality()];
        int count = 0;
        for (int index = 0; index < positions.length; index++) {
            if (!deleted.get(index)) {
                live[count++] = index;
            }
        }
        rowsDeleted += positions.length - count;
        page.selectPositions(live, 0, count);
    }

    @Override
    public CompletableFuture<?> isBlocked() {
        return pages.ready();
    }

    @Override
    public long getCompletedBytes() {
        return pages.source().getReadBytes();
    }

    @Override
    public OptionalLong getCompletedPositions() {
        return OptionalLong.of(completedPositions);
    }

    @Override
    public long getReadTimeNanos() {
        return pages.source().getReadTimeNanos();
    }

    @Override
    public boolean isFinished() {
        return closed;
    }

    @Override
    public Metrics getMetrics() {
        // Trino asks after every page, and counting them afresh each time would cost more than a warm page does.
        if (metrics == null || closed || completedPositions - positionsAtMetrics >= ROWS_BETWEEN_METRICS) {
            metrics = countMetrics();
            positionsAtMetrics = completedPositions;
        }
        return metrics;
    }

    private Metrics countMetrics() {
        StoredPages.BytesBySource bytes = pages.bytes();
        return new Metrics(ImmutableMap.<String, Metric<?>>builder()
                .putAll(pages.metrics().getMetrics())
                .putAll(skipping.getMetrics())
                .put("rowsDeletedByVector", new LongCount(rowsDeleted))
                .put("bytesFromMemory", new LongCount(bytes.memory()))
                .put("bytesFromDisk", new LongCount(bytes.disk()))
                .put("bytesFromStorage", new LongCount(bytes.storage()))
                .buildOrThrow());
    }

    @Override
    public void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        try {
            pages.close();
        } finally {
            memory.close();
        }
    }
}
