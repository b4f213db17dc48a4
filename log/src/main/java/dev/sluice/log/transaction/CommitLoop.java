package dev.sluice.log.transaction;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_COMMIT_OUTCOME_UNKNOWN;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_FILESYSTEM_ERROR;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.error.Failures;
import dev.sluice.log.replay.LoggedCommit;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.table.CommitOutcome;
import dev.sluice.log.table.CommitSpool;
import dev.sluice.log.table.CommitText;
import dev.sluice.log.table.DefinitionChange;
import dev.sluice.log.table.DeltaTable;
import io.airlift.concurrent.MoreFutures;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Future;

/** Begins a catalog's transactions, and finds each its version: it checks the commits that came first, and tries again after a lost race. */
public final class CommitLoop {
    private static final Logger LOG = Logger.get(CommitLoop.class);
    private static final Duration MAX_TIME_LOSING_RACES = Duration.ofMinutes(10);

    private final Snapshots snapshots;
    private final LoadingCache<Location, CommitQueue> queues =
            Caffeine.newBuilder().weakValues().build(_ -> new CommitQueue());

    public CommitLoop(Snapshots snapshots) {
        this.snapshots = snapshots;
    }

    public TableTransaction begin(Snapshot read, CommitContext context) {
        return new TableTransaction(this, read.table(), Optional.of(read), context, Optional.empty());
    }

    /** For a table's version 0. */
    public TableTransaction beginNew(DeltaTable table, CommitContext context) {
        return new TableTransaction(this, table, Optional.empty(), context, Optional.empty());
    }

    OptionalLong create(DeltaTable table, StagedOperation change, CommitContext context) {
        List<CommitHook> hooks = context.hooks();
        CommitNotice commit = attempt(table, Optional.empty(), OptionalLong.empty(), change, context.author())
                .orElseThrow(() -> new TrinoException(
                        TRANSACTION_CONFLICT,
                        "Another table was created at %s while this statement ran%s"
                                .formatted(table.root(), creation(table))));
        return announce(commit, hooks);
    }

    /** Names the winner, if its commit can still be read. */
    private static String creation(DeltaTable table) {
        try {
            return Optional.ofNullable(table.log().list(0, 0).commits().get(0L))
                    .flatMap(file -> LoggedCommit.read(table, file).info().text("operation"))
                    .map(": version 0 (%s)"::formatted)
                    .orElse("");
        } catch (TrinoException _) {
            return "";
        }
    }

    /**
     * Empty, with nothing committed, if the table has the batch or a later one.
     *
     * @param writing files of the operation that may still be on their way while the log is listed
     */
    OptionalLong commit(
            Snapshot read,
            StagedOperation operation,
            Optional<SetTransaction> batch,
            CommitContext context,
            Future<?> writing,
            Rebases rebases) {
        if (hasBatch(read, batch)) {
            return OptionalLong.empty();
        }
        StagedOperation change = batch.map(operation::asBatch).orElse(operation);
        Contender contender = new Contender(read, change, batch, context, writing);
        ConflictChecker conflicts = new ConflictChecker(read, change, context, rebases);
        CommitQueue queue = queues.get(read.table().root());
        return takeTurn(queue, contender, conflicts).orElseGet(() -> {
            // The first look at the rows takes the longest, so the others commit meanwhile.
            conflicts.checkRows();
            return takeTurn(queue, contender, conflicts).orElseThrow();
        });
    }

    private record Contender(
            Snapshot read,
            StagedOperation change,
            Optional<SetTransaction> batch,
            CommitContext context,
            Future<?> writing) {}

    /** Empty if it gave up its turn, which it does once, when files alone cannot rule a conflict out. */
    private Optional<OptionalLong> takeTurn(CommitQueue queue, Contender contender, ConflictChecker conflicts) {
        DeltaTable table = contender.read().table();
        List<CommitHook> hooks = contender.context().hooks();
        StagedOperation change = contender.change();
        // New metadata may turn on in-commit timestamps, which start after the file time that only a listing tells.
        Optional<CommitQueue.Head> handedOver = queue.enter(table.clock())
                .filter(head -> !change.has(Metadata.class) && snapshots.stillHolds(table, head.snapshot()));
        try {
            Instant deadline = table.clock().instant().plus(MAX_TIME_LOSING_RACES);
            while (table.clock().instant().isBefore(deadline)) {
                CommitQueue.Head head = handedOver.orElseGet(() -> list(table, queue));
                handedOver = Optional.empty();
                boolean waits = !contender.writing().isDone();
                MoreFutures.getFutureValue(contender.writing());
                if (waits && !head.listing().isRecent(table.clock())) {
                    continue;
                }
                Snapshot latest = head.snapshot();
                if (hasBatch(latest, contender.batch())) {
                    return Optional.of(OptionalLong.empty());
                }
                conflicts.checkUpTo(latest, () -> queue.commitsAtHand(latest));
                if (conflicts.awaitsFirstCheckOfRows()) {
                    queue.handOver(head);
                    return Optional.empty();
                }
                latest.checkSound();
                StagedOperation rebased = conflicts.rebase();
                if (rebased.isEmpty() && !change.isEmpty()) {
                    return Optional.of(OptionalLong.empty());
                }
                Optional<CommitNotice> commit = attempt(
                        table,
                        Optional.of(latest),
                        OptionalLong.of(contender.read().version()),
                        rebased,
                        contender.context().author());
                if (commit.isPresent()) {
                    commit.get().snapshot().ifPresent(made -> {
                        queue.remember(made);
                        queue.handOver(new CommitQueue.Head(made, head.listing()));
                    });
                    return Optional.of(announce(commit.get(), hooks));
                }
            }
            throw new TrinoException(
                    TRANSACTION_CONFLICT,
                    "Other writers won every race for %s minutes".formatted(MAX_TIME_LOSING_RACES.toMinutes()));
        } finally {
            queue.leave();
        }
    }

