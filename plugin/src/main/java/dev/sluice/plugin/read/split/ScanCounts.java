package dev.sluice.plugin.read.split;

import com.google.common.base.CaseFormat;
import com.google.common.util.concurrent.AtomicLongMap;
import dev.sluice.log.pruning.Selection;
import io.trino.plugin.base.metrics.LongCount;
import io.trino.spi.metrics.Metric;
import io.trino.spi.metrics.Metrics;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;

/** What became of a snapshot's files in one scan, for {@code EXPLAIN ANALYZE VERBOSE}. Thread-safe. */
public final class ScanCounts {
    public enum Count {
        FILES_IN_SNAPSHOT,
        FILES_PRUNED_UNREAD,
        FILES_PRUNED_BY_GENERATED_COLUMN,
        FILES_PRUNED_BY_PARTITION,
        FILES_PRUNED_BY_STATISTICS,
        FILES_PRUNED_BY_DYNAMIC_FILTER,
        FILES_PRUNED_BY_BLOOM_INDEX,
        FILES_PRUNED_BY_SORTED_INDEX,
        FILES_PRUNED_BY_LIMIT,
        FILES_PRUNED_BY_TOP_N,
        FILES_ANSWERED_FROM_LOG,
        FILES_SELECTED,
        FILES_IN_COMBINED_SPLITS
    }

    private final AtomicLongMap<Count> counts = AtomicLongMap.create();

    public void add(Count count, long files) {
        counts.addAndGet(count, files);
    }

    /** @param files that were ruled out in a checkpoint or on the coordinator's disk, by whichever condition */
    public void addUnread(long files) {
        add(Count.FILES_IN_SNAPSHOT, files);
        add(Count.FILES_PRUNED_UNREAD, files);
    }

    public void addPruned(Selection selection) {
        add(Count.FILES_PRUNED_BY_PARTITION, selection.prunedByPartition());
        add(Count.FILES_PRUNED_BY_STATISTICS, selection.prunedByStatistics());
    }

    /** Counts what a step took away, and returns what it left. */
    public BitSet left(Count step, BitSet before, BitSet after) {
        add(step, before.cardinality() - after.cardinality());
        return after;
    }

    public Metrics toMetrics() {
        Map<String, Metric<?>> metrics = new LinkedHashMap<>();
        for (Count count : Count.values()) {
            metrics.put(
                    CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, count.name()),
                    new LongCount(counts.get(count)));
        }
        return new Metrics(metrics);
    }
}
