package dev.sluice.cache.read;

import dev.sluice.cache.disk.DiskTier;
import dev.sluice.cache.memory.HeapShare;
import dev.sluice.cache.memory.MemoryTier;
import dev.sluice.cache.range.ExtentIndex;
import dev.sluice.cache.statistics.TierStatistics;
import io.airlift.concurrent.BoundedExecutor;
import io.airlift.concurrent.Threads;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** One catalog's cache on one node. */
public final class NodeCache implements AutoCloseable {

    private static final long MIN_SWEEP_MILLIS = 500;
    private static final long MAX_SWEEP_MILLIS = 30_000;

    private final CacheSettings settings;
    private final ExtentIndex index = new ExtentIndex();
    private final DiskTier disk;
    private final MemoryTier memory;
    private final ExecutorService threads =
            Executors.newCachedThreadPool(Threads.daemonThreadsNamed("sluice-cache-download-%s"));
    private final Executor downloads = new BoundedExecutor(threads, Download.MOST_AT_ONCE);

    /** @throws dev.sluice.cache.disk.DirectoryInUseException if another catalog or server holds one of the directories */
    public NodeCache(CacheSettings settings) {
        this.settings = settings;
        this.disk = new DiskTier(settings.disk(), index, settings.lifetime());
        this.memory = new MemoryTier(settings.memoryBytes().orElse(0), settings.lifetime());
        if (settings.memoryBytes().isEmpty()) {
            HeapShare.OF_THIS_SERVER.join(memory);
        }
    }

    /** How often its owner is to call {@link #sweep}. */
    public Duration sweepInterval() {
        return Duration.ofMillis(
                Math.clamp(settings.lifetime().length().toMillis() / 10, MIN_SWEEP_MILLIS, MAX_SWEEP_MILLIS));
    }

    /** Finishes the writes that are queued, and removes what has expired. */
    public void sweep() {
        memory.sweep();
        disk.sweep();
    }

    /** Removes everything from both tiers. */
    public void clear() {
        index.clear();
        memory.clear();
        sweep();
    }

    public TierStatistics memoryStatistics() {
        return memory.statistics();
    }

    public TierStatistics diskStatistics() {
        return disk.statistics();
    }

    ExtentIndex index() {
        return index;
    }

    DiskTier disk() {
        return disk;
    }

    MemoryTier memory() {
        return memory;
    }

    CacheSettings settings() {
        return settings;
    }

    void inBackground(Download download) {
        if (threads.isShutdown()) {
            download.run();
        } else {
            downloads.execute(download::run);
        }
    }

    @Override
    public void close() {
        threads.shutdown();
        disk.close();
        HeapShare.OF_THIS_SERVER.leave(memory);
        memory.clear();
    }
}
