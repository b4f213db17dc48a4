package dev.sluice.log.transaction;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_FILESYSTEM_ERROR;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.collect.ImmutableList;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.error.Failures;
import dev.sluice.log.replay.LoggedCommit;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.TableStorage;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The one commit loop. Any exception but {@link CommitOutcomeUnknownException} means that nothing was committed, so
 * the caller may remove the files that it wrote.
 */
public final class CommitLoop {
    private static final Logger LOG = Logger.get(CommitLoop.class);
    private static final Duration MAX_TIME_LOSING_RACES = Duration.ofMinutes(10);

    private final Snapshots snapshots;
    private final AfterCommit afterCommit;
    private final StoreGuard guard;
    private final LoadingCache<Location, CommitQueue> queues =
            Caffeine.newBuilder().weakValues().build(_ -> new CommitQueue());

    /** Told of each commit while the next one still waits. */
    public interface AfterCommit {
        void committed(CommitNotice commit);
    }

    public CommitLoop(Snapshots snapshots, AfterCommit afterCommit) {
        this(snapshots, afterCommit, new StoreGuard(true));
    }

    public CommitLoop(Snapshots snapshots, AfterCommit afterCommit, StoreGuard guard) {
        this.guard = guard;
        this.snapshots = snapshots;
        this.afterCommit = afterCommit;
    }

    /** Refuses a store on which commits are not safe. Each commit asks again; a statement asks first to spare its work. */
    public void checkStore(TableStorage storage) {
        guard.check(storage);
    }

    /** Writes version 0. */
    public void create(TableStorage storage, StagedOperation change) {
        CommitContent content = CommitContent.of(storage, Optional.empty(), OptionalLong.empty(), change);
        publishFirst(storage, content.header(), () -> PublishedCommit.attempt(storage, content));
        announce(storage, () -> CommitNotice.of(storage, content, change, Optional.empty()));
    }

    /** Writes a version 0 that adds further files, which are never all in memory as objects. */
    public void create(TableStorage storage, StagedOperation change, StreamedFiles files) {
        try (SpooledCommit spool = new SpooledCommit(storage, 0)) {
            CommitContent content = spool.write(
                    Optional.empty(), CommitContent.of(storage, Optional.empty(), OptionalLong.empty(), change), files);

            publishFirst(storage, content.header(), () -> PublishedCommit.attempt(storage, content, spool));
            announce(
                    storage,
                    () -> CommitNotice.of(storage, content, change, Optional.empty())
                            .plus(spool.growth()));
        } catch (IOException | UncheckedIOException e) {
            throw new TrinoException(
                    SLUICE_FILESYSTEM_ERROR,
                    "Cannot put the first commit of %s together: %s".formatted(storage.root(), Failures.reason(e)),
                    e);
        }
    }

    private void publishFirst(TableStorage storage, TableHeader header, Supplier<Optional<PublishedCommit>> publish) {
        // Version 0 of an older table may have been cleaned up, which would leave its name free.
        boolean free =
                LogListing.list(storage, 0, LogListing.LATEST).latestVersion().isEmpty();
        guard.check(storage);
        Optional<PublishedCommit> published = free ? publish.get() : Optional.empty();
        if (published.isEmpty()) {
            throw new TrinoException(
                    TRANSACTION_CONFLICT,
                    "Another table was created at %s while this statement ran%s"
                            .formatted(storage.root(), creation(storage)));
        }
        snapshots.invalidate(storage);
        snapshots.acknowledge(
                storage, header, published.get().start(), published.get().size());
    }

    /** Names the winner, if its commit can still be read. */
    private static String creation(TableStorage storage) {
        try {
            return Optional.ofNullable(LogListing.list(storage, 0, 0).commits().get(0L))
                    .flatMap(file -> LoggedCommit.read(storage, file).info().text("operation"))
                    .map(": version 0 (%s)"::formatted)
                    .orElse("");
        } catch (TrinoException _) {
            return "";
        }
    }

