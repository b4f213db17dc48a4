package dev.sluice.datafile.sort;

import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.block.VariableWidthBlock;

/** A page whose last channel holds the encoded keys of its rows. */
record KeyedPage(Page page, VariableWidthBlock keys, long bytesPerRow) {
    static KeyedPage of(Page page) {
        // A builder gives a run-length block for a column of nulls only, and a key is never null.
        VariableWidthBlock keys = (VariableWidthBlock) page.getBlock(page.getChannelCount() - 1);
        return new KeyedPage(page, keys, Math.ceilDiv(page.getSizeInBytes(), page.getPositionCount()));
    }

    int compare(int position, KeyedPage other, int otherPosition) {
        return keys.getRawSlice()
                .compareTo(
                        keys.getRawSliceOffset(position),
                        keys.getSliceLength(position),
                        other.keys.getRawSlice(),
                        other.keys.getRawSliceOffset(otherPosition),
                        other.keys.getSliceLength(otherPosition));
    }

    /** Four bytes of a key from an offset, filled up with zeros, as a number that is ordered as they are. */
    int digit(int position, int offset) {
        Slice bytes = keys.getRawSlice();
        int start = keys.getRawSliceOffset(position) + offset;
        int available = keys.getSliceLength(position) - offset;
        int digit = 0;
        for (int index = 0; index < Integer.BYTES; index++) {
            digit = (digit << Byte.SIZE) | (index < available ? bytes.getUnsignedByte(start + index) : 0);
        }
        return digit ^ Integer.MIN_VALUE;
    }
}
