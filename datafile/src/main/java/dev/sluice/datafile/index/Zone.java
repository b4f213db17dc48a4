package dev.sluice.datafile.index;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.util.List;

/**
 * Consecutive rows of one data file, whose keys a segment knows in full. Each zone is true by itself, so no lost or
 * repeated zone can make an answer wrong.
 *
 * @param fileRows the rows of the whole file
 */
public record Zone(IndexedFile file, long fileRows, long firstRow, int rows) {
    public Zone withFile(IndexedFile other) {
        return new Zone(other, fileRows, firstRow, rows);
    }

    Range<Long> range() {
        return Range.closedOpen(firstRow, firstRow + rows);
    }

    /** The rows of a file that are in none of these zones of it, of which there is at least one. */
    static RowRanges rowsOutside(List<Zone> zones) {
        Zone first = zones.getFirst();
        if (zones.size() == 1 && first.rows() == first.fileRows()) {
            return new RowRanges(List.of());
        }
        RangeSet<Long> rows = TreeRangeSet.create();
        zones.forEach(zone -> rows.add(Range.closedOpen(0L, zone.fileRows())));
        zones.forEach(zone -> rows.remove(zone.range()));
        return RowRanges.of(rows);
    }
}
