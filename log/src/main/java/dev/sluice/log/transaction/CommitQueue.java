package dev.sluice.log.transaction;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.common.collect.EvictingQueue;
import com.google.common.collect.Range;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.Lineage;
import dev.sluice.log.snapshot.Snapshot;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Where the commits of this process to one table wait their turn, instead of racing each other. One listing of the log
 * serves all that were waiting when it began: each hands the version that it made to the next.
 */
final class CommitQueue {
    /** Bounds how long a drop of the table can go unnoticed. */
    private static final Duration MAX_LISTING_AGE = Duration.ofMillis(500);

    private static final int MAX_RECENT_COMMITS = 64;

    private final ReentrantLock lock = new ReentrantLock(true);
    private final AtomicLong joined = new AtomicLong();
    /** Of a few commits that were just made here, those that are still at hand. Guarded by the lock. */
    private final Queue<OwnCommit> recent = EvictingQueue.create(MAX_RECENT_COMMITS);

    private Optional<Head> handedOver = Optional.empty();

    private record OwnCommit(Lineage lineage, LogFile file) {}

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

    void remember(Snapshot made) {
        recent.add(new OwnCommit(made.lineage(), made.lastFile()));
    }

    /** Commits on the way to a version that need not be fetched, by their versions. */
    Map<Long, LogFile> commitsAtHand(Snapshot latest) {
        return recent.stream()
                .filter(commit -> commit.lineage().equals(latest.lineage()))
                .map(OwnCommit::file)
                .collect(toImmutableMap(LogFile::version, file -> file, (_, later) -> later));
    }

    void leave() {
        lock.unlock();
    }
}
