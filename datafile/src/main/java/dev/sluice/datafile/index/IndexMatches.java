package dev.sluice.datafile.index;

import java.util.BitSet;
import java.util.Map;

/**
 * What the indexes leave of a chunk's candidates.
 *
 * @param partialFiles by position, the files of which only some rows may match
 */
public record IndexMatches(BitSet files, Map<Integer, RowRanges> partialFiles, int prunedByBloom, int prunedBySorted) {}
