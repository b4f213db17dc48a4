package dev.sluice.log.snapshot;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.sluice.log.disk.BlockFile;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.pruning.FileScreen;
import dev.sluice.log.replay.SegmentFinder;
import dev.sluice.log.segment.Checkpoint;
import dev.sluice.log.segment.DamagedLogException;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogSegment;
import dev.sluice.log.snapshot.CheckedReplay.Evidence;
import dev.sluice.log.table.DeltaTable;
import io.trino.spi.TrinoException;
import jakarta.annotation.Nullable;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ObjDoubleConsumer;

/**
 * The files of one version, shared by all queries and users. They are loaded on first use, from an earlier version's
 * files where possible. It holds no file system: each call reads as its own user.
 */
final class VersionFiles {
    /** Beyond this many commits a checkpoint has probably been written, so the log is listed again when needed. */
    private static final int MAX_REMEMBERED_DELTAS = 32;

    private final SnapshotResources resources;
    private final TableHeader header;
    private final VersionProof proof;
    private final DeferredFiles deferred;
    /** What the version's own checksum says, as it was held against the version's commit. */
    private final Optional<VersionChecksum.Counts> recorded;

    private final ReentrantLock loading = new ReentrantLock();
    private volatile @Nullable LogSegment segment;
    private volatile @Nullable Earlier earlier;
    private volatile @Nullable FileList list;
    private volatile Evidence evidence;
    private volatile @Nullable DamagedLogException contradiction;
    /** Whether loading the files could show a fault that reading the header could not. */
    private volatile boolean unchecked;
    /** The checkpoint that the files were loaded from, or that was held against them. */
    private volatile Optional<Checkpoint> checkedCheckpoint = Optional.empty();

    /** An earlier version whose files are loaded or loading, and the commits since. */
    private record Earlier(VersionFiles files, List<LogFile> deltas) {}

    /** @param sealed whether the files that the header was read from have all proved to be as Sluice wrote them */
    VersionFiles(
            SnapshotResources resources,
            TableHeader header,
            VersionProof proof,
            @Nullable LogSegment segment,
            Evidence evidence,
            boolean sealed,
            DeferredFiles deferred) {
        this.deferred = deferred;
        this.recorded = evidence.checksum().filter(counts -> counts.version() == header.version());
        this.resources = resources;
        this.header = header;
        this.proof = proof;
        this.segment = segment;
        this.evidence = evidence;
        this.unchecked = !sealed
                && (evidence.exists() || !header.schema().partitionColumnNames().isEmpty());
    }

    VersionProof proof() {
        return proof;
    }

    /** The files after some more commits, which a reader has gone through for the new header. */
    VersionFiles advance(
            DeltaTable table, TableHeader newHeader, VersionProof newProof, List<LogFile> deltas, HeaderReader reader) {
        LogSegment known = segment;
        Earlier pending = earlier;
        FileList loaded = usableList();
        Evidence inherited = loaded == null ? evidence : Evidence.NONE;
        VersionFiles next = new VersionFiles(
                resources,
                newHeader,
                newProof,
                known != null && known.deltas().size() < MAX_REMEMBERED_DELTAS ? known.extend(deltas) : null,
                new Evidence(reader.counts().or(inherited::checksum), inherited.hint()),
                reader.wasSealed(),
                deferred.afterCommits(reader.wasSealed()));
        if (unchecked) {
            next.unchecked = true;
        }
        if (loaded != null && loaded.chunks().isEmpty()) {
            // Still too large, and the next scan corrects the totals. Other files of the log, or a checksum that the
            // commits do not add up to, would have to be checked first.
            FileTotals estimate = resources.replay(table).takeAtTheirWord(loaded.totals(), deltas);
            if (next.segment != null
                    && reader.counts().stream()
                            .allMatch(counts -> counts.version() == newHeader.version() && counts.match(estimate))) {
                next.list = FileList.streamed(estimate);
            }
        } else if (loaded != null || loading.isLocked()) {
            next.earlier = new Earlier(this, deltas);
        } else if (pending != null && pending.deltas().size() < MAX_REMEMBERED_DELTAS) {
            next.earlier =
                    new Earlier(pending.files(), ImmutableList.copyOf(Iterables.concat(pending.deltas(), deltas)));
        }
        // At once where it is cheap, so that commits do not pile up behind a table that is only written.
        Earlier base = next.earlier;
        if (base != null && base.files().isHeld()) {
            next.list(table);
        }
        return next;
    }

    boolean isUnchecked() {
        return unchecked;
    }

