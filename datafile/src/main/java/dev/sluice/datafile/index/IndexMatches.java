package dev.sluice.datafile.index;

import java.util.BitSet;
import java.util.Map;
import java.util.Optional;

/**
 * What the indexes leave of a chunk's candidates.
 *
 * @param partialFiles by position, the files of which only some rows may match
 */
public record IndexMatches(BitSet files, Map<Integer, RowRanges> partialFiles, int prunedByBloom, int prunedBySorted) {
    /** Empty for a file of which any row may match. */
    public Optional<RowRanges> rows(int position) {
        return Optional.ofNullable(partialFiles.get(position));
    }
}
