package dev.sluice.datafile.write;

import io.trino.spi.block.Block;

public final class Nulls {
    private Nulls() {}

    /** Looks only at the block's own positions, never at the unused entries of a dictionary. */
    public static int count(Block block) {
        if (!block.mayHaveNull()) {
            return 0;
        }
        int nulls = 0;
        for (int position = 0; position < block.getPositionCount(); position++) {
            nulls += block.isNull(position) ? 1 : 0;
        }
        return nulls;
    }
}
