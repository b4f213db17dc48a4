package dev.sluice.datafile.read;

import com.google.common.collect.ImmutableList;
import dev.sluice.datafile.skipping.RowRun;
import java.util.Iterator;
import java.util.List;

/** Hands out the positions of the rows that are read, in their order. The Parquet reader's own ignore skipped pages. */
final class RowPositions {
    private final Iterator<RowRun> runs;
    private long next;
    private long end;

    RowPositions(List<RowRun> runs) {
        this.runs = runs.iterator();
    }

    List<RowRun> take(int count) {
        ImmutableList.Builder<RowRun> taken = ImmutableList.builder();
        for (long remaining = count; remaining > 0; ) {
            if (next == end) {
                RowRun run = runs.next();
                next = run.first();
                end = next + run.count();
            }
            long length = Math.min(remaining, end - next);
            taken.add(new RowRun(next, length));
            next += length;
            remaining -= length;
        }
        return taken.build();
    }

    static long[] expand(List<RowRun> runs, int count) {
        long[] positions = new long[count];
        int index = 0;
        for (RowRun run : runs) {
            for (long row = run.first(); row < run.first() + run.count(); row++) {
                positions[index++] = row;
            }
        }
        return positions;
    }
}
