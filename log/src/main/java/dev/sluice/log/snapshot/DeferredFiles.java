package dev.sluice.log.snapshot;

import dev.sluice.log.checkpoint.read.CheckpointReader;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.files.SupersededFiles;
import dev.sluice.log.pruning.FileColumn;
import dev.sluice.log.pruning.FileScreen;
import dev.sluice.log.segment.Checkpoint;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogSegment;
import dev.sluice.log.table.DeltaTable;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.ObjDoubleConsumer;

/** Scans a version whose files are not loaded, by reading of its checkpoint only what each scan needs. */
final class DeferredFiles {
    /** So many files are loaded in less time than Trino takes for any query. */
    static final int FEW_FILES = 16_384;

    private static final int SHARE_OF_CAP_FOR_EXCERPT = 16;

    private final long actions;
    /** Present while this checkpoint and each commit since have shown that they are as Sluice wrote them. */
    private final Optional<Checkpoint> sealed;

    private final AtomicInteger reads = new AtomicInteger();
    private volatile Optional<Checkpoint> counted = Optional.empty();
    private volatile Optional<Excerpt> excerpt = Optional.empty();
    private volatile boolean refused;

    /** All that a scan has found in a checkpoint. One query scans several times, each time for the same rows or fewer. */
    private record Excerpt(Checkpoint checkpoint, TupleDomain<FileColumn> domains, List<LiveChunk> chunks, long adds) {}

    /** @param actions about how many the checkpoint has; zero without one */
    DeferredFiles(long actions, Optional<Checkpoint> sealed) {
        this.actions = actions;
        this.sealed = sealed;
    }

    DeferredFiles afterCommits(boolean areSealed) {
        DeferredFiles next = new DeferredFiles(actions, sealed.filter(_ -> areSealed));
        next.excerpt = excerpt;
        next.refused = refused;
        return next;
    }

    /** Zero once anything has cast doubt on the log, so that a load decides. */
    long actions() {
        return refused ? 0 : actions;
    }

    void refuse() {
        refused = true;
        excerpt = Optional.empty();
    }

    void loaded() {
        refused = false;
        excerpt = Optional.empty();
    }

    /** How many scans have read the checkpoint. */
    int reads() {
        return reads.get();
    }

    /**
     * Passes on the live files that a screen keeps, and maybe others.
     *
     * @return about how many were left unread; empty, with nothing passed on, if only a load can vouch for the version
     */
    OptionalLong scan(
            DeltaTable table,
            SnapshotResources resources,
            CheckedReplay checks,
            LogSegment segment,
            FileScreen screen,
            Consumer<LiveChunk> consumer) {
        Optional<CheckpointReader> reader =
                segment.checkpoint().map(checkpoint -> new CheckpointReader(table, checkpoint, resources.parallel()));
        if (reader.isEmpty() || !isVouchedFor(segment, checks, reader.get())) {
            refuse();
            return OptionalLong.empty();
        }
        counted = segment.checkpoint();
        Checkpoint checkpoint = segment.checkpoint().orElseThrow();
        Consumer<LiveChunk> checked = checks.checkingKeys(segment, consumer);
        SupersededFiles superseded = resources.replay(table).replayDeltas(segment.deltas(), checked);
        LongAdder read = new LongAdder();
        Consumer<LiveChunk> ofCheckpoint = chunk -> {
            read.add(chunk.liveCount());
            FileReplay.passOn(chunk.without(superseded), checked);
        };
        Optional<Excerpt> known =
                excerpt.filter(last -> last.checkpoint().equals(checkpoint) && screen.isWithin(last.domains()));
        known.ifPresent(last -> resources.parallel().forEach(last.chunks(), ofCheckpoint));
        long adds = known.map(Excerpt::adds)
                .orElseGet(() -> read(checkpoint, reader.get(), screen, resources.cap(), ofCheckpoint));
        return OptionalLong.of(Math.max(0, adds - read.sum()));
    }

    private boolean isVouchedFor(LogSegment segment, CheckedReplay checks, CheckpointReader reader) {
        boolean isSealed =
                segment.checkpoint().equals(sealed) && segment.deltas().stream().allMatch(LogFile::isCommit);
        return segment.checkpoint().equals(counted)
                || (isSealed && checks.numberHolds(segment, reader))
                || checks.countsHold(segment, reader);
    }

    private long read(
            Checkpoint checkpoint, CheckpointReader reader, FileScreen screen, long cap, Consumer<LiveChunk> consumer) {
        reads.incrementAndGet();
        Queue<LiveChunk> found = new ConcurrentLinkedQueue<>();
        AtomicLong files = new AtomicLong();
        AtomicLong bytes = new AtomicLong();
        BooleanSupplier isSmall = () -> files.get() <= FEW_FILES && bytes.get() <= cap / SHARE_OF_CAP_FOR_EXCERPT;
        long adds = reader.readAdds(screen, FileReplay.inChunks(chunk -> {
            files.addAndGet(chunk.liveCount());
            bytes.addAndGet(chunk.retainedBytes());
            if (isSmall.getAsBoolean()) {
                found.add(chunk);
            }
            consumer.accept(chunk);
        }));
        screen.asDomains()
                .filter(_ -> isSmall.getAsBoolean())
                .ifPresent(
                        domains -> excerpt = Optional.of(new Excerpt(checkpoint, domains, List.copyOf(found), adds)));
        return adds;
    }

    /** Passes on the commits' files and a few of the checkpoint's, each chunk with how many files one of its own stands for. */
    void sample(
            DeltaTable table, SnapshotResources resources, LogSegment segment, ObjDoubleConsumer<LiveChunk> consumer) {
        Queue<LiveChunk> sample = new ConcurrentLinkedQueue<>();
        long adds = segment.checkpoint()
                .map(checkpoint -> new CheckpointReader(table, checkpoint, resources.parallel())
                        .readSample(Math.min(1, (double) FEW_FILES / actions), FileReplay.inChunks(sample::add)))
                .orElse(0L);
        double weight = (double) adds
                / Math.max(1, sample.stream().mapToLong(LiveChunk::liveCount).sum());
        SupersededFiles superseded =
                resources.replay(table).replayDeltas(segment.deltas(), chunk -> consumer.accept(chunk, 1));
        resources.parallel().forEach(List.copyOf(sample), chunk -> consumer.accept(chunk.without(superseded), weight));
    }

    long retainedBytes() {
        return excerpt.map(last -> last.domains().getRetainedSizeInBytes(_ -> 0)
                        + last.chunks().stream()
                                .mapToLong(LiveChunk::retainedBytes)
                                .sum())
                .orElse(0L);
    }
}
