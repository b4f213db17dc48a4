package dev.sluice.cache.range;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;

/** How long bytes, and all that is made of them, may be kept after their download. Use does not prolong it. */
public record Lifetime(Duration length, InstantSource clock) {
    public long now() {
        return clock.millis();
    }

    public boolean isOver(long downloadedMillis) {
        return remaining(downloadedMillis).isZero();
    }

    /** A cache whose entries end with their lifetime, and which does its upkeep on its callers' threads. */
    public <K, V> Caffeine<K, V> newCache(ToLongFunction<V> downloadedMillis) {
        return Caffeine.newBuilder()
                .executor(Runnable::run)
                .ticker(() -> TimeUnit.MILLISECONDS.toNanos(now()))
                .expireAfter(Expiry.<K, V>writing((_, value) -> remaining(downloadedMillis.applyAsLong(value))));
    }

    private Duration remaining(long downloadedMillis) {
        return Duration.ofMillis(Math.clamp(length.toMillis() - (now() - downloadedMillis), 0, length.toMillis()));
    }
}
