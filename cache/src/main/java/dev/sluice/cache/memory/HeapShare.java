package dev.sluice.cache.memory;

import java.util.HashSet;
import java.util.Set;

/**
 * The part of the heap that memory tiers without a size of their own divide among them. It comes out of the headroom
 * beside Trino's memory pool, which does not grow with the number of catalogs.
 */
public final class HeapShare {
    public static final HeapShare OF_THIS_SERVER =
            new HeapShare(Runtime.getRuntime().maxMemory() / 100 * 15);

    private final long bytes;
    private final Set<MemoryTier> tiers = new HashSet<>();

    HeapShare(long bytes) {
        this.bytes = bytes;
    }

    public synchronized void join(MemoryTier tier) {
        tiers.add(tier);
        divide();
    }

    public synchronized void leave(MemoryTier tier) {
        tiers.remove(tier);
        divide();
    }

    private void divide() {
        tiers.forEach(tier -> tier.resize(bytes / tiers.size()));
    }
}
