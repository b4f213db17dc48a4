package dev.sluice.datafile.index;

import static java.lang.Math.toIntExact;

import com.google.common.math.LongMath;
import io.airlift.slice.Slice;
import io.airlift.slice.XxHash64;
import java.math.RoundingMode;

/**
 * The size of one blocked Bloom filter. The top bits of a key's hash choose the block, so a filter with twice the
 * blocks cuts the same hashes twice as finely, and filters of any sizes can be laid side by side.
 *
 * @param blockBits the logarithm of the number of blocks
 */
record BloomShape(int blockBits, int blockBytes, int hashCount) {
    private static final int MIN_BLOCK_BYTES = 64;

    static BloomShape forKeys(int distinctKeys, double falsePositiveRate) {
        // Fitted to the Poisson sum for blocks of 512 bits, whose uneven load costs more the lower the rate is.
        double digits = -Math.log10(falsePositiveRate);
        long bytes = (long) Math.ceil(distinctKeys * (4.8 * digits + 0.05 * Math.pow(digits, 3)) / Byte.SIZE);
        int blockBits = LongMath.log2(Math.max(1, bytes / MIN_BLOCK_BYTES), RoundingMode.FLOOR);
        // A very small filter fills unevenly too.
        long blockBytes = Math.ceilDiv(bytes, 1L << blockBits) + (blockBits == 0 ? 2 : 0);
        return new BloomShape(blockBits, toIntExact(blockBytes), (int) Math.round(1.5 + 2.5 * digits));
    }

    static long hash(Slice key) {
        return XxHash64.hash(key);
    }

    /** Which of a power of two of equal parts a hash falls in. */
    static int part(long hash, int bits) {
        return bits == 0 ? 0 : (int) (hash >>> (Long.SIZE - bits));
    }

    int bytes() {
        return blockBytes << blockBits;
    }

    void add(byte[] filter, long hash) {
        int start = part(hash, blockBits) * blockBytes;
        long state = XxHash64.hash(hash);
        for (int round = 0; round < hashCount; round++) {
            state = step(state);
            int bit = bit(state);
            filter[start + (bit >>> 3)] |= (byte) (1 << (bit & 7));
        }
    }

    /** @param start where the hash's block is */
    boolean mayHold(Slice bytes, int start, long hash) {
        long state = XxHash64.hash(hash);
        for (int round = 0; round < hashCount; round++) {
            state = step(state);
            int bit = bit(state);
            if ((bytes.getByte(start + (bit >>> 3)) & (1 << (bit & 7))) == 0) {
                return false;
            }
        }
        return true;
    }

    private static long step(long state) {
        return state * 6364136223846793005L + 1442695040888963407L;
    }

    private int bit(long state) {
        return (int) (((state >>> Integer.SIZE) * blockBytes * Byte.SIZE) >>> Integer.SIZE);
    }
}
