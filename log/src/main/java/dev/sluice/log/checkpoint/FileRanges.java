package dev.sluice.log.checkpoint;

import com.google.common.primitives.Ints;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.disk.BlockFile;
import dev.sluice.log.files.BoundsShelf;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.snapshot.Snapshot;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;
import jakarta.annotation.Nullable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A version's files, sorted into the ranges of a {@link FileOrder}. What the snapshot does not hold in memory waits on disk. */
final class FileRanges implements AutoCloseable {
    private static final Logger LOG = Logger.get(FileRanges.class);
    /** Each range keeps up to so many actions in memory. */
    private static final int FILES_PER_PIECE = 256;

    private final Snapshot snapshot;
    private final List<Range> ranges;
    private @Nullable BlockFile spool;

    private static final class Range {
        private final Queue<Supplier<List<AddFile>>> pieces = new ConcurrentLinkedQueue<>();
        private List<AddFile> pending = new ArrayList<>();

        /** Returns a piece once it is full. */
        synchronized Optional<List<AddFile>> add(AddFile file) {
            pending.add(file);
            return pending.size() < FILES_PER_PIECE ? Optional.empty() : Optional.of(take());
        }

        synchronized List<AddFile> take() {
            List<AddFile> taken = pending;
            pending = new ArrayList<>();
            return taken;
        }
    }

    private FileRanges(Snapshot snapshot, int count) {
        this.snapshot = snapshot;
        this.ranges = Stream.generate(Range::new).limit(count).toList();
    }

    /** Empty where an order would not help, or cannot be had, as without room on disk. */
    static Optional<FileRanges> of(Snapshot snapshot) {
        try {
            return snapshot.knownTotals()
                    .flatMap(totals -> FileOrder.of(snapshot, totals.files()))
                    .map(order -> sort(snapshot, order));
        } catch (TrinoException e) {
            LOG.warn(
                    e,
                    "The checkpoint of %s will be in no order",
                    snapshot.table().root());
            return Optional.empty();
        }
    }

    private static FileRanges sort(Snapshot snapshot, FileOrder order) {
        FileRanges sorted = new FileRanges(snapshot, order.rangeCount());
        boolean isInMemory = snapshot.isInMemory();
        try {
            snapshot.scanAll(chunk -> sorted.add(chunk, order.rangesIn(chunk), isInMemory));
            return sorted;
        } catch (RuntimeException e) {
            sorted.close();
            throw e;
        }
    }

    private void add(LiveChunk chunk, IntUnaryOperator rangeOf, boolean isInMemory) {
        int[] files = chunk.live().stream().toArray();
        int[] targets = Arrays.stream(files).map(rangeOf).toArray();
        // A table that is about in order already is not taken apart, at the price of some overlap between neighbours.
        if (Ints.max(targets) - Ints.min(targets) <= 1) {
            ranges.get(targets[targets.length / 2]).pieces.add(isInMemory ? chunk::liveActions : spool(chunk));
            return;
        }
        IntFunction<AddFile> actions = chunk.files().actions();
        for (int index = 0; index < files.length; index++) {
            Range range = ranges.get(targets[index]);
            range.add(actions.apply(files[index]))
                    .ifPresent(full -> range.pieces.add(spool(new LiveChunk(new FileChunk(full)))));
        }
    }

    private Supplier<List<AddFile>> spool(LiveChunk chunk) {
        BlockFile file = spool();
        BlockFile.Address block = file.append(chunk.files().retainedBytes(), chunk.files()::writeTo);
        BitSet live = chunk.live();
        return () -> live.stream()
                .mapToObj(new FileChunk(file.read(block), BoundsShelf.NONE).actions())
                .toList();
    }

    private synchronized BlockFile spool() {
        if (spool == null) {
            spool = snapshot.disk().create(snapshot.table().root());
        }
        return spool;
    }

    /** Passes on the ranges in order, and the files of each in pieces from several threads. */
    void forEach(Consumer<List<AddFile>> files, Runnable afterRange) {
        for (Range range : ranges) {
            range.pieces.add(range::take);
            snapshot.parallel().forEach(List.copyOf(range.pieces), piece -> files.accept(piece.get()));
            afterRange.run();
        }
    }

    @Override
    public synchronized void close() {
        if (spool != null) {
            spool.discard();
            spool.unpin();
            spool = null;
        }
    }
}
