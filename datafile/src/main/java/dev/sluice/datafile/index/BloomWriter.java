package dev.sluice.datafile.index;

import com.google.common.math.LongMath;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;

/** Lays filters from any sources side by side in new segments, a stripe of rows at a time. */
final class BloomWriter {
    private static final int MAX_ROW_BYTES = 1 << 20;
    private static final int MIN_ROW_BYTES = 4 << 10;

    private BloomWriter() {}

    /** A segment has no more rows than its smallest filter has blocks, so filters of very different sizes part ways. */
    static List<List<KeptZone>> group(List<KeptZone> zones) {
        List<List<KeptZone>> groups = new ArrayList<>();
        long bytes = 0;
        for (KeptZone zone : zones.stream()
                .sorted(Comparator.comparingInt(kept -> -shape(kept).blockBits()))
                .toList()) {
            BloomShape shape = shape(zone);
            bytes += shape.bytes();
            if (groups.isEmpty()
                    || bytes >> shape.blockBits() > MAX_ROW_BYTES
                    || bytes > SegmentWriter.MAX_SEGMENT_BYTES) {
                groups.add(new ArrayList<>());
                bytes = shape.bytes();
            }
            groups.getLast().add(zone);
        }
        return groups;
    }

    static void write(List<KeptZone> zones, SegmentOutput output, long stripeBytes) {
        List<BloomShape> shapes = zones.stream().map(BloomWriter::shape).toList();
        long bytes = shapes.stream().mapToLong(BloomShape::bytes).sum();
        int rowBits = Math.min(
                shapes.stream().mapToInt(BloomShape::blockBits).min().orElseThrow(),
                LongMath.log2(Math.max(1, bytes / MIN_ROW_BYTES), RoundingMode.FLOOR));
        BloomLayout layout = new BloomLayout(rowBits, shapes);
        int stripeBits = Math.min(rowBits, LongMath.log2(Math.ceilDiv(bytes, stripeBytes), RoundingMode.CEILING));

        IdentityHashMap<SegmentSource, List<Integer>> slotsBySource = new IdentityHashMap<>();
        for (int slot = 0; slot < zones.size(); slot++) {
            slotsBySource
                    .computeIfAbsent(zones.get(slot).source(), _ -> new ArrayList<>())
                    .add(slot);
        }
        int rows = 1 << (rowBits - stripeBits);
        Slice buffer = Slices.allocate(rows * layout.rowBytes());
        for (int number = 0; number < 1 << stripeBits; number++) {
            Stripe stripe = new Stripe(layout, number, stripeBits, buffer);
            slotsBySource.forEach((source, slots) -> stripe.fill(source, slots, zones));
            for (int row = 0; row < rows; row++) {
                output.writeBlock(buffer.slice(row * layout.rowBytes(), layout.rowBytes()));
            }
        }
        output.writeDirectory(zones.stream().map(KeptZone::zone).toList(), layout);
    }

    private static BloomShape shape(KeptZone zone) {
        return ((BloomLayout) zone.source().layout()).shape(zone.slot());
    }

    /** The new segment's rows for one of {@code 2^bits} equal ranges of hashes. */
    private record Stripe(BloomLayout layout, int number, int bits, Slice buffer) {
        void fill(SegmentSource source, List<Integer> slots, List<KeptZone> zones) {
            BloomLayout from = (BloomLayout) source.layout();
            int firstRow = (int) (((long) number << from.rowBits()) >> bits);
            int rowCount = 1 << Math.max(0, from.rowBits() - bits);
            source.blocks(firstRow, firstRow + rowCount)
                    .forEachRemaining(row -> slots.forEach(
                            slot -> copy(from, row, zones.get(slot).slot(), slot)));
        }

        private void copy(BloomLayout from, SegmentBlock row, int fromSlot, int toSlot) {
            BloomShape shape = from.shape(fromSlot);
            int perRow = shape.blockBits() - from.rowBits();
            int perStripe = shape.blockBits() - bits;
            int end = Math.min((row.number() + 1) << perRow, (number + 1) << perStripe);
            for (int block = Math.max(row.number() << perRow, number << perStripe); block < end; block++) {
                int rowInStripe = (block - (number << perStripe)) >> (shape.blockBits() - layout.rowBits());
                buffer.setBytes(
                        rowInStripe * layout.rowBytes() + layout.start(toSlot, block),
                        row.bytes(),
                        from.start(fromSlot, block),
                        shape.blockBytes());
            }
        }
    }
}
