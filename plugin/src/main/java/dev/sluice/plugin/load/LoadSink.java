package dev.sluice.plugin.load;

import dev.sluice.plugin.handle.ExactRow;
import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import io.trino.spi.connector.ConnectorPageSink;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Unpacks the exact row, which is the last channel, for the sink of an insert. */
record LoadSink(ConnectorPageSink insert) implements ConnectorPageSink {
    @Override
    public CompletableFuture<?> appendPage(Page page) {
        List<Block> fields = RowBlock.getRowFieldsFromBlock(page.getBlock(page.getChannelCount() - 1));
        return insert.appendPage(new Page(
                page.getPositionCount(),
                fields.subList(ExactRow.FIRST_COLUMN, fields.size()).toArray(Block[]::new)));
    }

    @Override
    public void closeIdleWriters() {
        insert.closeIdleWriters();
    }

    @Override
    public CompletableFuture<Collection<Slice>> finish() {
        return insert.finish();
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
        return insert.getMemoryUsage();
    }
}
