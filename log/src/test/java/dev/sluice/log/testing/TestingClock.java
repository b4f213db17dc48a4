package dev.sluice.log.testing;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicReference;

/** A clock that moves only when it is told to. */
public final class TestingClock extends Clock {
    private final AtomicReference<Instant> now;
    private final ZoneId zone;

    public TestingClock() {
        this(new AtomicReference<>(Instant.parse("2024-01-01T12:00:00Z")), ZoneOffset.UTC);
    }

    private TestingClock(AtomicReference<Instant> now, ZoneId zone) {
        this.now = now;
        this.zone = zone;
    }

    public void advance(Duration span) {
        now.updateAndGet(time -> time.plus(span));
    }

    public void set(Instant time) {
        now.set(time);
    }

    @Override
    public Instant instant() {
        return now.get();
    }

    @Override
    public ZoneId getZone() {
        return zone;
    }

    @Override
    public Clock withZone(ZoneId other) {
        return new TestingClock(now, other);
    }
}