    private static boolean hasBatch(Snapshot snapshot, Optional<SetTransaction> batch) {
        return batch.map(ours -> snapshot.header().transactions().get(ours.appId()))
                .filter(recorded -> recorded.version() >= batch.get().version())
                .isPresent();
    }

    /** Only a listing shows that a version is free: the name of a cleaned-up commit is free too. */
    private CommitQueue.Head list(DeltaTable table, CommitQueue queue) {
        CommitQueue.Listing listing = queue.beginListing(table.clock());
        return new CommitQueue.Head(snapshots.latest(table), listing);
    }

    /** Empty if another writer has taken the version. */
    private Optional<CommitNotice> attempt(
            DeltaTable table,
            Optional<Snapshot> previous,
            OptionalLong readVersion,
            StagedOperation change,
            Author author) {
        CommitContent content = CommitContent.of(table, previous, readVersion, change, author);
        TableRules.check(table, previous, change, content.header());
        if (change.streamed().isEmpty() && content.actions().size() <= SpooledCommit.MAX_ACTIONS_IN_MEMORY) {
            return publish(table, previous, change, content, CommitText.of(content.bytes()));
        }
        long version = content.header().version();
        try (CommitSpool spool = table.log().newSpool(version)) {
            SpooledCommit spooled = new SpooledCommit(spool, content);
            CommitText text = spooled.write(change.streamed());
            return publish(
                    table, previous, change, spooled.written(table.storage(), previous.map(Snapshot::header)), text);
        } catch (IOException | UncheckedIOException e) {
            throw new TrinoException(
                    SLUICE_FILESYSTEM_ERROR,
                    "Cannot put the commit %s of %s together: %s".formatted(version, table.root(), Failures.reason(e)),
                    e);
        }
    }

    private Optional<CommitNotice> publish(
            DeltaTable table,
            Optional<Snapshot> previous,
            StagedOperation change,
            CommitContent content,
            CommitText text) {
        // Version 0 of an older table may have been cleaned up, which would leave its name free.
        if (previous.isEmpty() && table.log().exists()) {
            return Optional.empty();
        }
        // Worked out first, since nothing may fail after the commit.
        Optional<LiveFiles> growth = CommitNotice.growthOf(content, change);
        Optional<LogFile> predecessor = previous.map(Snapshot::lastFile).filter(LogFile::isCommit);
        DefinitionChange definition = DefinitionChange.of(
                content.actions(), previous.map(snapshot -> snapshot.header().metadata()));
        return switch (table.log().commit(content.header().version(), text.changing(definition))) {
            case CommitOutcome.Lost _ -> Optional.empty();
            case CommitOutcome.Won won ->
                Optional.of(new CommitNotice(
                        table,
                        content.header(),
                        won.name(),
                        predecessor,
                        change,
                        content.info(),
                        growth,
                        acknowledge(table, previous, content.header(), won, text)));
            case CommitOutcome.Unknown(Location commit, Throwable cause) ->
                throw new CommitMayStandException(
                        SLUICE_COMMIT_OUTCOME_UNKNOWN,
                        "%s did not say whether the commit %s was written (%s). Check the table's history before running the statement again"
                                .formatted(
                                        table.log().isManaged() ? "The catalog" : "Storage",
                                        commit,
                                        Failures.reason(cause)),
                        cause);
        };
    }

    /** Gives the new version if it is at hand. Never fails: the commit is made, and the next query can read it from the log. */
    private Optional<Snapshot> acknowledge(
            DeltaTable table, Optional<Snapshot> previous, TableHeader header, CommitOutcome.Won won, CommitText text) {
        try {
            if (previous.isEmpty()) {
                snapshots.invalidate(table);
            }
            snapshots.acknowledge(table, header, text);
            return previous.flatMap(snapshot -> snapshots.afterOwnCommit(snapshot, won, text));
        } catch (RuntimeException e) {
            LOG.warn(e, "The held snapshot of %s was not brought up to its new commit", table.root());
            return Optional.empty();
        }
    }

    /** Any other exception from here would have the transaction delete files that are committed. */
    private static OptionalLong announce(CommitNotice commit, List<CommitHook> hooks) {
        Optional<CommitMayStandException> failure = Optional.empty();
        for (CommitHook hook : hooks) {
            try {
                hook.committed(commit);
            } catch (CommitMayStandException e) {
                failure = Optional.of(e);
            } catch (RuntimeException e) {
                LOG.error(
                        e,
                        "Work that follows a commit to %s has failed",
                        commit.table().root());
            }
        }
        if (failure.isPresent()) {
            throw failure.get();
        }
        return OptionalLong.of(commit.header().version());
    }
}
