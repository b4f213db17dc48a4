package dev.sluice.datafile.index;

import io.airlift.slice.Slice;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;

/**
 * What a new segment can be made from: a stored one, or a zone that is still in memory.
 *
 * @param bufferBytes the memory that reading it takes
 * @param blocks gives the wanted blocks in order
 */
record SegmentSource(
        List<Zone> zones, Layout layout, long bufferBytes, Function<BitSet, Iterator<SegmentBlock>> blocks) {
    static SegmentSource inMemory(Zone zone, Layout oneBlock, Slice block) {
        return new SegmentSource(
                List.of(zone),
                oneBlock,
                0,
                _ -> List.of(new SegmentBlock(0, block)).iterator());
    }

    Iterator<SegmentBlock> blocks(int from, int to) {
        BitSet wanted = new BitSet();
        wanted.set(from, to);
        return blocks.apply(wanted);
    }
}
