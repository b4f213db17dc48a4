package dev.sluice.cache.statistics;

import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;

/** What has happened in a tier. */
public final class TierCounters {
    private final LongAdder hits = new LongAdder();
    private final LongAdder misses = new LongAdder();
    private final LongAdder evictions = new LongAdder();
    private final LongAdder bytesSaved = new LongAdder();
    private final LongAdder droppedFills = new LongAdder();
    private final LongAdder faults = new LongAdder();

    public void hit(long bytes) {
        hits.increment();
        bytesSaved.add(bytes);
    }

    public void miss() {
        misses.increment();
    }

    public void eviction() {
        evictions.increment();
    }

    public void droppedFill() {
        droppedFills.increment();
    }

    public void fault() {
        faults.increment();
    }

    public TierStatistics with(
            long sizeBytes, long maxSizeBytes, long entries, long pendingBytes, Optional<String> problem) {
        return new TierStatistics(
                sizeBytes,
                maxSizeBytes,
                entries,
                hits.sum(),
                misses.sum(),
                evictions.sum(),
                bytesSaved.sum(),
                pendingBytes,
                droppedFills.sum(),
                faults.sum(),
                problem);
    }
}
