package dev.sluice.log.transaction;

import com.google.common.collect.Range;
import dev.sluice.log.snapshot.Snapshot;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Where the commits of this process to one table wait their turn, instead of racing each other. One listing of the log
 * serves all that were waiting when it began: each hands the version that it made to the next.
 */
final class CommitQueue {
    /** Bounds how long a drop of the table can go unnoticed. */
    private static final Duration MAX_LISTING_AGE = Duration.ofMillis(500);

    private final ReentrantLock lock = new ReentrantLock(true);
    private final AtomicLong joined = new AtomicLong();
    private Optional<Head> handedOver = Optional.empty();

    /** The newest known version, and the start of the listing that it goes back to. */
    record Head(Snapshot snapshot, Listing listing) {}

    /** @param serves how many commits had joined the queue when it began */
    record Listing(Instant began, long serves) {
        boolean isRecent(InstantSource clock) {
            return Range.closedOpen(Duration.ZERO, MAX_LISTING_AGE).contains(Duration.between(began, clock.instant()));
        }
    }

    Listing beginListing(InstantSource clock) {
        return new Listing(clock.instant(), joined.get());
    }

    /** Waits for the turn. Gives the commit that was made just before, if that can stand in for a listing. */
    Optional<Head> enter(InstantSource clock) {
        long place = joined.incrementAndGet();
        try {
            lock.lockInterruptibly();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TrinoException(
                    StandardErrorCode.USER_CANCELED, "The statement was cancelled while it waited to commit", e);
        }
        Optional<Head> head = handedOver;
        handedOver = Optional.empty();
        return head.filter(
                last -> place <= last.listing().serves() && last.listing().isRecent(clock));
    }

    void handOver(Head head) {
        handedOver = lock.hasQueuedThreads() ? Optional.of(head) : Optional.empty();
    }

    void leave() {
        lock.unlock();
    }
}
