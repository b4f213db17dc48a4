package dev.sluice.log.checkpoint;

import com.google.common.base.Throwables;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.sluice.log.background.BackgroundFailures;
import dev.sluice.log.background.BackgroundWork;
import dev.sluice.log.background.WorkQueue;
import dev.sluice.log.checksum.Checksums;
import dev.sluice.log.cleanup.LogCleanup;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.replay.LastCheckpoint;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.transaction.CommitHook;
import dev.sluice.log.transaction.CommitNotice;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** What follows a commit, off the client's path: its checksum and, when one is due, a checkpoint. A table may ask for a cleanup of the log too. */
public final class CheckpointScheduler implements CommitHook {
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

    private final WorkQueue<Runnable> checkpointQueue;
    private final WorkQueue<DueChecksum> checksumQueue;
    private final Multiset<Location> dueCheckpoints = ConcurrentHashMultiset.create();
    private final Tally checkpointTally;
    private final Tally checksumTally;
    private final Tally cleanupTally;

    /** @param loaded a snapshot whose files are read anyway */
    private record DueChecksum(CommitNotice commit, Optional<Snapshot> loaded) {}

    public CheckpointScheduler(
            Snapshots snapshots,
            Checkpoints checkpoints,
            LogCleanup cleanup,
            BackgroundWork background,
            long defaultInterval) {
        this.snapshots = snapshots;
        this.checkpoints = checkpoints;
        this.checksums = new Checksums(snapshots);
        this.cleanup = cleanup;
        this.defaultInterval = defaultInterval;

        this.checkpointTally = new Tally("checkpoint", background.failures());
        this.checksumTally = new Tally("version checksum", background.failures());
        this.cleanupTally = new Tally("log cleanup", background.failures());
        this.checkpointQueue = background.upkeepQueue(Duration.ZERO, CheckpointScheduler::runEach);
        this.checksumQueue = background.upkeepQueue(Duration.ZERO, this::writeChecksums);
    }

    @Override
    public void committed(CommitNotice commit) {
        TableStorage storage = commit.storage();
        // Taken now, while it is the latest and so shares its files with the held snapshot.
        Optional<Snapshot> due = isCheckpointDue(commit.header())
                ? commit.snapshot().or(() -> checkpointTally.attempt(storage, () -> snapshots.latest(commit.table())))
                : Optional.empty();
        if (checksumQueue.backlog(storage.root()) < MAX_WAITING_CHECKSUMS) {
            checksumQueue.add(storage.root(), new DueChecksum(commit, due));
        }
        due.ifPresent(this::scheduleCheckpoint);
        if (due.isEmpty()
                && commit.growth()
                        .filter(added -> added.count() >= LARGE_COMMIT_FILES)
                        .isPresent()) {
            // Reading such a commit back takes long, so that too is left to the background.
            checkpointQueue.add(
                    storage.root(),
                    () -> checkpointTally
                            .attempt(storage, () -> snapshots.latest(commit.table()))
                            .ifPresent(this::checkpoint));
        }
    }

    /** Not even an error may cost the later tasks their turn: statements wait for them, and due checkpoints are counted. */
    private static void runEach(List<Runnable> tasks) {
        for (Runnable task : tasks) {
            try {
                task.run();
            } catch (RuntimeException | Error e) {
                LOG.error(e, "A checkpoint or a cleanup of a log has failed");
            }
        }
    }

    private void writeChecksums(List<DueChecksum> run) {
        for (int index = 0; index < run.size(); index++) {
            DueChecksum due = run.get(index);
            TableStorage storage = due.commit().storage();
            int behind = run.size() - 1 - index + checksumQueue.backlog(storage.root());
            if (behind <= MAX_BACKLOG || !Checksums.standsAlone(due.commit())) {
                checksumTally.count(storage, () -> checksums.write(due.commit(), due.loaded()) ? 1 : 0);
            }
        }
    }

    private void scheduleCheckpoint(Snapshot snapshot) {
        Location table = snapshot.storage().root();
        dueCheckpoints.add(table);
        checkpointQueue.add(table, () -> {
            if (dueCheckpoints.remove(table, 1) - 1 <= MAX_BACKLOG) {
                checkpoint(snapshot);
            }
        });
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
        // Even starting to write would bring back the folder of a table that another engine dropped.
        if (!snapshot.isStillInLog()) {
            return 0;
        }
        if (!snapshot.table()
                        .log()
                        .list(snapshot.version(), snapshot.version())
                        .checkpoints()
                        .isEmpty()
                && LastCheckpoint.read(snapshot.table()).orElse(-1) >= snapshot.version()) {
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

    /** Likewise, for {@link LogCleanup#truncateProtected}. */
    @CanIgnoreReturnValue
    public long truncateNow(Snapshot snapshot, Duration age) {
        return inTurn(snapshot.storage(), cleanupTally, () -> cleanup.truncateProtected(snapshot, age));
    }

    /** Waits its turn behind the table's background work, which writes and deletes the same files. */
    private long inTurn(TableStorage storage, Tally tally, LongSupplier work) {
        FutureTask<Long> task = new FutureTask<>(() -> tally.run(storage, work));
        checkpointQueue.add(storage.root(), task);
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
