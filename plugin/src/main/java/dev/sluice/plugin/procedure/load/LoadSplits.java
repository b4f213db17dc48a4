package dev.sluice.plugin.procedure.load;

import dev.sluice.log.concurrent.Parallel;
import dev.sluice.optimizeprocedure.convert.SourceFolder;
import dev.sluice.optimizeprocedure.source.SourceCutter;
import dev.sluice.optimizeprocedure.source.SourcePart;
import io.trino.spi.connector.ConnectorSplit;
import java.util.List;
import java.util.function.Consumer;

/** Hands a statement's files to the workers, and counts what must come back. */
final class LoadSplits {
    private int files;
    private long splits;
    private long footerRows;

    private LoadSplits() {}

    /** @param footerRows the rows of the Parquet files */
    record Handed(long splits, long footerRows) {}

    static Handed handOut(
            SourceCutter cutter, List<SourceFolder.Entry> files, Parallel parallel, Consumer<ConnectorSplit> output) {
        LoadSplits count = new LoadSplits();
        cutter.cut(files, parallel, parts -> {
            parts.forEach(part -> output.accept(LoadSplit.of(part, count.files, cutter)));
            count.files++;
            count.splits += parts.size();
            count.footerRows +=
                    parts.getFirst().parquet().map(SourcePart.Parquet::rowCount).orElse(0L);
        });
        return new Handed(count.splits, count.footerRows);
    }
}
