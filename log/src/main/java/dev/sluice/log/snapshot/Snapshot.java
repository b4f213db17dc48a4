package dev.sluice.log.snapshot;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Suppliers;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.disk.DiskCacheException;
import dev.sluice.log.disk.DiskSpace;
import dev.sluice.log.files.DecodeBudget;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.files.StagedFiles;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.pruning.FileScreen;
import dev.sluice.log.pruning.Selection;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.segment.DamagedLogException;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ObjDoubleConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One version of a table, as one user reads it. Its files are read only by the methods whose names say so. */
public final class Snapshot {
    /** So many files are loaded in less time than Trino takes for any query. */
    public static final int FEW_FILES = DeferredFiles.FEW_FILES;

    /** Up to so many actions, a filter saves less than it costs to read the checkpoint a second time. */
    private static final int MIN_DEFERRED_ACTIONS = 500;
    /** A filter that keeps more than one in so many files saves too little to be paid for by each of a query's scans. */
    private static final int MIN_GAIN = 8;

    private static final int SAMPLED_CHUNKS = 8;

    private final DeltaTable table;
    private final HeldVersion held;
    private final SnapshotResources resources;
    private final Holder holder;
    private final TableHeader header;
    private final Optional<Supplier<StagedFiles>> staged;

    /** Whoever holds the version. */
    interface Holder {
        void onGrowth();

        /** Runs a scan that reads the checkpoint, and sees to a load for later scans with such a filter. */
        OptionalLong withoutLoad(FilePruner filter, Supplier<OptionalLong> scan);
    }

    Snapshot(DeltaTable table, HeldVersion held, SnapshotResources resources, Holder holder) {
        this.table = table.withId(held.header().metadata().id());
        this.held = held;
        this.resources = resources;
        this.holder = holder;
        this.header = held.header();
        this.staged = Optional.empty();
    }

    private Snapshot(Snapshot original, DeltaTable table, TableHeader header, Optional<Supplier<StagedFiles>> staged) {
        this.table = table.withId(header.metadata().id());
        this.held = original.held;
        this.resources = original.resources;
        this.holder = original.holder;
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
        return heldList().filter(_ -> !isStaged()).map(FileList::totals);
    }

    /** The files and their exact number of rows, if the version's checksum tells them and the files are not held. */
    public Optional<VersionChecksum.Counts> recordedCounts() {
        return held.files()
                .recordedCounts()
                .filter(_ -> !isStaged() && heldList().isEmpty());
    }

    /** Exact for files that are held; for others, as of their last scan. */
    public FileTotals loadTotals() {
        return isStaged() ? FileTotals.of(this::scanAll) : list().totals();
    }

    /** Loads the files, and returns whether they fit in memory or on disk. If not, each scan reads the log again. */
    public boolean tryHoldFiles() {
        return list().chunks().isPresent();
    }

    /** Whether the files are all in memory by now. */
    public boolean isInMemory() {
        return heldList().filter(list -> list.onDisk().isEmpty()).isPresent();
    }

    private Optional<FileList> heldList() {
        return Optional.ofNullable(held.files().usableList())
                .filter(list -> list.chunks().isPresent());
    }

    /** Whether a scan of all files would first have to load more than a few, or read them from disk. */
    public boolean isCostlyToScan() {
        return isCostlyToLoad()
                || heldList()
                        .filter(list -> list.onDisk().size() > SAMPLED_CHUNKS)
                        .isPresent();
    }

    /** Whether many files are still to be loaded from a checkpoint. */
    public boolean isCostlyToLoad() {
        return held.files().deferredActions() > FEW_FILES;
    }

    /** Whether a {@link #scan} with this filter reads only a part of the checkpoint, rather than load the files. */
    public boolean defersLoad(FilePruner filter) {
        return defersLoad(new FileScreen(List.of(filter)));
    }

    private boolean defersLoad(FileScreen screen) {
        return screen.isUseful() && held.files().deferredActions() > MIN_DEFERRED_ACTIONS;
    }

    /**
     * Passes on each live file that a filter may match once, from several threads and in no order. A selection may be
     * empty. The consumer may block, or throw to stop. The files are loaded first only if the filter keeps many of them.
     *
     * @return about how many files the filter has ruled out before they were read
     */
    @CanIgnoreReturnValue
    public long scan(FilePruner filter, Consumer<Selection> consumer) {
        FileScreen screen = new FileScreen(List.of(filter));
        long worthwhile =
                Math.clamp(held.files().deferredActions() / MIN_GAIN, 2L * FEW_FILES, PassedFiles.MAX_FILES / 2);
        return scan(filter, screen, defersLoad(screen) ? OptionalLong.of(worthwhile) : OptionalLong.empty(), consumer);
    }

    /**
     * A {@link #scan} for a consumer that starts to work with the first files. Whatever the filter, it waits for the
     * load of no more than a few.
     *
     * @param further what the consumer prunes by besides. Files that these rule out may be left unread too
     */
    public long stream(FilePruner filter, List<FilePruner> further, Consumer<Selection> consumer) {
        FileScreen screen = new FileScreen(
                Stream.concat(Stream.of(filter), further.stream()).toList());
        return scan(
                filter,
                screen,
                defersLoad(screen) || isCostlyToLoad() ? OptionalLong.of(Long.MAX_VALUE) : OptionalLong.empty(),
                consumer);
    }

