package dev.sluice.log.transaction;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.table.DeltaTable;
import io.airlift.concurrent.MoreFutures;
import io.trino.filesystem.Location;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Changes one table in one commit. It owns the files that were written for it, and removes them unless the commit may
 * stand. One thread works with it at a time, but any thread may abort it.
 */
public final class TableTransaction implements AutoCloseable {
    private enum State {
        OPEN,
        /** Its files now belong to a commit. */
        COMMITTING,
        ABORTED
    }

    private final CommitLoop loop;
    private final DeltaTable table;
    /** Empty for a new table. */
    private final Optional<Snapshot> read;

    private final CommitContext context;
    private final Optional<TableTransaction> parent;

    private final Set<Location> ownFiles = new LinkedHashSet<>();
    private final List<StagedOperation> staged = new ArrayList<>();

    private final Rebases rebases = new Rebases(this::ownWhileCommitting);

    private volatile CompletableFuture<?> writing = CompletableFuture.completedFuture(null);
    private State state = State.OPEN;
    private Optional<Snapshot> view = Optional.empty();
    private Optional<StagedOperation> net = Optional.empty();

    TableTransaction(
            CommitLoop loop,
            DeltaTable table,
            Optional<Snapshot> read,
            CommitContext context,
            Optional<TableTransaction> parent) {
        this.loop = loop;
        this.table = table;
        this.read = read;
        this.context = context;
        this.parent = parent;
    }

    /** The version that was read, with what is staged. Nobody else sees the latter. */
    public synchronized Snapshot snapshot() {
        Snapshot base = read.orElseThrow(() -> new IllegalStateException("The table has no version yet"));
        if (view.isEmpty() && !staged.stream().allMatch(StagedOperation::isEmpty)) {
            List<StagedOperation> soFar = List.copyOf(staged);
            List<Action> definitions = soFar.stream()
                    .<Action>flatMap(operation -> operation.actions(Metadata.class))
                    .toList();
            CompletableFuture<?> written = writing;
            view = Optional.of(base.withStaged(
                    CommitContent.apply(table.storage(), Optional.of(base.header()), definitions, base.version()),
                    () -> {
                        MoreFutures.getFutureValue(written);
                        return new NetEffect(soFar).files();
                    }));
        }
        return view.orElse(base);
    }

    /** Refuses what {@link #commit} would refuse of any operation of a kind, before the work is done. */
    public void checkCanCommit(OperationKind kind) {
        try {
            read.ifPresent(snapshot -> TableRules.check(snapshot.header(), kind));
            var _ = batch(kind);
            TableRules.checkAllowed(table, kind);
            table.log().checkWritable();
        } catch (TrinoException e) {
            throw context.explain(e);
        }
    }

    /** Takes files that were written for this transaction, and no others. If it was aborted, they go at once. */
    public void own(Collection<Location> files) {
        synchronized (this) {
            if (state != State.ABORTED) {
                checkOpen();
                ownFiles.addAll(files);
                return;
            }
        }
        discard(List.copyOf(files));
        checkOpen();
    }

    /** For files that are still being written to an existing table. No scan, commit or removal comes before they are done. */
    public synchronized void awaitBeforeCommit(CompletableFuture<?> files) {
        writing = CompletableFuture.allOf(writing, files);
    }

    /** For actions whose every added file was written for this transaction. */
    public void ownAdded(List<? extends Action> actions) {
        own(Streams.stream(Iterables.filter(actions, AddFile.class))
                .map(file -> table.storage().resolve(file.path()))
                .toList());
    }

    /**
     * Adds an operation that was worked out from {@link #snapshot}. Only changes of rows can share a commit. The change files
     * of the last operation that changes anything must describe all of them, since those of the others are dropped. One of
     * the kind {@link OperationKind#TRANSACTION} completes those before it, and is not counted in the history.
     */
    public synchronized void stage(StagedOperation operation) {
        checkOpen();
        if (!staged.isEmpty()) {
            OperationKind first = staged.getFirst().kind();
            checkArgument(
                    first.changesRows() && operation.kind().changesRows(),
                    "%s cannot share a commit with %s",
                    operation.kind().historyName(),
                    first.historyName());
        }
        staged.add(operation);
        view = Optional.empty();
        net = Optional.empty();
    }

