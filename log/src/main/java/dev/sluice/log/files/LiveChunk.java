package dev.sluice.log.files;

import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.bounds.ColumnBounds;
import dev.sluice.log.schema.ColumnRef;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;

/** A chunk as one version sees it. Versions share the chunk and differ in the mask of removed entries. */
public final class LiveChunk {
    private final FileChunk files;
    private final BitSet removed;
    private final DecodeBudget budget;

    public LiveChunk(FileChunk files) {
        this(files, new BitSet(0), DecodeBudget.none());
    }

    private LiveChunk(FileChunk files, BitSet removed, DecodeBudget budget) {
        this.files = files;
        this.removed = removed;
        this.budget = budget;
    }

    public FileChunk files() {
        return files;
    }

    /** The same chunk for a scan that may keep what it decodes. */
    public LiveChunk withBudget(DecodeBudget scanBudget) {
        return new LiveChunk(files, removed, scanBudget);
    }

    public List<ColumnBounds> dataBounds(List<ColumnRef> columns) {
        return files.dataBounds(columns, budget);
    }

    /** Bounds that can be asked only about their summary, which also covers removed entries. */
    public List<ColumnBounds> dataSummaries(List<ColumnRef> columns) {
        return files.dataSummaries(columns, budget);
    }

    public ColumnBounds partitionBounds(ColumnRef column) {
        return files.partitionBounds(column, budget);
    }

    public int liveCount() {
        return files.count() - removed.cardinality();
    }

    /** The live positions, in a set that the caller may change. */
    public BitSet live() {
        BitSet live = new BitSet(files.count());
        live.set(0, files.count());
        live.andNot(removed);
        return live;
    }

    public List<AddFile> liveActions() {
        return live().stream().mapToObj(files.actions()).toList();
    }

    public List<RemoveFile> removals(long deletionTimestamp) {
        return live().stream()
                .mapToObj(position -> files.removal(position, deletionTimestamp))
                .toList();
    }

    /** Masks the entries that later commits ended. */
    public LiveChunk without(SupersededFiles superseded) {
        return without(position -> superseded.mayContain(files.pathHash(position))
                && superseded.contains(files.path(position), files.deletionVector(position)));
    }

    public LiveChunk without(IntPredicate ended) {
        BitSet mask = (BitSet) removed.clone();
        for (int position = 0; position < files.count(); position++) {
            if (ended.test(position)) {
                mask.set(position);
            }
        }
        return mask.equals(removed) ? this : new LiveChunk(files, mask, budget);
    }

    public long retainedBytes() {
        return files.retainedBytes() + removed.size() / Byte.SIZE;
    }
}