    /** @param maxDeferred how many files may be taken from the checkpoint, if any, before all are loaded */
    private long scan(FilePruner filter, FileScreen screen, OptionalLong maxDeferred, Consumer<Selection> consumer) {
        Optional<StagedFiles> changes = staged.map(Supplier::get);
        if (changes.filter(StagedFiles::endsAll).isPresent()) {
            resources.parallel().forEach(changes.get().added(), chunk -> consumer.accept(filter.select(chunk)));
            return 0;
        }
        FileScan scan = new FileScan(
                filter,
                screen,
                chunk -> changes.map(files -> files.hideIn(chunk)).orElse(chunk),
                consumer);
        OptionalLong deferred = maxDeferred.isEmpty()
                ? OptionalLong.empty()
                : holder.withoutLoad(filter, () -> scan.readCheckpoint(table, held.files(), maxDeferred.getAsLong()));
        long unread = deferred.orElseGet(() -> scanList(scan, resources));
        changes.ifPresent(
                files -> resources.parallel().forEach(files.added(), chunk -> consumer.accept(filter.select(chunk))));
        return unread;
    }

    private long scanList(FileScan scan, SnapshotResources using) {
        Supplier<DecodeBudget> budget =
                Suppliers.memoize(() -> new DecodeBudget(resources.cap() - held.retainedBytes()));
        try {
            return scan.readList(table, held.files(), () -> list(using), using.parallel(), budget);
        } finally {
            if (budget.get().wasUsed() || !isInMemory()) {
                holder.onGrowth();
            }
        }
    }

    /** Loads the files with one thread, and decodes the bounds that a filter needs. */
    void loadInBackground(FilePruner filter, BooleanSupplier isWanted) {
        SnapshotResources using = held.files().inBackground(isWanted);
        if (list(using).chunks().isPresent()) {
            scanList(new FileScan(filter, new FileScreen(List.of(filter)), UnaryOperator.identity(), _ -> {}), using);
        }
    }

    /**
     * For estimates: a {@link #scan} that, where it would be {@link #isCostlyToScan costly}, takes only some files from
     * all over the table. Each selection comes with how many files one of its own stands for.
     */
    public void sample(FilePruner filter, ObjDoubleConsumer<Selection> consumer) {
        ObjDoubleConsumer<LiveChunk> selecting = (chunk, weight) -> consumer.accept(filter.select(chunk), weight);
        try {
            if (isCostlyToLoad()) {
                held.files().sampleCheckpoint(table, selecting);
                return;
            }
            if (isCostlyToScan()) {
                list().sample(SAMPLED_CHUNKS, resources.parallel(), selecting);
                return;
            }
        } catch (DamagedLogException | DiskCacheException _) {
            // A scan finds another way, or says what is wrong.
        }
        scan(filter, selection -> consumer.accept(selection, 1));
    }

    /** A {@link #scan} that stops soon after a selection was enough, and returns whether one was. */
    public boolean scanUntil(FilePruner filter, Predicate<Selection> isEnough) {
        return scanWhile(filter, isEnough.negate()).isEmpty();
    }

    /** A {@link #scan} that stops soon after the consumer has returned false, and then returns nothing. */
    public OptionalLong scanWhile(FilePruner filter, Predicate<Selection> consumer) {
        // What a whole read of the checkpoint finds serves the query's next scan too, as long as it is little.
        long wanted = defersLoad(filter) ? FEW_FILES : -1;
        AtomicBoolean enough = new AtomicBoolean();
        AtomicLong seen = new AtomicLong();
        try {
            long unread = scan(filter, selection -> {
                if (!enough.get() && !consumer.test(selection)) {
                    enough.set(true);
                }
                if (seen.addAndGet(selection.count()) > wanted && enough.get()) {
                    throw new EnoughException();
                }
            });
            return enough.get() ? OptionalLong.empty() : OptionalLong.of(unread);
        } catch (EnoughException _) {
            return OptionalLong.empty();
        }
    }

    private static final class EnoughException extends RuntimeException {
        EnoughException() {
            super(null, null, false, false);
        }
    }

    /** A {@link #scan} without a filter. */
    public void scanAll(Consumer<LiveChunk> consumer) {
        scan(FilePruner.allFiles(storage()), selection -> consumer.accept(selection.chunk()));
    }

    /** The threads that its scans use. */
    public Parallel parallel() {
        return resources.parallel();
    }

    /** Room for work that would not fit in memory. */
    public DiskSpace disk() {
        return resources.disk();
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

    /** This version with other files in place of its own, as if that were staged. */
    public Snapshot withOnly(List<AddFile> files) {
        return withStaged(header, () -> StagedFiles.only(files));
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
        return list(resources);
    }

    private FileList list(SnapshotResources using) {
        boolean wasLoaded = held.files().usableList() != null;
        FileList list = held.files().list(table, using);
        if (!wasLoaded) {
            holder.onGrowth();
        }
        return list;
    }
}
