package dev.sluice.datafile.index;

import io.trino.spi.predicate.Domain;
import java.util.BitSet;
import java.util.Iterator;
import java.util.Optional;

/** One column's condition, ready to be put to the segments of one index. */
sealed interface Probe permits BloomProbe, SortedProbe {
    /** Empty where the index cannot help. No index knows where the nulls are. */
    static Optional<Probe> of(IndexDefinition index, Domain domain) {
        if (domain.isNullAllowed() || domain.getValues().isAll() || domain.isNone()) {
            return Optional.empty();
        }
        return switch (index.kind()) {
            case BLOOM -> BloomProbe.of(domain, index.falsePositiveRate());
            case SORTED -> Optional.of(new SortedProbe(domain));
        };
    }

    /** The blocks that hold the answer, or nothing if the condition is not selective. */
    Optional<BitSet> blocks(Segment segment);

    /** The slots of the zones that may hold a match. */
    BitSet matches(Segment segment, Iterator<SegmentBlock> blocks);
}
