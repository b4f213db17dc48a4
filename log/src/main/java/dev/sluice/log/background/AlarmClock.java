package dev.sluice.log.background;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A clock that can also call back. */
public interface AlarmClock extends InstantSource {
    AlarmClock SYSTEM = new AlarmClock() {
        @Override
        public Instant instant() {
            return Instant.now();
        }

        @Override
        public void after(Duration delay, Runnable alarm) {
            CompletableFuture.delayedExecutor(delay.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(alarm);
        }
    };

    /** @param alarm returns at once */
    void after(Duration delay, Runnable alarm);
}
