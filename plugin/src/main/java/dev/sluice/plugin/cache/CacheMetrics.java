package dev.sluice.plugin.cache;

import com.google.inject.Inject;
import dev.sluice.cache.read.NodeCache;
import dev.sluice.cache.statistics.TierStatistics;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.weakref.jmx.Managed;
import org.weakref.jmx.Nested;

/** The cache's figures over JMX. They are zero while it is off. */
public final class CacheMetrics {
    private final Optional<NodeCache> node;
    private final Tier memory;
    private final Tier disk;

    @Inject
    CacheMetrics(CatalogCache cache) {
        this.node = cache.node();
        this.memory = new Tier(() -> node.map(NodeCache::memoryStatistics));
        this.disk = new Tier(() -> node.map(NodeCache::diskStatistics));
    }

    @Managed
    @Nested
    public Tier getMemory() {
        return memory;
    }

    @Managed
    @Nested
    public Tier getDisk() {
        return disk;
    }

    @Managed(description = "Removes everything from this node's memory and disk tiers")
    public void clear() {
        node.ifPresent(NodeCache::clear);
    }

    public static final class Tier {
        private final Supplier<Optional<TierStatistics>> statistics;

        private Tier(Supplier<Optional<TierStatistics>> statistics) {
            this.statistics = statistics;
        }

        @Managed
        public long getSizeBytes() {
            return read(TierStatistics::sizeBytes);
        }

        @Managed
        public long getMaxSizeBytes() {
            return read(TierStatistics::maxSizeBytes);
        }

        @Managed
        public long getEntries() {
            return read(TierStatistics::entries);
        }

        @Managed
        public long getHits() {
            return read(TierStatistics::hits);
        }

        @Managed
        public long getMisses() {
            return read(TierStatistics::misses);
        }

        @Managed
        public long getEvictions() {
            return read(TierStatistics::evictions);
        }

        @Managed
        public long getBytesSaved() {
            return read(TierStatistics::bytesSaved);
        }

        @Managed
        public long getPendingBytes() {
            return read(TierStatistics::pendingBytes);
        }

        @Managed
        public long getDroppedFills() {
            return read(TierStatistics::droppedFills);
        }

        @Managed
        public long getFaults() {
            return read(TierStatistics::faults);
        }

        private long read(Function<TierStatistics, Long> figure) {
            return statistics.get().map(figure).orElse(0L);
        }
    }
}
