package dev.sluice.log.snapshot;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Suppliers;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.files.DecodeBudget;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.files.StagedFiles;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.pruning.Selection;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** One version of a table, as one user reads it. Its files are read only by the methods whose names say so. */
public final class Snapshot {
    private final DeltaTable table;
    private final HeldVersion held;
    private final SnapshotResources resources;
    private final Runnable onGrowth;
    private final TableHeader header;
    private final Optional<Supplier<StagedFiles>> staged;

    Snapshot(DeltaTable table, HeldVersion held, SnapshotResources resources, Runnable onGrowth) {
        this.table = table.withId(held.header().metadata().id());
        this.held = held;
        this.resources = resources;
        this.onGrowth = onGrowth;
        this.header = held.header();
        this.staged = Optional.empty();
    }

    private Snapshot(Snapshot original, DeltaTable table, TableHeader header, Optional<Supplier<StagedFiles>> staged) {
        this.table = table.withId(header.metadata().id());
        this.held = original.held;
        this.resources = original.resources;
        this.onGrowth = original.onGrowth;
        this.header = header;
        this.staged = staged;
    }

    public DeltaTable table() {
        return table;
    }

    public TableStorage storage() {
        return table.storage();
    }

    public TableHeader header() {
        return header;
    }

    public long version() {
        return header.version();
    }

    public TableSchema schema() {
        return header.schema();
    }

    /** The exact totals, if they are at hand without reading anything. */
    public Optional<FileTotals> knownTotals() {
        return !isStaged() && held.files().isHeld() ? Optional.of(list().totals()) : Optional.empty();
    }

    /** Exact for files that are held; for others, as of their last scan. */
    public FileTotals loadTotals() {
        return isStaged() ? FileTotals.of(this::scanAll) : list().totals();
    }

    /** Loads the files, and returns whether they fit in memory. If not, each scan reads the log again. */
    public boolean tryHoldFiles() {
        return list().chunks().isPresent();
    }

    /**
     * Passes on each live file that a filter may match once, from several threads and in no order. A selection may be
     * empty, and files that the filter rules out may be left unread. The consumer may block, or throw to stop.
     */
    public void scan(FilePruner filter, Consumer<Selection> consumer) {
        scanAll(chunk -> consumer.accept(filter.select(chunk)));
    }

    /** A {@link #scan} that stops soon after a selection was enough, and returns whether one was. */
    public boolean scanUntil(FilePruner filter, Predicate<Selection> isEnough) {
        try {
            scan(filter, selection -> {
                if (isEnough.test(selection)) {
                    throw new EnoughException();
                }
            });
            return false;
        } catch (EnoughException _) {
            return true;
        }
    }

    private static final class EnoughException extends RuntimeException {
        EnoughException() {
            super(null, null, false, false);
        }
    }

    /** A {@link #scan} without a filter. */
    public void scanAll(Consumer<LiveChunk> consumer) {
        if (staged.isEmpty()) {
            scanHeld(consumer);
            return;
        }
        StagedFiles files = staged.get().get();
        scanHeld(chunk -> Optional.of(files.hideIn(chunk))
                .filter(left -> left.liveCount() > 0)
                .ifPresent(consumer));
        resources.parallel().forEach(files.added(), consumer);
    }

    private void scanHeld(Consumer<LiveChunk> consumer) {
        Optional<List<LiveChunk>> chunks = list().chunks();
        if (chunks.isEmpty()) {
            held.files().stream(table, consumer);
            return;
        }
        DecodeBudget budget = new DecodeBudget(resources.cap() - held.retainedBytes());
        try {
            resources.parallel().forEach(chunks.get(), chunk -> consumer.accept(chunk.withBudget(budget)));
        } finally {
            if (budget.wasUsed()) {
                onGrowth.run();
            }
        }
    }

    /** Runs a pass over the tombstones, and runs it anew from other files of the log if it meets a damaged one. */
    public <T> T scanTombstones(Function<Consumer<Consumer<RemoveFile>>, T> pass) {
        list();
        return held().files()
                .withSoundSegment(
                        table,
                        segment ->
                                pass.apply(consumer -> resources.replay(table).replayTombstones(segment, consumer)));
    }

    /**
     * Refuses a version whose files the log contradicts, for a caller that would not load them. Costs nothing where they
     * are loaded, where Sluice wrote every file of the log that was read, or where there is nothing to hold them against.
     */
    public void checkSound() {
        if (held.files().isUnchecked()) {
            list();
        }
    }

    /** The newest file of the log that it was read from: a commit, or a checkpoint if the commit is gone. */
    public LogFile lastFile() {
        return held.files().proof().file();
    }

    /** The same version for a reader whose credentials may differ: through views, one query acts as several users. */
    public Snapshot readBy(DeltaTable reader) {
        if (reader.storage()
                .cache()
                .view()
                .permits()
                .equals(storage().cache().view().permits())) {
            return this;
        }
        held.files().proof().checkAccess(reader);
        return new Snapshot(this, reader, header, staged);
    }

    /**
     * This version with work that is not committed, which keeps the version's number. Nobody else sees it, and no commit
     * can follow it.
     *
     * @param files asked once, by the first scan
     */
    public Snapshot withStaged(TableHeader stagedHeader, Supplier<StagedFiles> files) {
        checkState(!isStaged(), "Work is already staged");
        return new Snapshot(this, table, stagedHeader, Optional.of(Suppliers.memoize(files::get)));
    }

    public boolean isStaged() {
        return staged.isPresent();
    }

    /** Without what is staged, for whatever is kept by version and shared with others. */
    public Snapshot committed() {
        return isStaged() ? new Snapshot(this, table, held.header(), Optional.empty()) : this;
    }

    /** Whether the log still is the one that this version was read from. */
    public boolean isStillInLog() {
        long version = held.header().version();
        return held.files()
                .proof()
                .listOnward(table, version, version, resources.parallel())
                .isPresent();
    }

    public Lineage lineage() {
        return held.lineage();
    }

    HeldVersion held() {
        checkState(!isStaged(), "What is staged is no version of the log");
        return held;
    }

    private FileList list() {
        boolean wasLoaded = held.files().isLoaded();
        FileList list = held.files().list(table);
        if (!wasLoaded) {
            onGrowth.run();
        }
        return list;
    }
}
