package dev.sluice.cache.disk;

import dev.sluice.cache.statistics.TierCounters;
import io.airlift.log.Logger;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Keeps work away from a directory that fails, tries it again later, and warns without flooding the log. */
final class DirectoryHealth {
    private static final Logger LOG = Logger.get(DirectoryHealth.class);
    private static final long PAUSE_MILLIS = TimeUnit.SECONDS.toMillis(30);
    private static final long WARNING_INTERVAL_MILLIS = TimeUnit.HOURS.toMillis(1);
    private static final int TIMEOUTS_IN_A_ROW = 3;

    private final Path directory;
    private final InstantSource clock;
    private final TierCounters counters;
    private final AtomicInteger timeouts = new AtomicInteger();
    private volatile long readsResume;
    private volatile long writesResume;
    private long nextWarning;
    private long problemEnds;
    private String problem = "";

    DirectoryHealth(Path directory, InstantSource clock, TierCounters counters) {
        this.directory = directory;
        this.clock = clock;
        this.counters = counters;
    }

    boolean mayRead() {
        return clock.millis() >= readsResume;
    }

    boolean mayWrite() {
        return clock.millis() >= writesResume;
    }

    void readSucceeded() {
        timeouts.set(0);
    }

    void readFailed(Throwable cause) {
        report("lost an entry (%s)".formatted(cause));
    }

    /** A single one may be a pause of this process. */
    void readTimedOut(long timeoutMillis) {
        if (timeouts.incrementAndGet() >= TIMEOUTS_IN_A_ROW) {
            readsResume = clock.millis() + PAUSE_MILLIS;
            writesResume = readsResume;
            report("is too slow (reads take over %s ms)".formatted(timeoutMillis));
        }
    }

    void writeFailed(Throwable cause) {
        writesResume = clock.millis() + PAUSE_MILLIS;
        report("cannot be written (%s)".formatted(cause));
    }

    synchronized Optional<String> problem() {
        return clock.millis() < problemEnds ? Optional.of(problem) : Optional.empty();
    }

    private synchronized void report(String fault) {
        counters.fault();
        problem = "The cache directory %s %s".formatted(directory, fault);
        problemEnds = clock.millis() + WARNING_INTERVAL_MILLIS;
        if (clock.millis() >= nextWarning) {
            nextWarning = problemEnds;
            LOG.warn(
                    "%s. Queries read from storage instead. Further faults of the next hour show only in system.cache_stats.",
                    problem);
        }
    }
}
