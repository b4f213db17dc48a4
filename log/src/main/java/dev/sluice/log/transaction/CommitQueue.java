package dev.sluice.log.transaction;

import dev.sluice.log.snapshot.Snapshot;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Where the commits of this process to one table wait their turn, instead of racing each other. One listing of the log
 * serves all that were waiting when it began: each hands the version that it made to the next.
 */
final class CommitQueue {
    /** Bounds how long a drop of the table can go unnoticed. */
    private static final Duration MAX_LISTING_AGE = Duration.ofMillis(500);

    private final ReentrantLock lock = new ReentrantLock(true);
    private Optional<Head> handedOver = Optional.empty();

    /** The newest known version, and when the listing that it goes back to began. */
    record Head(Snapshot snapshot, long listedNanos) {}

    /** Waits for the turn. Gives the commit that was made just before, if that can stand in for a listing. */
    Optional<Head> enter() {
        long joinedNanos = System.nanoTime();
        try {
            lock.lockInterruptibly();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TrinoException(
                    StandardErrorCode.USER_CANCELED, "The statement was cancelled while it waited to commit", e);
        }
        Optional<Head> head = handedOver;
        handedOver = Optional.empty();
        return head.filter(last -> last.listedNanos() - joinedNanos > 0
                && System.nanoTime() - last.listedNanos() < MAX_LISTING_AGE.toNanos());
    }

    void handOver(Head head) {
        handedOver = lock.hasQueuedThreads() ? Optional.of(head) : Optional.empty();
    }

    void leave() {
        lock.unlock();
    }
}
