package dev.sluice.log.parquet.encode;

import io.trino.spi.Page;
import io.trino.spi.block.ArrayBlock;
import io.trino.spi.block.Block;
import io.trino.spi.block.MapBlock;
import io.trino.spi.block.RowBlock;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;

/** Takes rows apart into their leaves, and holds each leaf's pages until the row group ends. */
public final class RowGroupEncoder {
    /** The objects of a leaf's encoder, which it takes however few rows there are. */
    public static final long BYTES_PER_LEAF = 2 << 10;

    private final List<Field> columns;
    private final Deque<ChunkEncoder> leaves = new ArrayDeque<>();

    public RowGroupEncoder(List<Field> columns, EncodingSettings settings) {
        this.columns = columns;
        addLeaves(columns, settings);
    }

    private void addLeaves(List<Field> fields, EncodingSettings settings) {
        for (Field field : fields) {
            if (field.type().isPrimitive()) {
                leaves.add(new ChunkEncoder(field, settings));
            }
            addLeaves(field.children(), settings);
        }
    }

    /** Pages end only between the batches that are given here. */
    public void add(Page batch) throws IOException {
        Entries rows = Entries.ofRows(batch.getPositionCount());
        Iterator<ChunkEncoder> next = leaves.iterator();
        for (int channel = 0; channel < columns.size(); channel++) {
            add(columns.get(channel), batch.getBlock(channel), rows, next);
        }
    }

    private static void add(Field field, Block block, Entries above, Iterator<ChunkEncoder> next) throws IOException {
        Entries entries = above.in(block, field);
        List<Field> children = field.children();
        switch (block.getUnderlyingValueBlock()) {
            case RowBlock rows -> {
                for (int index = 0; index < children.size(); index++) {
                    add(children.get(index), rows.getFieldBlock(index), entries, next);
                }
            }
            case ArrayBlock lists ->
                add(
                        children.getFirst(),
                        lists.getRawElementBlock(),
                        entries.elements(lists.getRawOffsets(), lists.getOffsetBase(), field),
                        next);
            case MapBlock maps -> {
                Entries pairs = entries.elements(maps.getRawOffsets(), maps.getOffsetBase(), field);
                add(children.getFirst(), maps.getRawKeyBlock(), pairs, next);
                add(children.getLast(), maps.getRawValueBlock(), pairs, next);
            }
            default -> next.next().add(block.getUnderlyingValueBlock(), entries);
        }
    }

    public boolean hasMoreChunks() {
        return !leaves.isEmpty();
    }

    /** Ends the next leaf in the schema's order, and lets go of it. */
    public EncodedChunk takeChunk() throws IOException {
        return leaves.removeFirst().finish();
    }

    public long estimatedBytes() {
        long bytes = 0;
        for (ChunkEncoder leaf : leaves) {
            bytes += leaf.estimatedBytes();
        }
        return bytes;
    }

    public long retainedBytes() {
        long bytes = 0;
        for (ChunkEncoder leaf : leaves) {
            bytes += BYTES_PER_LEAF + leaf.retainedBytes();
        }
        return bytes;
    }
}
