package dev.sluice.datafile.index;

import static com.google.common.base.Preconditions.checkArgument;
import static io.airlift.slice.SizeOf.instanceSize;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.RangeSet;
import io.airlift.slice.SizeOf;
import java.util.List;
import java.util.stream.Stream;

/**
 * Some rows of a data file, by their position from its first row.
 *
 * @param bounds ascending: each range's first row, then the row after its last
 */
public record RowRanges(List<Long> bounds) {
    public RowRanges {
        bounds = ImmutableList.copyOf(bounds);
        checkArgument(bounds.size() % 2 == 0, "a range has no end");
    }

    static RowRanges of(RangeSet<Long> closedOpenRanges) {
        return new RowRanges(closedOpenRanges.asRanges().stream()
                .flatMap(range -> Stream.of(range.lowerEndpoint(), range.upperEndpoint()))
                .toList());
    }

    public boolean overlaps(long firstRow, long rowCount) {
        for (int index = 0; index < bounds.size(); index += 2) {
            if (bounds.get(index) < firstRow + rowCount && firstRow < bounds.get(index + 1)) {
                return true;
            }
        }
        return false;
    }

    public RowRanges intersect(RowRanges other) {
        return of(toSet().intersection(other.toSet()));
    }

    public boolean hasNoRows() {
        return bounds.isEmpty();
    }

    public long retainedBytes() {
        return instanceSize(RowRanges.class) + SizeOf.estimatedSizeOf(bounds, SizeOf::sizeOf);
    }

    private ImmutableRangeSet<Long> toSet() {
        ImmutableRangeSet.Builder<Long> set = ImmutableRangeSet.builder();
        for (int index = 0; index < bounds.size(); index += 2) {
            set.add(com.google.common.collect.Range.closedOpen(bounds.get(index), bounds.get(index + 1)));
        }
        return set.build();
    }
}
