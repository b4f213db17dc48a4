package dev.sluice.optimizeprocedure.handshake;

import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.job.Job;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.time.Duration;
import java.util.function.LongConsumer;

/**
 * Keeps a running job's note valid, so that the note of a killed job stops binding others by itself. The holder gives
 * up at half of the time for which others obey it: the rest covers late requests and clocks that differ.
 */
final class Lease {
    private static final Duration LIFE = Duration.ofMinutes(30);
    private static final Duration RENEWAL = Duration.ofMinutes(1);

    private final TableFolder table;
    private final Job job;
    private final LongConsumer writer;
    private volatile long writtenAt;
    private boolean ended;

    /** @param writer writes the note with a time of expiry */
    Lease(TableFolder table, Job job, LongConsumer writer) {
        this.table = table;
        this.writtenAt = table.now();
        this.job = job;
        this.writer = writer;
    }

    void start() {
        writer.accept(writtenAt + LIFE.toMillis());
        job.addHeartbeat(() -> {
            if (isDue()) {
                renew();
            }
        });
    }

    private boolean isDue() {
        return table.now() - writtenAt > RENEWAL.toMillis();
    }

    private synchronized void renew() {
        if (ended || !isDue()) {
            return;
        }
        long now = table.now();
        checkHeld();
        writer.accept(now + LIFE.toMillis());
        checkHeld();
        writtenAt = now;
    }

    private void checkHeld() {
        if (table.now() - writtenAt > LIFE.toMillis() / 2) {
            throw new TrinoException(
                    StandardErrorCode.TRANSACTION_CONFLICT,
                    "The %s stalled for over %s minutes, so it is no longer safe to go on. Run it again"
                            .formatted(job.description(), LIFE.toMinutes() / 2));
        }
    }

    synchronized void end() {
        ended = true;
    }
}
