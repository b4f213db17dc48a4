package dev.sluice.datafile.index;

import static io.airlift.slice.Slices.wrappedBuffer;

import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.Type;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/** Ranges of keys, in order. */
final class SortedProbe implements Probe {
    /** Ranges that span more of a segment than one part in this many would leave few files out. */
    private static final int SELECTIVE_PARTS = 10;

    private final List<KeyRange> ranges;

    /** @param end the first key past the range, if there is one */
    private record KeyRange(Slice low, Optional<Slice> end) {}

    SortedProbe(Domain domain) {
        this.ranges = domain.getValues().getRanges().getOrderedRanges().stream()
                .map(SortedProbe::keysOf)
                .toList();
    }

    private static KeyRange keysOf(Range range) {
        Type type = range.getType();
        // Whether a bound of zero excludes the other zero is left to the engine.
        boolean floating = type instanceof RealType || type instanceof DoubleType;
        Slice low = range.getLowValue()
                .map(value -> range.isLowInclusive() || floating ? Keys.of(type, value) : after(type, value))
                .orElse(Slices.EMPTY_SLICE);
        Optional<Slice> end = range.getHighValue()
                .map(value -> range.isHighInclusive() || floating ? after(type, value) : Keys.of(type, value));
        // Stored keys are cut, which can take them below a longer lower bound, but never above an upper one.
        return new KeyRange(low.slice(0, Math.min(low.length(), PostingEncoder.MAX_KEY_BYTES)), end);
    }

    /** The lowest bytes above every key of a value. */
    private static Slice after(Type type, Object value) {
        Slice key = Keys.isCountable(type) ? Keys.ofLong(Keys.last(type, value)) : Keys.of(type, value);
        return wrappedBuffer(Arrays.copyOf(key.getBytes(), key.length() + 1));
    }

    @Override
    public Optional<BitSet> blocks(Segment segment) {
        SortedLayout layout = (SortedLayout) segment.layout();
        BitSet blocks = new BitSet();
        long whollyInside = 0;
        for (KeyRange range : ranges) {
            int first = Math.max(0, layout.fencesBelow(range.low()) - 1);
            int end = range.end().map(layout::fencesBelow).orElse(layout.blockCount());
            if (first < end) {
                blocks.set(first, end);
                whollyInside += Math.max(0, end - first - 2);
            }
        }
        return whollyInside * SELECTIVE_PARTS > layout.blockCount() ? Optional.empty() : Optional.of(blocks);
    }

    @Override
    public BitSet matches(Segment segment, Iterator<SegmentBlock> blocks) {
        BitSet matches = new BitSet();
        PostingCursor posting = new PostingCursor(blocks);
        int next = 0;
        while (next < ranges.size() && posting.advance()) {
            while (next < ranges.size() && isPast(posting, ranges.get(next))) {
                next++;
            }
            if (next < ranges.size() && posting.compareKey(ranges.get(next).low()) >= 0) {
                matches.set(posting.slot());
            }
        }
        return matches;
    }

    private static boolean isPast(PostingCursor posting, KeyRange range) {
        return range.end().isPresent() && posting.compareKey(range.end().get()) >= 0;
    }
}
