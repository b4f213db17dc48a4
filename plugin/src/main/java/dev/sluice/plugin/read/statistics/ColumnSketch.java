package dev.sluice.plugin.read.statistics;

import io.airlift.stats.cardinality.HyperLogLog;
import java.util.OptionalLong;

/**
 * What is known of a column beyond the log.
 *
 * @param distinctValues never changed once it is here
 */
record ColumnSketch(HyperLogLog distinctValues, OptionalLong totalBytes) {
    /** As in the sketches that Trino computes, since only equal sizes merge. */
    private static final int BUCKETS = 4096;

    static ColumnSketch empty() {
        return new ColumnSketch(HyperLogLog.newInstance(BUCKETS), OptionalLong.empty());
    }

    /** Values can be added twice without harm. */
    ColumnSketch withValues(HyperLogLog more) {
        HyperLogLog union = HyperLogLog.newInstance(BUCKETS);
        union.mergeWith(distinctValues);
        union.mergeWith(more);
        return new ColumnSketch(union, totalBytes);
    }

    ColumnSketch withBytes(OptionalLong more) {
        return more.isEmpty()
                ? this
                : new ColumnSketch(distinctValues, OptionalLong.of(totalBytes.orElse(0) + more.getAsLong()));
    }
}
