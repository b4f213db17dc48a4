package dev.sluice.log.parquet.encode;

import io.airlift.slice.Slice;
import io.airlift.slice.Slices;

/**
 * Shrinks a Parquet Bloom filter to the size that its values need. A hash picks its block in proportion to the number of
 * blocks, so merging each pair of neighbours gives the very filter that half the size would have been.
 */
final class BloomFolding {
    private static final int BLOCK_BYTES = 32;
    /** Parquet's usual rate. */
    private static final double MAX_FALSE_POSITIVE_RATE = 0.01;

    private BloomFolding() {}

    static Slice shrink(Slice bits) {
        Slice smallest = bits;
        while (smallest.length() % (2 * BLOCK_BYTES) == 0) {
            Slice half = fold(smallest);
            if (falsePositiveRate(half) > MAX_FALSE_POSITIVE_RATE) {
                break;
            }
            smallest = half;
        }
        return smallest;
    }

    private static Slice fold(Slice bits) {
        Slice half = Slices.allocate(bits.length() / 2);
        for (int block = 0; block < half.length(); block += BLOCK_BYTES) {
            for (int at = 0; at < BLOCK_BYTES; at += Long.BYTES) {
                half.setLong(block + at, bits.getLong(2 * block + at) | bits.getLong(2 * block + BLOCK_BYTES + at));
            }
        }
        return half;
    }

    /** A value passes if one bit is set in each word of its block. */
    private static double falsePositiveRate(Slice bits) {
        double sum = 0;
        for (int block = 0; block < bits.length(); block += BLOCK_BYTES) {
            double passes = 1;
            for (int at = 0; at < BLOCK_BYTES; at += Integer.BYTES) {
                passes *= (double) Integer.bitCount(bits.getInt(block + at)) / Integer.SIZE;
            }
            sum += passes;
        }
        return sum * BLOCK_BYTES / bits.length();
    }
}
