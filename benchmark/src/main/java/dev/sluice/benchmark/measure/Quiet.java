package dev.sluice.benchmark.measure;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.function.Supplier;

/** The engines share the cores, so what one does between statements must not run on the other's time. */
final class Quiet {
    private static final Duration WINDOW = Duration.ofMillis(100);
    private static final Duration BUSY = Duration.ofMillis(20);

    /** Sluice lets a first query finish before it loads the rest of the table. */
    private static final Duration BACKGROUND_DELAY = Duration.ofMillis(800);

    private Quiet() {}

    /** Waits briefly, since a JVM's compiler can stay busy for minutes. */
    static void await(Supplier<Duration> processorTime) {
        await(processorTime, Duration.ofMillis(1500));
    }

    /** Waits long enough for the largest table to be loaded. */
    static void awaitBackgroundWork(Supplier<Duration> processorTime) {
        Uninterruptibles.sleepUninterruptibly(BACKGROUND_DELAY);
        await(processorTime, Duration.ofMinutes(3));
    }

    private static void await(Supplier<Duration> processorTime, Duration limit) {
        for (long attempt = 0; attempt < limit.dividedBy(WINDOW); attempt++) {
            Duration before = processorTime.get();
            Uninterruptibles.sleepUninterruptibly(WINDOW);
            if (processorTime.get().minus(before).compareTo(BUSY) <= 0) {
                return;
            }
        }
    }
}
