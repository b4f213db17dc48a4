package dev.sluice.log.pruning;

import java.util.BitSet;

/** Takes files until they are sure to hold some number of rows. Not thread-safe. */
public final class FirstFiles {
    private long missingRows;

    public FirstFiles(long rows) {
        this.missingRows = rows;
    }

    /** @param candidates some of the selection's files */
    public BitSet take(Selection selection, BitSet candidates) {
        BitSet taken = new BitSet();
        for (int file = candidates.nextSetBit(0); file >= 0 && !isSatisfied(); file = candidates.nextSetBit(file + 1)) {
            taken.set(file);
            if (selection.verdict(file) == Verdict.ALL_ROWS) {
                missingRows -= selection.chunk().files().liveRowCount(file).orElse(0);
            }
        }
        return taken;
    }

    public boolean isSatisfied() {
        return missingRows <= 0;
    }
}
