package dev.sluice.log.background;

import dev.sluice.log.testing.TestingClock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Queue;
import java.util.concurrent.PriorityBlockingQueue;

/** Moves only when it is told to, and then rings the alarms that are due. */
public final class ManualClock implements AlarmClock {
    private final TestingClock clock = new TestingClock();
    private final Queue<Alarm> alarms = new PriorityBlockingQueue<>(1, Comparator.comparing(Alarm::time));

    private record Alarm(Instant time, Runnable ring) {}

    @Override
    public Instant instant() {
        return clock.instant();
    }

    @Override
    public void after(Duration delay, Runnable alarm) {
        alarms.add(new Alarm(instant().plus(delay), alarm));
    }

    public void advance(Duration span) {
        clock.advance(span);
        while (!alarms.isEmpty() && !alarms.element().time().isAfter(instant())) {
            alarms.remove().ring().run();
        }
    }
}
