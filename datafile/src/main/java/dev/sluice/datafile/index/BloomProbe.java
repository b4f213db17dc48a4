package dev.sluice.datafile.index;

import com.google.common.math.LongMath;
import com.google.common.primitives.UnsignedLongs;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.type.Type;
import java.util.BitSet;
import java.util.Iterator;
import java.util.Optional;
import java.util.stream.LongStream;

/** A list of keys, as their hashes in the order of a segment's rows. */
final class BloomProbe implements Probe {
    private static final int MAX_KEYS = 10_000;

    private final long[] hashes;

    private BloomProbe(long[] hashes) {
        this.hashes = hashes;
    }

    /** Empty where the keys cannot be listed, or are so many that most filters would pass one by chance. */
    static Optional<Probe> of(Domain domain, double falsePositiveRate) {
        long maxKeys = Math.min(MAX_KEYS, Math.round(1 / falsePositiveRate));
        Type type = domain.getType();
        LongStream.Builder hashes = LongStream.builder();
        long count = 0;
        for (Range range : domain.getValues().getRanges().getOrderedRanges()) {
            if (Keys.isCountable(type) && !range.isLowUnbounded() && !range.isHighUnbounded()) {
                // Trino turns a list of neighbouring numbers into a range. An excluded end is probed all the same.
                long first = Keys.first(type, range.getLowBoundedValue());
                long last = Keys.last(type, range.getHighBoundedValue());
                count = LongMath.saturatedAdd(count + 1, LongMath.saturatedSubtract(last, first));
                if (count > maxKeys) {
                    return Optional.empty();
                }
                LongStream.rangeClosed(first, last).forEach(value -> hashes.add(BloomShape.hash(Keys.ofLong(value))));
            } else if (range.isSingleValue() && ++count <= maxKeys) {
                hashes.add(BloomShape.hash(Keys.of(type, range.getSingleValue())));
            } else {
                return Optional.empty();
            }
        }
        long[] sorted = hashes.build().toArray();
        UnsignedLongs.sort(sorted);
        return Optional.of(new BloomProbe(sorted));
    }

    @Override
    public Optional<BitSet> blocks(Segment segment) {
        int rowBits = ((BloomLayout) segment.layout()).rowBits();
        BitSet rows = new BitSet();
        for (long hash : hashes) {
            rows.set(BloomShape.part(hash, rowBits));
        }
        return Optional.of(rows);
    }

    @Override
    public BitSet matches(Segment segment, Iterator<SegmentBlock> rows) {
        BloomLayout layout = (BloomLayout) segment.layout();
        BitSet matches = new BitSet();
        int zones = segment.zones().size();
        SegmentBlock row = rows.next();
        for (long hash : hashes) {
            while (row.number() != BloomShape.part(hash, layout.rowBits())) {
                row = rows.next();
            }
            for (int slot = matches.nextClearBit(0); slot < zones; slot = matches.nextClearBit(slot + 1)) {
                BloomShape shape = layout.shape(slot);
                if (shape.mayHold(row.bytes(), layout.start(slot, BloomShape.part(hash, shape.blockBits())), hash)) {
                    matches.set(slot);
                }
            }
        }
        return matches;
    }
}
