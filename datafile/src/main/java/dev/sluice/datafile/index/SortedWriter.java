package dev.sluice.datafile.index;

import com.google.common.collect.Sets;
import io.airlift.slice.Slice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;

/** Merges the postings of any sources into new segments, holding one read of each source at a time. */
final class SortedWriter {
    static final int BLOCK_BYTES = 64 << 10;

    private static final long MAX_BUFFER_BYTES = 64 << 20;
    private static final int DROPPED = -1;

    private SortedWriter() {}

    /** Takes zones in the order of their sources, and keeps each source's together. */
    static List<List<KeptZone>> group(List<KeptZone> zones) {
        List<List<KeptZone>> groups = new ArrayList<>();
        Set<SegmentSource> seen = Sets.newIdentityHashSet();
        long bytes = 0;
        long buffers = 0;
        for (KeptZone zone : zones) {
            SegmentSource source = zone.source();
            if (seen.add(source)) {
                bytes += source.layout().bodyBytes();
                buffers += source.bufferBytes();
                if (groups.isEmpty() || bytes > SegmentWriter.MAX_SEGMENT_BYTES || buffers > MAX_BUFFER_BYTES) {
                    groups.add(new ArrayList<>());
                    bytes = source.layout().bodyBytes();
                    buffers = source.bufferBytes();
                }
            }
            groups.getLast().add(zone);
        }
        return groups;
    }

    static void write(List<KeptZone> zones, SegmentOutput output) {
        PriorityQueue<Input> inputs = open(zones);
        PostingEncoder encoder = new PostingEncoder();
        List<Slice> fences = new ArrayList<>();
        List<Integer> lengths = new ArrayList<>();
        while (!inputs.isEmpty()) {
            Input input = inputs.poll();
            PostingCursor posting = input.cursor;
            if (encoder.isEmpty()) {
                fences.add(encoder.fenceBefore(posting.key(), posting.keyLength()));
            }
            encoder.add(posting.key(), posting.keyLength(), input.newSlots[posting.slot()]);
            if (input.advance()) {
                inputs.add(input);
            }
            if (encoder.size() >= BLOCK_BYTES || inputs.isEmpty()) {
                Slice block = encoder.takeCompressed();
                output.writeBlock(block);
                lengths.add(block.length());
            }
        }
        output.writeDirectory(zones.stream().map(KeptZone::zone).toList(), new SortedLayout(fences, lengths));
    }

    private static PriorityQueue<Input> open(List<KeptZone> zones) {
        IdentityHashMap<SegmentSource, Input> bySource = new IdentityHashMap<>();
        for (int slot = 0; slot < zones.size(); slot++) {
            KeptZone zone = zones.get(slot);
            bySource.computeIfAbsent(zone.source(), Input::new).newSlots[zone.slot()] = slot;
        }
        PriorityQueue<Input> inputs = new PriorityQueue<>((left, right) -> left.cursor.compareKey(right.cursor));
        for (Input input : bySource.values()) {
            if (input.advance()) {
                inputs.add(input);
            }
        }
        return inputs;
    }

    private static final class Input {
        private final PostingCursor cursor;
        private final int[] newSlots;

        Input(SegmentSource source) {
            cursor = new PostingCursor(source.blocks(0, source.layout().blockCount()));
            newSlots = new int[source.zones().size()];
            Arrays.fill(newSlots, DROPPED);
        }

        boolean advance() {
            while (cursor.advance()) {
                if (newSlots[cursor.slot()] != DROPPED) {
                    return true;
                }
            }
            return false;
        }
    }
}
