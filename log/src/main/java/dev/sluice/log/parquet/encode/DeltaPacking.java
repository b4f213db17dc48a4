package dev.sluice.log.parquet.encode;

import io.airlift.slice.SliceOutput;
import java.util.Arrays;

/** Parquet's {@code DELTA_BINARY_PACKED}: the differences between neighbours, in as few bits as each short run needs. */
final class DeltaPacking {
    private static final int MINIBLOCKS = 4;
    private static final int MINIBLOCK_VALUES = 32;
    private static final int BLOCK_VALUES = MINIBLOCKS * MINIBLOCK_VALUES;

    private DeltaPacking() {}

    /** @param isWide false for 32-bit integers, whose differences wrap around in 32 bits */
    static void write(long[] values, int count, boolean isWide, SliceOutput output) {
        writeUnsigned(BLOCK_VALUES, output);
        writeUnsigned(MINIBLOCKS, output);
        writeUnsigned(count, output);
        writeSigned(values[0], output);
        long[] deltas = new long[BLOCK_VALUES];
        int[] widths = new int[MINIBLOCKS];
        for (int start = 1; start < count; start += BLOCK_VALUES) {
            int length = Math.min(BLOCK_VALUES, count - start);
            long least = subtractNeighbours(values, start, length, isWide, deltas);
            Arrays.fill(deltas, length, BLOCK_VALUES, least);
            writeSigned(least, output);
            for (int miniblock = 0; miniblock < MINIBLOCKS; miniblock++) {
                widths[miniblock] = lower(deltas, miniblock * MINIBLOCK_VALUES, least);
                output.writeByte(widths[miniblock]);
            }
            // One that is all padding has no width, and so no bytes.
            for (int miniblock = 0; miniblock < MINIBLOCKS; miniblock++) {
                pack(deltas, miniblock * MINIBLOCK_VALUES, widths[miniblock], output);
            }
        }
    }

    /** Returns the least difference. */
    private static long subtractNeighbours(long[] values, int start, int length, boolean isWide, long[] deltas) {
        long least = Long.MAX_VALUE;
        for (int index = 0; index < length; index++) {
            long delta = values[start + index] - values[start + index - 1];
            deltas[index] = isWide ? delta : (int) delta;
            least = Math.min(least, deltas[index]);
        }
        return least;
    }

    /** Makes a miniblock relative to the least difference, and returns the bits that it then needs. */
    private static int lower(long[] deltas, int start, long least) {
        long bits = 0;
        for (int index = start; index < start + MINIBLOCK_VALUES; index++) {
            deltas[index] -= least;
            bits |= deltas[index];
        }
        return Long.SIZE - Long.numberOfLeadingZeros(bits);
    }

    private static void pack(long[] deltas, int start, int width, SliceOutput output) {
        long word = 0;
        int filled = 0;
        for (int index = start; index < start + MINIBLOCK_VALUES; index++) {
            word |= deltas[index] << filled;
            filled += width;
            if (filled >= Long.SIZE) {
                output.writeLong(word);
                filled -= Long.SIZE;
                word = filled == 0 ? 0 : deltas[index] >>> (width - filled);
            }
        }
        // An odd width leaves half a word.
        if (filled > 0) {
            output.writeInt((int) word);
        }
    }

    private static void writeSigned(long value, SliceOutput output) {
        writeUnsigned((value << 1) ^ (value >> (Long.SIZE - 1)), output);
    }

    private static void writeUnsigned(long value, SliceOutput output) {
        long rest = value;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            output.writeByte((int) (rest & 0x7F) | 0x80);
        }
        output.writeByte((int) rest);
    }
}
