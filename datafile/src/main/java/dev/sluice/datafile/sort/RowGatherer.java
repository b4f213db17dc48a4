package dev.sluice.datafile.sort;

import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.type.Type;
import java.util.Arrays;
import java.util.List;

/** Collects rows from many pages into a new one, a column at a time. */
final class RowGatherer {
    private static final int MAX_ROWS = 4096;

    private final List<Type> types;
    private final long maxBytes;
    private final Page[] sources = new Page[MAX_ROWS];
    private final int[] positions = new int[MAX_ROWS];
    private int count;
    private long bytes;

    RowGatherer(List<Type> types, long maxBytes) {
        this.types = types;
        this.maxBytes = maxBytes;
    }

    void add(KeyedPage source, int position) {
        sources[count] = source.page();
        positions[count++] = position;
        bytes += source.bytesPerRow();
    }

    boolean isFull() {
        return count == MAX_ROWS || bytes >= maxBytes;
    }

    Page build() {
        Block[] blocks = new Block[types.size()];
        for (int channel = 0; channel < blocks.length; channel++) {
            BlockBuilder builder = types.get(channel).createBlockBuilder(null, count);
            for (int row = 0; row < count; row++) {
                Block source = sources[row].getBlock(channel);
                builder.append(source.getUnderlyingValueBlock(), source.getUnderlyingValuePosition(positions[row]));
            }
            blocks[channel] = builder.build();
        }
        Page page = new Page(count, blocks);
        Arrays.fill(sources, 0, count, null);
        count = 0;
        bytes = 0;
        return page;
    }
}