    /** Commits a change that was worked out from a snapshot, and returns its version. */
    public long commit(Snapshot read, StagedOperation change) {
        return commitUnless(read, change, _ -> false).orElseThrow();
    }

    /** Commits a change as an application's batch. Empty, with nothing committed, if the table has that batch or a later one. */
    public OptionalLong commitOnce(Snapshot read, StagedOperation change, SetTransaction batch) {
        Predicate<TableHeader> hasBatch =
                header -> Optional.ofNullable(header.transactions().get(batch.appId()))
                        .filter(recorded -> recorded.version() >= batch.version())
                        .isPresent();
        List<Action> actions = ImmutableList.<Action>builder()
                .add(batch)
                .addAll(change.actions())
                .build();
        return hasBatch.test(read.header())
                ? OptionalLong.empty()
                : commitUnless(
                        read,
                        new StagedOperation(
                                change.author(), change.operation(), change.reads(), actions, change.streamed()),
                        hasBatch);
    }

    private OptionalLong commitUnless(Snapshot read, StagedOperation change, Predicate<TableHeader> isDone) {
        TableStorage storage = read.storage();
        ConflictChecker conflicts = new ConflictChecker(read, change);
        CommitQueue queue = queues.get(storage.root());
        // New metadata may turn on in-commit timestamps, which start after the file time that only a listing tells.
        Optional<CommitQueue.Head> handedOver = queue.enter()
                .filter(head -> !change.has(Metadata.class) && snapshots.stillHolds(storage, head.snapshot()));
        try {
            long deadline = System.nanoTime() + MAX_TIME_LOSING_RACES.toNanos();
            while (System.nanoTime() - deadline < 0) {
                CommitQueue.Head head = handedOver.orElseGet(() -> list(storage));
                handedOver = Optional.empty();
                Snapshot latest = head.snapshot();
                if (isDone.test(latest.header())) {
                    return OptionalLong.empty();
                }
                guard.check(storage);
                conflicts.checkUpTo(latest);
                latest.checkSound();
                CommitContent planned =
                        CommitContent.of(storage, Optional.of(latest), OptionalLong.of(read.version()), change);
                Optional<PublishedCommit> published =
                        PublishedCommit.attempt(storage, latest.header(), planned, change.streamed());
                if (published.isPresent()) {
                    CommitContent content = published.get().content();
                    snapshots.acknowledge(
                            storage,
                            content.header(),
                            published.get().start(),
                            published.get().size());
                    Optional<Snapshot> made = published.get().whole().flatMap(bytes -> follow(storage, latest, bytes));
                    made.ifPresent(snapshot -> queue.handOver(new CommitQueue.Head(snapshot, head.listedNanos())));
                    announce(storage, () -> CommitNotice.of(storage, content, change, made));
                    return OptionalLong.of(content.header().version());
                }
            }
            throw new TrinoException(
                    TRANSACTION_CONFLICT,
                    "Other writers won every race for %s minutes".formatted(MAX_TIME_LOSING_RACES.toMinutes()));
        } finally {
            queue.leave();
        }
    }

    /** Only a listing shows that a version is free: the name of a cleaned-up commit is free too. */
    private CommitQueue.Head list(TableStorage storage) {
        long startNanos = System.nanoTime();
        return new CommitQueue.Head(snapshots.latest(storage), startNanos);
    }

    /** Never fails: the commit is made, and the next query can read it from the log. */
    private Optional<Snapshot> follow(TableStorage storage, Snapshot previous, byte[] commit) {
        try {
            return snapshots.afterOwnCommit(storage, previous, commit);
        } catch (RuntimeException e) {
            LOG.warn(e, "The held snapshot of %s was not brought up to its new commit", storage.root());
            return Optional.empty();
        }
    }

    /** An exception from here would tell the caller to delete files that are committed. */
    private void announce(TableStorage storage, Supplier<CommitNotice> commit) {
        try {
            afterCommit.committed(commit.get());
        } catch (RuntimeException e) {
            LOG.error(e, "The work that follows a commit to %s was not started", storage.root());
        }
    }
}
