package dev.sluice.optimizeprocedure.clustering;

/** Positions on a Hilbert curve, by the method of Skilling's "Programming the Hilbert curve" (2004). */
final class HilbertCurve {
    private HilbertCurve() {}

    /** Overwrites the point, each of whose coordinates has the given number of bits. */
    static long position(int[] point, int bits) {
        int last = point.length - 1;
        for (int level = bits - 1; level > 0; level--) {
            int lower = (1 << level) - 1;
            for (int axis = 0; axis <= last; axis++) {
                // Reflect the first axis where this one's bit is set, and else swap their lower bits.
                int set = -((point[axis] >> level) & 1);
                int swapped = (point[0] ^ point[axis]) & lower & ~set;
                point[0] ^= swapped | (lower & set);
                point[axis] ^= swapped;
            }
        }
        // The interleaved bits are the position's Gray code.
        long position = 0;
        int parity = 0;
        for (int level = bits - 1; level >= 0; level--) {
            for (int coordinate : point) {
                parity ^= (coordinate >> level) & 1;
                position = (position << 1) | parity;
            }
        }
        return position;
    }
}