    /** All that is staged, as the one operation that would be committed. */
    public synchronized StagedOperation staged() {
        checkState(!staged.isEmpty(), "Nothing is staged");
        if (net.isEmpty()) {
            net = Optional.of(staged.size() == 1 ? staged.getFirst() : new NetEffect(List.copyOf(staged)).operation());
        }
        return net.get();
    }

    @CanIgnoreReturnValue
    public OptionalLong commit(StagedOperation operation) {
        stage(operation);
        return commit();
    }

    /**
     * Commits what is staged, and returns the new version. It is empty if nothing changes, or if the table already has
     * the context's batch. A failure means that nothing was committed, unless {@link CommitMayStandException#isIn} it.
     */
    @CanIgnoreReturnValue
    public OptionalLong commit() {
        beginCommit();
        OptionalLong version;
        try {
            version = staged.isEmpty() ? OptionalLong.empty() : publish(dropSuperseded(staged()));
        } catch (RuntimeException e) {
            if (CommitMayStandException.isIn(e)) {
                rebases.deleteSuperseded(table.storage(), ownFiles, this::discard);
            } else {
                endWithoutCommit();
            }
            throw e instanceof TrinoException known ? context.explain(known) : e;
        }
        if (version.isEmpty()) {
            endWithoutCommit();
        } else {
            rebases.deleteSuperseded(table.storage(), ownFiles, this::discard);
        }
        return version;
    }

    private synchronized void ownWhileCommitting(List<Location> files) {
        ownFiles.addAll(files);
    }

    /** Deletes the files that one operation wrote and a later one made needless. */
    private StagedOperation dropSuperseded(StagedOperation all) {
        if (staged.size() > 1) {
            SupersededWrites.delete(table.storage(), staged, all, ownFiles, this::discard);
        }
        return all;
    }

    private OptionalLong publish(StagedOperation operation) {
        OperationKind kind = operation.kind();
        Optional<SetTransaction> batch = batch(kind);
        if (operation.isEmpty() && batch.isEmpty() && !kind.isHistoryOnly()) {
            return OptionalLong.empty();
        }
        return context.observe(
                kind,
                () -> read.isPresent()
                        ? loop.commit(read.get(), operation, batch, context, writing, rebases)
                        : loop.create(table, operation, context));
    }

    /**
     * One try at committing this transaction's files, on a version of the caller's choice. If the try fails, it removes
     * only its own files, and this transaction is open again.
     */
    public TableTransaction attemptOn(Snapshot base) {
        return new TableTransaction(loop, table, Optional.of(base), context, Optional.of(this));
    }

    /** Removes the transaction's files, unless a commit has begun. It never fails. */
    public void abort() {
        List<Location> files;
        synchronized (this) {
            if (state != State.OPEN) {
                return;
            }
            state = State.ABORTED;
            files = List.copyOf(ownFiles);
        }
        discard(files);
    }

    @Override
    public void close() {
        abort();
    }

    private synchronized void beginCommit() {
        checkOpen();
        parent.ifPresent(TableTransaction::beginCommit);
        state = State.COMMITTING;
    }

    private synchronized void reopen() {
        state = State.OPEN;
    }

    private void endWithoutCommit() {
        parent.ifPresent(TableTransaction::reopen);
        reopen();
        abort();
    }

    private synchronized void checkOpen() {
        checkState(state != State.COMMITTING, "The transaction was already committed");
        if (state == State.ABORTED) {
            throw new TrinoException(
                    StandardErrorCode.TRANSACTION_ALREADY_ABORTED,
                    "The statement has already ended, and its files are gone");
        }
    }

    private Optional<SetTransaction> batch(OperationKind kind) {
        return kind.isBatchable() ? context.batch() : Optional.empty();
    }

    private void discard(List<Location> files) {
        if (!files.isEmpty()) {
            writing.exceptionally(_ -> null).join();
            context.discard(table.storage(), files);
        }
    }
}
