package dev.sluice.datafile.index;

import static io.airlift.slice.SizeOf.sizeOf;
import static java.lang.Math.toIntExact;

import dev.sluice.log.lists.MoreLists;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import java.util.ArrayList;
import java.util.List;

/**
 * Blocks of postings in key order. Block {@code i} holds only keys from fence {@code i} to fence {@code i + 1}, both
 * included, since one key's postings may span blocks.
 */
final class SortedLayout implements Layout {
    private final List<Slice> fences;
    private final long[] offsets;

    /** @param lengths of the blocks, without their checksums */
    SortedLayout(List<Slice> fences, List<Integer> lengths) {
        this.fences = List.copyOf(fences);
        this.offsets = new long[lengths.size() + 1];
        for (int block = 0; block < lengths.size(); block++) {
            offsets[block + 1] = offsets[block] + lengths.get(block) + SegmentFormat.CHECKSUM_BYTES;
        }
    }

    static SortedLayout read(SliceInput input) {
        List<Slice> fences = new ArrayList<>();
        List<Integer> lengths = new ArrayList<>();
        for (int left = input.readInt(); left > 0; left--) {
            fences.add(SegmentFormat.readBytes(input).copy());
            lengths.add(input.readInt());
        }
        return new SortedLayout(fences, lengths);
    }

    @Override
    public void writeTo(SliceOutput output) {
        output.writeInt(fences.size());
        for (int block = 0; block < fences.size(); block++) {
            SegmentFormat.writeBytes(output, fences.get(block));
            output.writeInt(toIntExact(offsets[block + 1] - offsets[block] - SegmentFormat.CHECKSUM_BYTES));
        }
    }

    /** How many blocks have a fence below a key. */
    int fencesBelow(Slice key) {
        return MoreLists.countWhile(fences, fence -> fence.compareTo(key) < 0);
    }

    @Override
    public int blockCount() {
        return fences.size();
    }

    @Override
    public long offset(int block) {
        return offsets[block];
    }

    @Override
    public long retainedBytes() {
        return sizeOf(offsets)
                + fences.stream().mapToLong(Slice::getRetainedSize).sum();
    }
}
