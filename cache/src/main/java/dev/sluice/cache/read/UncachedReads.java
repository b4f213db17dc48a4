package dev.sluice.cache.read;

import dev.sluice.cache.range.ByteRange;
import dev.sluice.cache.range.Extent;
import dev.sluice.cache.range.FileKey;
import io.airlift.concurrent.BoundedExecutor;
import io.airlift.concurrent.Threads;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Downloads a file's ranges side by side, for a reader without a cache. */
final class UncachedReads {
    private static final int IDLE_SECONDS = 5;
    /** No catalog owns these threads, so they end by themselves. A reader never waits for one: it then downloads itself. */
    private static final Executor THREADS = new BoundedExecutor(
            new ThreadPoolExecutor(
                    0,
                    Integer.MAX_VALUE,
                    IDLE_SECONDS,
                    TimeUnit.SECONDS,
                    new SynchronousQueue<>(),
                    Threads.daemonThreadsNamed("sluice-download-%s")),
            Download.MOST_AT_ONCE);

    private UncachedReads() {}

    static List<PendingRead> start(CachedFile file, FileKey key, List<ByteRange> ranges, long mergeDistance) {
        List<Download> downloads = new ArrayList<>();
        Map<ByteRange, PendingRead> reads = new HashMap<>();
        for (ByteRange range : ranges.stream()
                .distinct()
                .sorted(Comparator.comparingLong(ByteRange::offset))
                .toList()) {
            if (downloads.isEmpty() || !downloads.getLast().shouldTake(range, mergeDistance)) {
                downloads.add(new Download(file));
            }
            Download download = downloads.getLast();
            download.add(new Extent(key, range, 0, download));
            reads.put(range, new DownloadedRead(() -> download.await(range), List.of(download)));
        }
        downloads.forEach(download -> THREADS.execute(download::run));
        return ranges.stream().map(reads::get).toList();
    }
}
