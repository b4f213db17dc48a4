package dev.sluice.log.deletionvector;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Maps;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.BinaryOperator;
import java.util.function.LongConsumer;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/** An immutable set of row positions, counted from a data file's first row. */
public final class DeletionVector {
    public static final DeletionVector EMPTY = new DeletionVector(Map.of());

    private static final long BUCKET_ROWS = 1L << Integer.SIZE;

    // The low halves of the positions, by their high half. The library's 64-bit maps change state when they are read.
    private final ImmutableSortedMap<Integer, RoaringBitmap> buckets;
    private final long cardinality;

    /** Takes the bitmaps over. */
    DeletionVector(Map<Integer, RoaringBitmap> buckets) {
        this.buckets = ImmutableSortedMap.copyOf(Maps.filterValues(buckets, bucket -> !bucket.isEmpty()));
        this.cardinality = buckets.values().stream()
                .mapToLong(RoaringBitmap::getLongCardinality)
                .sum();
    }

    public static DeletionVector of(long... rows) {
        Builder builder = new Builder();
        for (long row : rows) {
            builder.add(row);
        }
        return builder.build();
    }

    /** All rows of a file that has so many. */
    public static DeletionVector firstRows(long count) {
        Map<Integer, RoaringBitmap> all = new HashMap<>();
        for (long first = 0; first < count; first += BUCKET_ROWS) {
            all.put(highHalf(first), RoaringBitmap.bitmapOfRange(0, Math.min(BUCKET_ROWS, count - first)));
        }
        return new DeletionVector(all);
    }

    public DeletionVector minus(DeletionVector other) {
        return combine(other, (left, right) -> RoaringBitmap.andNot(left, right));
    }

    public DeletionVector intersection(DeletionVector other) {
        return combine(other, (left, right) -> RoaringBitmap.and(left, right));
    }

    private DeletionVector combine(DeletionVector other, BinaryOperator<RoaringBitmap> ofBuckets) {
        Map<Integer, RoaringBitmap> result = new HashMap<>();
        buckets.forEach((high, bucket) ->
                result.put(high, ofBuckets.apply(bucket, other.buckets.getOrDefault(high, new RoaringBitmap()))));
        return new DeletionVector(result);
    }

    public DeletionVector union(DeletionVector other) {
        Map<Integer, RoaringBitmap> all = new HashMap<>(buckets);
        other.buckets.forEach(
                (high, bucket) -> all.merge(high, bucket, (left, right) -> RoaringBitmap.or(left, right)));
        return new DeletionVector(all);
    }

    /** In ascending order. */
    Map<Integer, RoaringBitmap> copyOfBuckets() {
        return copyOf(buckets);
    }

    private static Map<Integer, RoaringBitmap> copyOf(Map<Integer, RoaringBitmap> buckets) {
        return ImmutableMap.copyOf(Maps.transformValues(buckets, RoaringBitmap::clone));
    }

    public long cardinality() {
        return cardinality;
    }

    public boolean isEmpty() {
        return cardinality == 0;
    }

    public boolean contains(long row) {
        RoaringBitmap bucket = buckets.get(highHalf(row));
        return bucket != null && bucket.contains((int) row);
    }

    /** Whether it has all of so many rows in a row. It may say no for a run that passes a multiple of 2^32. */
    public boolean containsRun(long first, long count) {
        RoaringBitmap bucket = buckets.get(highHalf(first));
        long low = first % BUCKET_ROWS;
        return bucket != null && count > 0 && low + count <= BUCKET_ROWS && bucket.contains(low, low + count);
    }

    public OptionalLong lastRow() {
        Map.Entry<Integer, RoaringBitmap> last = buckets.lastEntry();
        return last == null
                ? OptionalLong.empty()
                : OptionalLong.of(position(last.getKey(), last.getValue().last()));
    }

    /** Visits the positions from first to last, both included, in ascending order. */
    public void forEachBetween(long first, long last, LongConsumer visitor) {
        buckets.subMap(highHalf(first), true, highHalf(last), true).forEach((high, bucket) -> {
            PeekableIntIterator lows = bucket.getIntIterator();
            if (high == highHalf(first)) {
                lows.advanceIfNeeded((int) first);
            }
            while (lows.hasNext() && position(high, lows.peekNext()) <= last) {
                visitor.accept(position(high, lows.next()));
            }
        });
    }

    public long retainedSizeInBytes() {
        return buckets.values().stream()
                .mapToLong(RoaringBitmap::getLongSizeInBytes)
                .sum();
    }

    private static int highHalf(long row) {
        return (int) (row >> Integer.SIZE);
    }

    private static long position(int high, int low) {
        return ((long) high << Integer.SIZE) | Integer.toUnsignedLong(low);
    }

    public static final class Builder {
        private final Map<Integer, RoaringBitmap> buckets = new HashMap<>();

        /** Returns whether the position is new. */
        public boolean add(long row) {
            checkArgument(row >= 0, "The row position %s is negative", row);
            return buckets.computeIfAbsent(highHalf(row), _ -> new RoaringBitmap())
                    .checkedAdd((int) row);
        }

        public boolean contains(long row) {
            RoaringBitmap bucket = buckets.get(highHalf(row));
            return bucket != null && bucket.contains((int) row);
        }

        public long retainedSizeInBytes() {
            return buckets.values().stream()
                    .mapToLong(RoaringBitmap::getLongSizeInBytes)
                    .sum();
        }

        public DeletionVector build() {
            return new DeletionVector(copyOf(buckets));
        }
    }
}
