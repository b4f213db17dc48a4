package dev.sluice.datafile.cached;

import io.trino.spi.block.Block;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.block.IntArrayBlock;

/** The form in which a block is held: one that keeps no larger buffer alive, and a dictionary only where that is smaller. */
final class CompactBlocks {
    private CompactBlocks() {}

    static Block of(Block block) {
        if (!(block instanceof DictionaryBlock encoded)) {
            return block.copyRegion(0, block.getPositionCount());
        }
        // The dictionary stays the very one that its neighbours have, so Trino evaluates an expression on it only once.
        // Ids are no narrower than dates.
        if (!(encoded.getDictionary() instanceof IntArrayBlock) && isSmallerThanFlat(encoded)) {
            return encoded;
        }
        return encoded.getDictionary()
                .copyPositions(encoded.getRawIds(), encoded.getRawIdsOffset(), encoded.getPositionCount());
    }

    private static boolean isSmallerThanFlat(DictionaryBlock block) {
        long remaining = block.getRetainedSizeInBytes();
        for (int position = 0; position < block.getPositionCount() && remaining >= 0; position++) {
            remaining -= block.getDictionary().getRegionSizeInBytes(block.getId(position), 1);
        }
        return remaining < 0;
    }
}
