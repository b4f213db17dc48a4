package dev.sluice.log.checkpoint;

import com.google.common.base.Throwables;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import dev.sluice.log.checksum.Checksums;
import dev.sluice.log.cleanup.LogCleanup;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.replay.LastCheckpoint;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.TableLocation;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.transaction.CommitLoop;
import dev.sluice.log.transaction.CommitNotice;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** What follows a commit, off the client's path: its checksum and, when one is due, a checkpoint. A table may ask for a cleanup of the log too. */
public final class CheckpointScheduler implements CommitLoop.AfterCommit {
    private static final Logger LOG = Logger.get(CheckpointScheduler.class);
    /** Checksums are optional, so a table that commits faster than they are written goes without some. */
    private static final int MAX_WAITING_CHECKSUMS = 100;

    /** Readers want the newest checksum and checkpoint, so one with more than this many waiting behind it is left out. */
    private static final int MAX_BACKLOG = 4;

    private static final long LARGE_COMMIT_FILES = 10_000;

    private final Snapshots snapshots;
    private final Checkpoints checkpoints;
    private final Checksums checksums;
    private final LogCleanup cleanup;
    private final long defaultInterval;
    private final TableQueues checkpointQueues;
    private final TableQueues checksumQueues;
    private final DeferredTasks deferred;
    private final Multiset<Location> dueCheckpoints = ConcurrentHashMultiset.create();
    private final BackgroundFailures failures = new BackgroundFailures();
    private final Tally checkpointTally = new Tally("checkpoint", failures);
    private final Tally checksumTally = new Tally("version checksum", failures);
    private final Tally cleanupTally = new Tally("log cleanup", failures);

    public CheckpointScheduler(
            Snapshots snapshots, Checkpoints checkpoints, LogCleanup cleanup, Executor executor, long defaultInterval) {
        this.snapshots = snapshots;
        this.checkpoints = checkpoints;
        this.checksums = new Checksums(snapshots);
        this.cleanup = cleanup;
        this.defaultInterval = defaultInterval;
        this.checkpointQueues = new TableQueues(executor);
        this.checksumQueues = new TableQueues(executor);
        this.deferred = new DeferredTasks(executor);
    }

    @Override
    public void committed(CommitNotice commit) {
        TableStorage storage = commit.storage();
        // Taken now, while it is the latest and so shares its files with the held snapshot.
        Optional<Snapshot> due = isCheckpointDue(commit.header())
                ? commit.snapshot().or(() -> checkpointTally.attempt(storage, () -> snapshots.latest(storage)))
                : Optional.empty();
        if (checksumQueues.length(storage.root()) < MAX_WAITING_CHECKSUMS) {
            checksumQueues.submit(
                    storage.root(), () -> checksumTally.count(storage, () -> checksum(commit, due) ? 1 : 0));
        }
        due.ifPresent(this::scheduleCheckpoint);
        if (due.isEmpty()
                && commit.growth()
                        .filter(added -> added.count() >= LARGE_COMMIT_FILES)
                        .isPresent()) {
            // Reading such a commit back takes long, so that too is left to the background.
            checkpointQueues.submit(
                    storage.root(),
                    () -> checkpointTally
                            .attempt(storage, () -> snapshots.latest(storage))
                            .ifPresent(this::checkpoint));
        }
    }

    private boolean checksum(CommitNotice commit, Optional<Snapshot> due) {
        boolean overtaken =
                checksumQueues.length(commit.storage().root()) - 1 > MAX_BACKLOG && Checksums.standsAlone(commit);
        return !overtaken && checksums.write(commit, due);
    }

    private void scheduleCheckpoint(Snapshot snapshot) {
        Location table = snapshot.storage().root();
        dueCheckpoints.add(table);
        checkpointQueues.submit(table, () -> {
            if (dueCheckpoints.remove(table, 1) - 1 <= MAX_BACKLOG) {
                checkpoint(snapshot);
            }
        });
    }

    /** Runs further work that follows a commit: after a delay, or sooner if {@link #awaitIdle} is called. */
    public void defer(TableStorage storage, Duration delay, Runnable work) {
        deferred.submit(storage.root(), delay, work);
    }

    private boolean isCheckpointDue(TableHeader header) {
        return header.version() > 0 && header.version() % interval(header) == 0;
    }

    /** Whether a checkpoint was missed, as when it failed or another engine writes none. */
    public boolean isOverdue(TableHeader header, LogTail tail) {
        return tail.needsCheckpoint(interval(header), header.version());
    }

