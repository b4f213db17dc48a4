package dev.sluice.datafile.index;

import io.airlift.slice.SliceOutput;
import java.util.BitSet;

/** How a segment's body is cut into blocks, each followed by its checksum. */
sealed interface Layout permits BloomLayout, SortedLayout {
    int blockCount();

    /** Where a block starts; for the block after the last, where the body ends. */
    long offset(int block);

    void writeTo(SliceOutput output);

    long retainedBytes();

    default long bodyBytes() {
        return offset(blockCount());
    }

    default long bytesOf(BitSet blocks) {
        return blocks.stream()
                .mapToLong(block -> offset(block + 1) - offset(block))
                .sum();
    }
}
