package dev.sluice.plugin.monitor;

import io.airlift.stats.TimeStat;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import jakarta.annotation.Nullable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.weakref.jmx.Managed;
import org.weakref.jmx.Nested;

/** One kind of work in JMX. */
public final class Activity {
    private final LongAdder running = new LongAdder();
    private final LongAdder completed = new LongAdder();
    private final LongAdder failed = new LongAdder();
    private final TimeStat time = new TimeStat(TimeUnit.MILLISECONDS);

    /** One piece of that work. It must be ended once. */
    final class Run {
        private final Span span;
        private final long startNanos = System.nanoTime();

        Run(Span span) {
            this.span = span;
            running.increment();
        }

        Span span() {
            return span;
        }

        void end(@Nullable Throwable failure) {
            running.decrement();
            time.addNanos(System.nanoTime() - startNanos);
            if (failure == null) {
                completed.increment();
            } else {
                failed.increment();
                span.setStatus(StatusCode.ERROR).recordException(failure);
            }
            span.end();
        }
    }

    Run start(Span span) {
        return new Run(span);
    }

    @Managed
    public long getRunning() {
        return running.sum();
    }

    @Managed
    public long getCompleted() {
        return completed.sum();
    }

    @Managed
    public long getFailed() {
        return failed.sum();
    }

    @Managed
    @Nested
    public TimeStat getTime() {
        return time;
    }
}