    private long interval(TableHeader header) {
        return header.configuration()
                .number(TableConfiguration.CHECKPOINT_INTERVAL)
                .filter(commits -> commits > 0)
                .orElse(defaultInterval);
    }

    private void checkpoint(Snapshot snapshot) {
        TableConfiguration table = snapshot.header().configuration();
        if (checkpointTally.count(snapshot.storage(), () -> writeIfMissing(snapshot))
                && LogCleanup.followsCheckpoints(table)) {
            cleanupTally.count(snapshot.storage(), () -> cleanup.run(snapshot, table.deletedFileRetention()));
        }
    }

    private long writeIfMissing(Snapshot snapshot) {
        TableStorage storage = snapshot.storage();
        // Even starting to write would bring back the folder of a table that another engine dropped.
        if (!snapshot.isStillInLog()) {
            return 0;
        }
        if (!LogListing.list(storage, snapshot.version(), snapshot.version())
                        .checkpoints()
                        .isEmpty()
                && LastCheckpoint.read(storage).orElse(-1) >= snapshot.version()) {
            return 0;
        }
        checkpoints.write(snapshot);
        return 1;
    }

    /** Writes a version's checkpoint unless it has one, and returns how many it wrote. A failure is the caller's. */
    public long checkpointNow(Snapshot snapshot) {
        return inTurn(snapshot.storage(), checkpointTally, () -> writeIfMissing(snapshot));
    }

    /** Cleans up the log, and returns how many files it deleted. A failure is the caller's. */
    public long cleanUpNow(Snapshot snapshot, Duration vacuumRetention) {
        return inTurn(snapshot.storage(), cleanupTally, () -> cleanup.run(snapshot, vacuumRetention));
    }

    /** Waits its turn behind the table's background work, which writes and deletes the same files. */
    private long inTurn(TableStorage storage, Tally tally, LongSupplier work) {
        FutureTask<Long> task = new FutureTask<>(() -> tally.run(storage, work));
        checkpointQueues.submit(storage.root(), task);
        try {
            return task.get();
        } catch (InterruptedException e) {
            task.cancel(false);
            Thread.currentThread().interrupt();
            throw new TrinoException(StandardErrorCode.USER_CANCELED, "The statement was cancelled", e);
        } catch (ExecutionException e) {
            Throwables.throwIfUnchecked(e.getCause());
            throw new IllegalStateException(e);
        }
    }

    public BackgroundFailures failures() {
        return failures;
    }

    /** Waits for all that follows a table's commits, so that nothing lands in a folder that is being deleted. */
    public void awaitIdle(TableStorage storage) {
        TableLocation folder = TableLocation.of(storage);
        idle(root -> folder.equals(TableLocation.of(storage, root))).join();
    }

    /** Gives the pending work some time to end, before a shutdown. */
    public void awaitIdle(Duration timeout) {
        idle(_ -> true)
                .completeOnTimeout(null, timeout.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private CompletableFuture<Void> idle(Predicate<Location> tables) {
        return CompletableFuture.allOf(
                checksumQueues.idle(tables), checkpointQueues.idle(tables), deferred.hasten(tables));
    }

    public Tally checkpoints() {
        return checkpointTally;
    }

    public Tally checksums() {
        return checksumTally;
    }

    public Tally cleanups() {
        return cleanupTally;
    }

    /** How many files one kind of work wrote or deleted, and how often it failed. */
    public static final class Tally {
        private final String work;
        private final AtomicLong files = new AtomicLong();
        private final AtomicLong failures = new AtomicLong();

        private final BackgroundFailures lastFailures;

        private Tally(String work, BackgroundFailures lastFailures) {
            this.work = work;
            this.lastFailures = lastFailures;
        }

        private long run(TableStorage storage, LongSupplier task) {
            long touched = task.getAsLong();
            files.addAndGet(touched);
            lastFailures.clear(storage, work);
            return touched;
        }

        /** Returns whether the task touched any file. */
        private boolean count(TableStorage storage, LongSupplier task) {
            return attempt(storage, () -> run(storage, task)).orElse(0L) > 0;
        }

        private <T> Optional<T> attempt(TableStorage storage, Supplier<T> task) {
            try {
                return Optional.of(task.get());
            } catch (RuntimeException e) {
                lastFailures.record(storage, work, e);
                failures.incrementAndGet();
                LOG.error(e, "A %s of %s failed. The table is intact", work, storage.root());
                return Optional.empty();
            }
        }

        public long files() {
            return files.get();
        }

        public long failures() {
            return failures.get();
        }
    }
}
