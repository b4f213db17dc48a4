package dev.sluice.plugin.unity.api;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** A secret that expires, and is fetched again once half of its life has passed. */
public final class Renewed<T> {
    /** Also keeps a server whose clock is far behind from being asked at every use. */
    private static final Duration MIN_AGE = Duration.ofSeconds(1);

    private final Supplier<Expiring<T>> source;
    private final Duration maxAge;
    private final InstantSource clock;
    private final ReentrantLock fetching = new ReentrantLock();
    private final AtomicReference<Held<T>> held = new AtomicReference<>();

    /** @param expiry empty if the server names none */
    public record Expiring<T>(T value, Optional<Instant> expiry) {
        @Override
        public String toString() {
            return "a secret until " + expiry;
        }
    }

    private record Held<T>(Expiring<T> secret, Instant fetched, Instant renewal) {
        boolean isDue(Instant time, Instant notBefore) {
            return fetched.isBefore(notBefore) || !time.isBefore(renewal);
        }

        boolean worksAt(Instant time) {
            return secret.expiry().filter(time::isBefore).isPresent();
        }
    }

    /** @param maxAge after this it is fetched again, however long it would last */
    public Renewed(Supplier<Expiring<T>> source, Duration maxAge, InstantSource clock) {
        this.source = source;
        this.maxAge = maxAge;
        this.clock = clock;
    }

    @CanIgnoreReturnValue
    public T get() {
        return get(Instant.MIN);
    }

    /** @param notBefore one that was fetched earlier is fetched again, so that the server can refuse. Not in the future */
    @CanIgnoreReturnValue
    public T get(Instant notBefore) {
        Held<T> known = held.get();
        Instant now = clock.instant();
        if (known != null && !known.isDue(now, notBefore)) {
            return known.secret().value();
        }
        if (known == null || !known.worksAt(now) || known.fetched().isBefore(notBefore)) {
            fetching.lock();
        } else if (!fetching.tryLock()) {
            return known.secret().value();
        }
        try {
            return renew(notBefore);
        } finally {
            fetching.unlock();
        }
    }

    private T renew(Instant notBefore) {
        Held<T> known = held.get();
        if (known != null && !known.isDue(clock.instant(), notBefore)) {
            return known.secret().value();
        }
        try {
            return hold(source.get());
        } catch (UnityException e) {
            // A refusal ends the use at once. An outage need not, while the secret still works.
            if (known != null && e.mayPass() && known.worksAt(clock.instant())) {
                return hold(known.secret());
            }
            held.set(null);
            throw e;
        }
    }

    private T hold(Expiring<T> secret) {
        Instant now = clock.instant();
        Duration halfLife = secret.expiry()
                .map(end -> Duration.between(now, end).dividedBy(2))
                .orElse(maxAge);
        held.set(new Held<>(
                secret, now, now.plusMillis(Math.clamp(halfLife.toMillis(), MIN_AGE.toMillis(), maxAge.toMillis()))));
        return secret.value();
    }

    /** Drops a value that a server has turned down, unless it was replaced meanwhile. */
    void reject(T value) {
        held.updateAndGet(known -> known != null && known.secret().value().equals(value) ? null : known);
    }
}