    /**
     * The checksum's counts, if they count the rows and nothing that was read could contradict them. Without a checkpoint
     * they save nothing, since the commits have been read for the header.
     */
    Optional<VersionChecksum.Counts> recordedCounts() {
        return recorded.filter(counts -> counts.rows().isPresent() && !unchecked && deferred.actions() > 0);
    }

    /** Null until the files are loaded, and again once the disk has lost them. */
    @Nullable
    FileList usableList() {
        FileList loaded = list;
        return loaded == null || loaded.file().filter(BlockFile::isDiscarded).isPresent() ? null : loaded;
    }

    /** Whether the files are in memory or on disk. */
    boolean isHeld() {
        FileList loaded = usableList();
        return loaded != null && loaded.chunks().isPresent();
    }

    /** About how many actions of a checkpoint a full scan would have to read first. */
    long deferredActions() {
        Earlier base = earlier;
        return isHeld() || (base != null && base.files().isHeld()) ? 0 : deferred.actions();
    }

    int checkpointReads() {
        return deferred.reads();
    }

    /** @see DeferredFiles#scan */
    OptionalLong scanCheckpoint(DeltaTable table, FileScreen screen, Consumer<LiveChunk> consumer) {
        try {
            LogSegment found = unloadedSegment(table);
            return deferred.scan(table, resources, replay(table, resources), found, screen, consumer);
        } catch (DamagedLogException e) {
            deferred.refuse();
            throw e;
        }
    }

    /** @see DeferredFiles#sample */
    void sampleCheckpoint(DeltaTable table, ObjDoubleConsumer<LiveChunk> consumer) {
        try {
            deferred.sample(table, resources, unloadedSegment(table), consumer);
        } catch (DamagedLogException e) {
            deferred.refuse();
            throw e;
        }
    }

    private LogSegment unloadedSegment(DeltaTable table) {
        LogSegment found = resources.prefetch(table, findWithEvidence(table).segment());
        // A streamed list remembers only a segment that a load has checked.
        if (list == null) {
            segment = found;
        }
        return found;
    }

    FileList list(DeltaTable table) {
        return list(table, resources);
    }

    /** The resources for a load that nobody waits for yet. */
    SnapshotResources inBackground(BooleanSupplier isWanted) {
        return resources.inBackground(loading::hasQueuedThreads, isWanted);
    }

    FileList list(DeltaTable table, SnapshotResources using) {
        FileList loaded = usableList();
        if (loaded != null) {
            return loaded;
        }
        loading.lock();
        try {
            loaded = usableList();
            return loaded != null ? loaded : fromEarlier(table, using).orElseGet(() -> fromLog(table, using));
        } catch (TrinoException e) {
            deferred.refuse();
            throw e;
        } finally {
            loading.unlock();
        }
    }

    private Optional<FileList> fromEarlier(DeltaTable table, SnapshotResources using) {
        Earlier base = earlier;
        if (base == null) {
            return Optional.empty();
        }
        try {
            return Optional.of(base.files().list(table, using))
                    .filter(before -> before.chunks().isPresent())
                    .map(before -> {
                        checkedCheckpoint = base.files().checkedCheckpoint;
                        return keep(replay(table, using)
                                .advance(before, new LogSegment(header.version(), Optional.empty(), base.deltas())));
                    });
        } catch (TrinoException _) {
            // This version may not need what failed; if it does, its own replay says so.
            return Optional.empty();
        } finally {
            earlier = null;
        }
    }

    /** A list that turns out too large is still read to its end, so that a damaged file is found before a scan starts. */
    private FileList fromLog(DeltaTable table, SnapshotResources using) {
        SegmentFinder.Found first = findWithEvidence(table);
        return SegmentFinder.readWithFallback(table, first, found -> {
            LogSegment fetched = resources.prefetch(table, found.segment());
            DamagedLogException doubt = contradiction;
            if (doubt != null && !givesSameHeader(table, fetched)) {
                // The query was planned by the header of the very checkpoint that has proved wrong.
                throw doubt;
            }
            try {
                CheckedReplay.Result loaded = replay(table, using).load(fetched);
                segment = fetched;
                checkedCheckpoint = fetched.checkpoint();
                return keep(loaded);
            } catch (DamagedLogException e) {
                if (doubt == null && e.isOnlySuspected()) {
                    contradiction = e;
                }
                // The next query finds the log as it is by then, which may be mended.
                segment = null;
                throw e;
            }
        });
    }

    private boolean givesSameHeader(DeltaTable table, LogSegment other) {
        TableHeader read = new HeaderReader(table, other, new HeaderBuilder(resources.zone()))
                .read(Optional::empty, resources.parallel());
        return HeaderBuilder.defineSameTable(read.metadata(), header.metadata())
                && read.protocol().equals(header.protocol());
    }

