package dev.sluice.benchmark.measure;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

/** The most heap that a statement holds, sampled with full collections. They pause it, so such a run is not timed. */
public final class PeakHeap {
    private static final Duration INTERVAL = Duration.ofMillis(400);

    private PeakHeap() {}

    /** The largest sample during and just after the statement, less the heap before it. */
    public static long addedBy(Engine engine, Client client, String sql) throws IOException, SQLException {
        long before = engine.liveHeap();
        CountDownLatch finished = new CountDownLatch(1);
        CompletableFuture<Long> peak = CompletableFuture.supplyAsync(() -> sample(engine, finished));
        try {
            client.time(sql);
        } finally {
            finished.countDown();
        }
        return Math.max(0, Math.max(peak.join(), engine.liveHeap()) - before);
    }

    private static long sample(Engine engine, CountDownLatch finished) {
        long peak = 0;
        try {
            do {
                peak = Math.max(peak, engine.liveHeap());
            } while (!Uninterruptibles.awaitUninterruptibly(finished, INTERVAL));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return peak;
    }
}
