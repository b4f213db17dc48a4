package dev.sluice.plugin.procedure.load;

import static io.trino.spi.type.BigintType.BIGINT;
import static java.lang.Math.toIntExact;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.sluice.plugin.handle.ExactRow;
import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import io.trino.spi.connector.ConnectorPageSink;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Unpacks the exact row, which is the last channel, for the sink of an insert, and takes out the rows that carry checksums. */
final class LoadSink implements ConnectorPageSink {
    private final ConnectorPageSink insert;
    private final List<Slice> checksumParts = new ArrayList<>();
    private long checksumBytes;

    LoadSink(ConnectorPageSink insert) {
        this.insert = insert;
    }

    @Override
    public CompletableFuture<?> appendPage(Page page) {
        List<Block> fields = RowBlock.getRowFieldsFromBlock(page.getBlock(page.getChannelCount() - 1));
        Page rows = new Page(
                page.getPositionCount(),
                fields.subList(ExactRow.FIRST_COLUMN, fields.size()).toArray(Block[]::new));
        Block files = fields.get(ExactRow.BUCKET);
        int[] kept = new int[page.getPositionCount()];
        int count = 0;
        for (int position = 0; position < kept.length; position++) {
            if (files.isNull(position)) {
                kept[count++] = position;
            } else {
                checksumParts.add(ChecksumParts.fragment(
                        toIntExact(BIGINT.getLong(files, position)),
                        BIGINT.getLong(fields.get(ExactRow.POSITION), position)));
                checksumBytes += checksumParts.getLast().getRetainedSize();
            }
        }
        if (count == 0) {
            return NOT_BLOCKED;
        }
        return insert.appendPage(count == kept.length ? rows : rows.copyPositions(kept, 0, count));
    }

    @Override
    public void closeIdleWriters() {
        insert.closeIdleWriters();
    }

    @Override
    public CompletableFuture<Collection<Slice>> finish() {
        return insert.finish().thenApply(written -> ImmutableList.copyOf(Iterables.concat(written, checksumParts)));
    }

    @Override
    public void abort() {
        insert.abort();
    }

    @Override
    public long getCompletedBytes() {
        return insert.getCompletedBytes();
    }

    @Override
    public long getMemoryUsage() {
        return insert.getMemoryUsage() + checksumBytes;
    }
}
