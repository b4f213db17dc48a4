package dev.sluice.cache.memory;

import static java.lang.Math.toIntExact;

import com.github.benmanes.caffeine.cache.Cache;
import dev.sluice.cache.range.FileKey;
import dev.sluice.cache.range.Lifetime;
import dev.sluice.cache.statistics.TierCounters;
import dev.sluice.cache.statistics.TierStatistics;
import jakarta.annotation.Nullable;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.SequencedSet;

/** Immutable objects made from files, under a cap on their size. */
public final class MemoryTier {
    /** The key, the entry and the cache's own node. */
    private static final int ENTRY_OVERHEAD = 256;

    /** The needs take at most 0.2% of the heap, at about 100 bytes each. */
    private static final long MAX_NEEDS = Runtime.getRuntime().maxMemory() / 500 / 100;

    private final Cache<EntryKey, Entry> entries;
    /** Only hashes, since a collision merely keeps something early. The oldest go first, so that a new need always gets in. */
    private final SequencedSet<Long> needs = new LinkedHashSet<>();

    private final com.github.benmanes.caffeine.cache.Policy.Eviction<EntryKey, Entry> eviction;
    private final TierCounters counters = new TierCounters();
    private volatile long maxBytes;

    private record EntryKey(FileKey file, Object part) {}

    /** @param downloadedMillis when the oldest byte that it may be made of left the store */
    public record Entry(Object value, long bytes, long downloadedMillis) {}

    public MemoryTier(long maxBytes, Lifetime lifetime) {
        this.maxBytes = maxBytes;
        this.entries = lifetime.<EntryKey, Entry>newCache(Entry::downloadedMillis)
                .maximumWeight(maxBytes)
                .weigher((EntryKey _, Entry entry) -> toIntExact(entry.bytes() + ENTRY_OVERHEAD))
                .evictionListener((_, _, _) -> counters.eviction())
                .build();
        this.eviction = entries.policy().eviction().orElseThrow();
    }

    public boolean isEnabled() {
        return maxBytes > 0;
    }

    /** @param isUse whether the look-up counts towards keeping the entry */
    public @Nullable Entry find(FileKey file, Object part, boolean isUse) {
        EntryKey key = new EntryKey(file, part);
        Entry entry = isUse ? entries.getIfPresent(key) : entries.policy().getIfPresentQuietly(key);
        if (entry == null) {
            counters.miss();
        } else {
            counters.hit(entry.bytes());
        }
        return entry;
    }

    public boolean contains(FileKey file, Object part) {
        return entries.policy().getIfPresentQuietly(new EntryKey(file, part)) != null;
    }

    /** Returns whether the need was known. */
    public boolean noteNeed(FileKey file, Object part) {
        long hash = file.low() + part.hashCode();
        synchronized (needs) {
            boolean known = needs.remove(hash);
            needs.add(hash);
            if (needs.size() > MAX_NEEDS) {
                needs.removeFirst();
            }
            return known;
        }
    }

    public void put(FileKey file, Object part, Entry entry) {
        if (entry.bytes() + ENTRY_OVERHEAD <= Math.min(maxBytes, Integer.MAX_VALUE)) {
            entries.put(new EntryKey(file, part), entry);
        }
    }

    public void dropAll(FileKey file) {
        entries.asMap().keySet().removeIf(key -> key.file().equals(file));
    }

    public void clear() {
        entries.invalidateAll();
        synchronized (needs) {
            needs.clear();
        }
    }

    /** Lets go of what has expired, which otherwise waits for the next use of the tier. */
    public void sweep() {
        entries.cleanUp();
    }

    void resize(long bytes) {
        maxBytes = bytes;
        eviction.setMaximum(bytes);
    }

    public TierStatistics statistics() {
        entries.cleanUp();
        return counters.with(
                eviction.weightedSize().orElseThrow(), maxBytes, entries.estimatedSize(), 0, Optional.empty());
    }
}
