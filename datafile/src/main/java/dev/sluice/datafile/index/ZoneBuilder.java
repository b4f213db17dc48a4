package dev.sluice.datafile.index;

import static io.airlift.slice.SizeOf.sizeOf;
import static io.airlift.slice.Slices.wrappedBuffer;

import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Collects the keys of one zone. */
sealed interface ZoneBuilder {
    static ZoneBuilder of(IndexDefinition index) {
        return switch (index.kind()) {
            case BLOOM -> new Bloom(index.falsePositiveRate());
            case SORTED -> new Sorted();
        };
    }

    int maxRows();

    void add(Slice key);

    long retainedBytes();

    SegmentSource seal(Zone zone);

    /** Keeps the hashes, so that the filter is sized by the keys that there are. */
    final class Bloom implements ZoneBuilder {
        private final double falsePositiveRate;
        private long[] hashes = new long[16];
        private int count;

        private Bloom(double falsePositiveRate) {
            this.falsePositiveRate = falsePositiveRate;
        }

        @Override
        public int maxRows() {
            return 1 << 20;
        }

        @Override
        public void add(Slice key) {
            if (count == hashes.length) {
                hashes = Arrays.copyOf(hashes, 2 * count);
            }
            hashes[count++] = BloomShape.hash(key);
        }

        @Override
        public long retainedBytes() {
            return sizeOf(hashes);
        }

        @Override
        public SegmentSource seal(Zone zone) {
            Arrays.sort(hashes, 0, count);
            int distinct = 0;
            for (int index = 0; index < count; index++) {
                if (distinct == 0 || hashes[index] != hashes[distinct - 1]) {
                    hashes[distinct++] = hashes[index];
                }
            }
            BloomShape shape = BloomShape.forKeys(distinct, falsePositiveRate);
            byte[] filter = new byte[shape.bytes()];
            for (int index = 0; index < distinct; index++) {
                shape.add(filter, hashes[index]);
            }
            return SegmentSource.inMemory(zone, new BloomLayout(0, List.of(shape)), wrappedBuffer(filter));
        }
    }

    final class Sorted implements ZoneBuilder {
        private final List<byte[]> keys = new ArrayList<>();
        private long keyBytes;

        private Sorted() {}

        @Override
        public int maxRows() {
            return 1 << 16;
        }

        @Override
        public void add(Slice key) {
            keys.add(key.getBytes(0, Math.min(key.length(), PostingEncoder.MAX_KEY_BYTES)));
            keyBytes += sizeOf(keys.getLast()) + Long.BYTES;
        }

        @Override
        public long retainedBytes() {
            return keyBytes;
        }

        @Override
        public SegmentSource seal(Zone zone) {
            keys.sort(Arrays::compareUnsigned);
            PostingEncoder encoder = new PostingEncoder();
            for (int index = 0; index < keys.size(); index++) {
                byte[] key = keys.get(index);
                if (index == 0 || !Arrays.equals(key, keys.get(index - 1))) {
                    encoder.add(key, key.length, 0);
                }
            }
            Slice block = encoder.takePlain();
            return SegmentSource.inMemory(
                    zone, new SortedLayout(List.of(Slices.EMPTY_SLICE), List.of(block.length())), block);
        }
    }
}