    private CheckedReplay replay(DeltaTable table, SnapshotResources using) {
        return new CheckedReplay(table, using, header, evidence);
    }

    private FileList keep(CheckedReplay.Result result) {
        if (result.list().chunks().isPresent()) {
            segment = null;
        }
        if (result.lasting()) {
            list = result.list();
        }
        unchecked = false;
        deferred.loaded();
        return result.list();
    }

    /** Reads more of a loaded version from its segment, and does so anew from another if that proves damaged. */
    <T> T withSoundSegment(DeltaTable table, Function<LogSegment, T> reader) {
        Optional<FileList> exact =
                Optional.ofNullable(list).filter(loaded -> loaded.chunks().isPresent());
        return SegmentFinder.readWithFallback(table, find(table), found -> {
            LogSegment fetched = resources.prefetch(table, found.segment());
            if (exact.isPresent()
                    && fetched.checkpoint().isPresent()
                    && !fetched.checkpoint().equals(checkedCheckpoint)) {
                StandIns.check(
                        table, fetched, header.metadata().id(), exact.get().totals(), resources.parallel());
                checkedCheckpoint = fetched.checkpoint();
            }
            return reader.apply(fetched);
        });
    }

    /** Replays the log again for a list that is not held. */
    void stream(DeltaTable table, Consumer<LiveChunk> consumer) {
        LogSegment checked = segment;
        if (checked != null
                && !checked.isIn(table.log()
                        .list(checked.checkpoint().map(Checkpoint::version).orElse(0L), checked.version()))) {
            // Cleaned up since. What replaces it is read once without effect, while a fallback is still possible.
            segment = null;
            list = null;
            list(table);
        }
        AtomicBoolean started = new AtomicBoolean();
        SegmentFinder.readWithFallback(table, find(table), found -> {
            try {
                CheckedReplay.Result counted = replay(table, resources).stream(found.segment(), chunk -> {
                    started.set(true);
                    consumer.accept(chunk);
                });
                segment = found.segment();
                if (!isHeld()) {
                    list = counted.lasting() ? counted.list() : null;
                }
                return found;
            } catch (DamagedLogException e) {
                if (!started.get()) {
                    throw e;
                }
                // Starting again from other files would repeat rows. The next query checks the log anew.
                segment = null;
                list = null;
                throw new TrinoException(e::getErrorCode, e.getRawMessage(), e);
            }
        });
    }

    private SegmentFinder.Found find(DeltaTable table) {
        return remembered().orElseGet(() -> survey(table).found());
    }

    /** A segment that is found anew may start after the checksum that the header was held against. */
    private SegmentFinder.Found findWithEvidence(DeltaTable table) {
        return remembered().orElseGet(() -> {
            SegmentFinder.Survey survey = survey(table);
            String tableId = header.metadata().id();
            evidence = new Evidence(
                    HeaderReader.Checked.read(
                                    table,
                                    survey.listing(),
                                    survey.found().segment().firstVersion(),
                                    header.version())
                            .map(HeaderReader.Checked::checksum)
                            .filter(checksum -> checksum.isOfTable(tableId)
                                    || evidence.checksum().equals(Optional.of(checksum.counts())))
                            .map(VersionChecksum::counts),
                    survey.hint().filter(hint -> hint.mayBeOfTable(tableId)));
            return survey.found();
        });
    }

    private Optional<SegmentFinder.Found> remembered() {
        return Optional.ofNullable(segment).map(known -> new SegmentFinder.Found(known, proof.file()));
    }

    private SegmentFinder.Survey survey(DeltaTable table) {
        SegmentFinder.Survey survey = SegmentFinder.survey(table, proof.file().version());
        if (!proof.holds(table, survey.found().proof())) {
            throw new TrinoException(
                    SLUICE_INVALID_LOG,
                    "The log file %s changed during the query: the table was re-created or cleaned up"
                            .formatted(table.logFile(proof.file().name())));
        }
        return survey;
    }

    void dropDecodedBounds() {
        FileList loaded = list;
        if (loaded != null) {
            loaded.dropDecodedBounds();
        }
    }

    long retainedBytes() {
        FileList loaded = list;
        LogSegment known = segment;
        Earlier base = earlier;
        return (loaded == null ? 0 : loaded.retainedBytes())
                + deferred.retainedBytes()
                + (known == null
                        ? 0
                        : known.deltas().stream()
                                .mapToLong(LogFile::retainedBytes)
                                .sum())
                + (base == null ? 0 : base.files().retainedBytes());
    }
}
