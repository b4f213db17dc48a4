package dev.sluice.plugin.procedure.load;

import com.google.common.collect.Lists;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.optimizeprocedure.convert.Footers;
import dev.sluice.optimizeprocedure.convert.ParquetFolder;
import dev.sluice.optimizeprocedure.load.ColumnMatch;
import dev.sluice.optimizeprocedure.load.PendingFiles;
import io.trino.spi.connector.ConnectorSplit;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Cuts a load's files into splits, and checks each footer against the table while the workers read the files before it. */
record LoadSplits(Load load, PendingFiles pending, Footers footers, TypeMapping types, long maxSplitBytes) {
    private static final int FILES_PER_BATCH = 200;
    private static final double MIN_WEIGHT = 0.05;

    /** What went to the workers. */
    record Handed(PendingFiles pending, long rows) {}

    Handed handOut(Parallel parallel, Consumer<ConnectorSplit> output) {
        long rows = 0;
        for (List<Integer> batch : Lists.partition(
                IntStream.range(0, pending.files().size()).boxed().toList(), FILES_PER_BATCH)) {
            for (List<LoadSplit> splits : parallel.map(batch, this::cut)) {
                rows += splits.getFirst().rowCount();
                splits.forEach(output);
            }
        }
        return new Handed(pending, rows);
    }

    private List<LoadSplit> cut(int fileIndex) {
        ParquetFolder.Entry file = pending.files().get(fileIndex);
        return footers.inspect(file, footer -> {
            ColumnMatch match = ColumnMatch.of(
                    footer, footers.folder().locate(file).path(), load.schema(), load.ignoreExtraColumns(), types);
            long count = Math.ceilDiv(file.size(), maxSplitBytes);
            long length = Math.ceilDiv(file.size(), count);
            double weight = Math.clamp((double) length / maxSplitBytes, MIN_WEIGHT, 1);
            return LongStream.range(0, count)
                    .mapToObj(index ->
                            new LoadSplit(file, fileIndex, footer.rowCount(), match, index * length, length, weight))
                    .toList();
        });
    }
}
