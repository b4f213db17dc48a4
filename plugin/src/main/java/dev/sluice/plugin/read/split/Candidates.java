package dev.sluice.plugin.read.split;

import dev.sluice.datafile.index.RowRanges;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.pruning.Selection;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.predicate.TupleDomain;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/**
 * The files of one chunk that a scan has not pruned so far.
 *
 * @param selection what the scan's own predicate says of them
 * @param rows by position, for the files of which an index has left only some rows
 * @param dynamicPredicate the last that they were held against
 */
record Candidates(
        Selection selection, BitSet files, Map<Integer, RowRanges> rows, TupleDomain<ColumnHandle> dynamicPredicate) {
    static Candidates of(Selection selection) {
        return new Candidates(selection, selection.positions(), Map.of(), TupleDomain.all());
    }

    LiveChunk chunk() {
        return selection.chunk();
    }

    Candidates with(BitSet fewer) {
        return new Candidates(selection, fewer, rows, dynamicPredicate);
    }

    Candidates withRows(Map<Integer, RowRanges> fewer) {
        Map<Integer, RowRanges> both = new HashMap<>(rows);
        fewer.forEach((file, ranges) -> both.merge(file, ranges, RowRanges::intersect));
        return new Candidates(selection, files, both, dynamicPredicate);
    }

    Candidates heldAgainst(TupleDomain<ColumnHandle> predicate) {
        return new Candidates(selection, files, rows, predicate);
    }
}
