package dev.sluice.log.snapshot;

import com.google.common.base.Suppliers;
import dev.sluice.log.bounds.ColumnBounds;
import dev.sluice.log.column.ColumnBytes;
import dev.sluice.log.disk.BlockFile;
import dev.sluice.log.disk.DiskCacheException;
import dev.sluice.log.files.BoundsShelf;
import dev.sluice.log.files.DecodeBudget;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.files.SupersededFiles;
import dev.sluice.log.pruning.FileColumn;
import dev.sluice.log.pruning.FileScreen;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaType;
import io.airlift.slice.SliceInput;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * A chunk on the coordinator's disk, as one version sees it. Its entries, the hashes of their paths and the bounds of
 * each column are blocks of their own, and only a summary of the bounds stays in memory. So a lookup loads just the chunks
 * that have a candidate. Whatever reads the disk may throw {@link DiskCacheException}.
 */
record DiskChunk(Blocks blocks, BitSet live, FileTotals totals) {
    /** The objects of a chunk, and those that each of its columns brings. */
    private static final long FIXED_BYTES = 400;

    private static final long BYTES_PER_COLUMN = 100;

    static DiskChunk write(BlockFile file, LiveChunk chunk) {
        return new DiskChunk(new Blocks(file, chunk.files()), chunk.live(), FileTotals.of(chunk.files(), chunk.live()));
    }

    BlockFile file() {
        return blocks.file;
    }

    Set<String> partitionKeys() {
        return blocks.partitionKeys;
    }

    LiveChunk load() {
        return view(blocks.load());
    }

    private LiveChunk view(FileChunk files) {
        // What it decodes goes when the scan lets go of it.
        return new LiveChunk(files)
                .without(position -> !live.get(position))
                .withBudget(new DecodeBudget(Long.MAX_VALUE));
    }

    /** Empty if the screen leaves none of its files. */
    Optional<LiveChunk> load(FileScreen screen) {
        Supplier<FileChunk> files = Suppliers.memoize(blocks::load);
        BitSet whole = new BitSet();
        whole.set(0);
        screen.narrow(columns -> blocks.summaries(columns, files), whole);
        if (whole.isEmpty()) {
            return Optional.empty();
        }
        BitSet candidates = (BitSet) live.clone();
        screen.narrow(columns -> blocks.bounds(columns, files), candidates);
        return candidates.isEmpty() ? Optional.empty() : Optional.of(view(files.get()));
    }

    /** Masks the entries that later commits ended. */
    DiskChunk without(SupersededFiles superseded) {
        for (long hash : ColumnBytes.readLongs(blocks.read(blocks.pathHashes))) {
            if (superseded.mayContain(hash)) {
                LiveChunk left = load().without(superseded);
                return new DiskChunk(blocks, left.live(), FileTotals.of(left.files(), left.live()));
            }
        }
        return this;
    }

    void dropSummaries() {
        blocks.summaries.clear();
    }

    long retainedBytes() {
        long bytes = FIXED_BYTES + live.size() / Byte.SIZE + BYTES_PER_COLUMN * blocks.shelved.size();
        for (ColumnBounds summary : blocks.summaries.values()) {
            bytes += BYTES_PER_COLUMN + summary.retainedBytes();
        }
        return bytes;
    }

    /** What the versions share. */
    private static final class Blocks implements BoundsShelf {
        private final BlockFile file;
        private final BlockFile.Address entries;
        private final BlockFile.Address pathHashes;
        private final Set<String> partitionKeys;
        private final Map<FileColumn, BlockFile.Address> shelved = new ConcurrentHashMap<>();
        private final Map<FileColumn, ColumnBounds> summaries = new ConcurrentHashMap<>();

        Blocks(BlockFile file, FileChunk files) {
            this.file = file;
            this.entries = file.append(files.retainedBytes(), files::writeTo);
            this.pathHashes = file.append((long) Long.BYTES * (files.count() + 1), files::writePathHashes);
            this.partitionKeys = Set.copyOf(files.partitions().keys());
        }

        FileChunk load() {
            return new FileChunk(read(entries), this);
        }

        /** For a block that only the log could replace, so the whole file is given up if it is lost. */
        SliceInput read(BlockFile.Address block) {
            try {
                return file.read(block);
            } catch (DiskCacheException e) {
                file.discard();
                throw e;
            }
        }

        Map<FileColumn, ColumnBounds> summaries(List<FileColumn> columns, Supplier<FileChunk> files) {
            Map<FileColumn, ColumnBounds> found = new HashMap<>();
            List<FileColumn> missing = new ArrayList<>();
            for (FileColumn column : columns) {
                if (found.computeIfAbsent(column, summaries::get) == null) {
                    missing.add(column);
                }
            }
            if (!missing.isEmpty()) {
                bounds(missing, files).forEach((column, bounds) -> found.put(column, bounds.onlySummary()));
                summaries.putAll(found);
            }
            return found;
        }

        Map<FileColumn, ColumnBounds> bounds(List<FileColumn> columns, Supplier<FileChunk> files) {
            Map<FileColumn, ColumnBounds> found = new HashMap<>();
            List<ColumnRef> undecoded = new ArrayList<>();
            for (FileColumn column : columns) {
                if (column instanceof FileColumn.Partition(ColumnRef partition)) {
                    found.put(
                            column,
                            find(column, partition.type())
                                    .orElseGet(() -> keep(column, files.get().partitionBoundsByFile(partition))));
                } else if (column instanceof FileColumn.Data(ColumnRef data)) {
                    find(data).ifPresentOrElse(bounds -> found.put(column, bounds), () -> undecoded.add(data));
                }
            }
            if (!undecoded.isEmpty()) {
                Iterator<ColumnBounds> decoded =
                        files.get().dataBounds(undecoded, DecodeBudget.none()).iterator();
                undecoded.forEach(column -> found.put(new FileColumn.Data(column), decoded.next()));
            }
            return found;
        }

        @Override
        public Optional<ColumnBounds> find(ColumnRef column) {
            return find(new FileColumn.Data(column), column.type());
        }

        private Optional<ColumnBounds> find(FileColumn column, DeltaType type) {
            try {
                return Optional.ofNullable(shelved.get(column)).map(block -> new ColumnBounds(type, file.read(block)));
            } catch (DiskCacheException _) {
                // They can be decoded again.
                shelved.remove(column);
                return Optional.empty();
            }
        }

        @Override
        public void keep(ColumnRef column, ColumnBounds bounds) {
            keep(new FileColumn.Data(column), bounds);
        }

        private ColumnBounds keep(FileColumn column, ColumnBounds bounds) {
            try {
                shelved.computeIfAbsent(column, _ -> file.append(bounds.retainedBytes(), bounds::writeTo));
            } catch (DiskCacheException _) {
                // Without room, they are decoded for each scan.
            }
            return bounds;
        }
    }
}
