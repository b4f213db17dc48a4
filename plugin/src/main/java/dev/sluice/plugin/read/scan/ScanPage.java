package dev.sluice.plugin.read.scan;

import dev.sluice.plugin.catalog.TableErrors;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SourcePage;
import java.util.List;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;

/** A page of a data file with the columns that the log supplies. The file's columns stay lazy. */
record ScanPage(SchemaTableName table, SourcePage rows, List<Channel> channels) implements SourcePage {
    interface Channel {
        Block block(SourcePage rows);
    }

    @Override
    public int getPositionCount() {
        return rows.getPositionCount();
    }

    @Override
    public long getSizeInBytes() {
        return rows.getSizeInBytes();
    }

    @Override
    public long getRetainedSizeInBytes() {
        return rows.getRetainedSizeInBytes();
    }

    @Override
    public void retainedBytesForEachPart(ObjLongConsumer<Object> consumer) {
        rows.retainedBytesForEachPart(consumer);
    }

    @Override
    public int getChannelCount() {
        return channels.size();
    }

    @Override
    public Block getBlock(int channel) {
        try {
            return channels.get(channel).block(rows);
        } catch (TrinoException e) {
            throw TableErrors.named(table, e);
        }
    }

    @Override
    public Page getPage() {
        return getColumns(IntStream.range(0, channels.size()).toArray());
    }

    @Override
    public void selectPositions(int[] positions, int offset, int size) {
        rows.selectPositions(positions, offset, size);
    }
}
