package dev.sluice.log.checkpoint.read;

import dev.sluice.log.action.ActionKind;
import dev.sluice.log.concurrent.Parallel;
import io.trino.parquet.metadata.BlockMetadata;
import java.util.BitSet;
import java.util.List;

/**
 * Takes runs of rows that are spread evenly over each file, with its first and last rows, where an ordered checkpoint has
 * its extremes. Runs touch far fewer pages than single rows would.
 *
 * @param share of all rows
 */
record SampleProbe(double share) implements RowProbe {
    private static final int MAX_RUN = 1024;
    private static final int MIN_RUN = 32;

    @Override
    public BitSet find(CheckpointFile file, BlockMetadata group, Parallel parallel) {
        List<BlockMetadata> withAdds = file.rowGroups().stream()
                .filter(other -> CheckpointFile.countActions(other, ActionKind.ADD) > 0)
                .toList();
        long first = withAdds.getFirst().fileRowCountOffset();
        long span = withAdds.getLast().fileRowCountOffset() + withAdds.getLast().rowCount() - first;
        long wanted = (long) Math.ceil(span * share);
        long runs = Math.max(2, Math.ceilDiv(wanted, MAX_RUN));
        long length = Math.min(span, Math.max(MIN_RUN, wanted / runs));
        BitSet rows = new BitSet();
        for (long run = 0; run < runs; run++) {
            long start = first + (span - length) * run / (runs - 1) - group.fileRowCountOffset();
            rows.set((int) Math.clamp(start, 0, group.rowCount()), (int)
                    Math.clamp(start + length, 0, group.rowCount()));
        }
        return rows;
    }
}
