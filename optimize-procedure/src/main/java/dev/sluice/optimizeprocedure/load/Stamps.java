package dev.sluice.optimizeprocedure.load;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.optimizeprocedure.convert.SourceFolder;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;

/** A store's clock moves in ticks, of a whole second on object stores, and two writes in one tick leave the same stamp. */
final class Stamps {
    private static final Duration KERNEL_TICK = Duration.ofMillis(20);
    private static final Duration WHOLE_TICK = Duration.ofSeconds(1);
    /** Object stores refuse a client whose clock is further off. */
    private static final Duration MAX_SKEW = Duration.ofMinutes(15);

    private Stamps() {}

    /** Waits until the tick of files that were just listed is over, so that any write after their reading leaves a new stamp. */
    static void awaitSettled(Stream<SourceFolder.Entry> files, Instant now) {
        Instant old = now.minus(MAX_SKEW);
        List<Instant> young = files.map(file -> Instant.EPOCH.plus(file.stamp(), ChronoUnit.MICROS))
                .filter(old::isBefore)
                .toList();
        if (!young.isEmpty()) {
            boolean wholeSeconds =
                    young.stream().allMatch(stamp -> stamp.equals(stamp.truncatedTo(ChronoUnit.SECONDS)));
            Uninterruptibles.sleepUninterruptibly(wholeSeconds ? WHOLE_TICK.plus(KERNEL_TICK) : KERNEL_TICK);
        }
    }
}
