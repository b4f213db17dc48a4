package dev.sluice.datafile.index;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import dev.sluice.log.files.FileChunk;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** A predicate put to a table's indexes. What they do not know, or cannot read, never prunes. Thread-safe. */
public final class IndexFilter {
    private final List<IndexSearch> searches;

    IndexFilter(List<IndexSearch> searches) {
        this.searches = List.copyOf(searches);
    }

    /** Whether any index can say anything about the predicate. */
    public boolean isUseful() {
        return !searches.isEmpty();
    }

    /** Waits for storage, so give it only the files that cheaper pruning has left. */
    public IndexMatches narrow(FileChunk files, BitSet candidates) {
        return narrow(position -> IndexedFile.of(files, position), candidates);
    }

    IndexMatches narrow(IntFunction<IndexedFile> files, BitSet candidates) {
        BitSet left = (BitSet) candidates.clone();
        Map<Integer, RowRanges> rows = new HashMap<>();
        Multiset<IndexKind> pruned = EnumMultiset.create(IndexKind.class);
        for (IndexSearch search : searches) {
            if (left.isEmpty()) {
                break;
            }
            search.search(left, files).forEach((position, ranges) -> {
                if (rows.merge(position, ranges, RowRanges::intersect).hasNoRows()) {
                    rows.remove(position);
                    left.clear(position);
                    pruned.add(search.kind());
                }
            });
        }
        return new IndexMatches(left, Map.copyOf(rows), pruned.count(IndexKind.BLOOM), pruned.count(IndexKind.SORTED));
    }
}
