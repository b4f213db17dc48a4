package dev.sluice.plugin.procedure.load;

import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static io.airlift.slice.SizeOf.instanceSize;

import dev.sluice.optimizeprocedure.source.SourceCutter;
import dev.sluice.optimizeprocedure.source.SourcePart;
import io.airlift.slice.SizeOf;
import io.trino.spi.SplitWeight;
import io.trino.spi.connector.ConnectorSplit;

/**
 * A part of a file to read.
 *
 * @param fileIndex the file's position among those of the statement
 */
public record LoadSplit(SourcePart part, int fileIndex, double weight) implements ConnectorSplit {
    private static final double MIN_WEIGHT = 0.05;

    static LoadSplit of(SourcePart part, int fileIndex, SourceCutter cutter) {
        return new LoadSplit(part, fileIndex, Math.clamp(cutter.share(part), MIN_WEIGHT, 1));
    }

    @Override
    public SplitWeight getSplitWeight() {
        return SplitWeight.fromProportion(weight);
    }

    @Override
    public long getRetainedSizeInBytes() {
        return instanceSize(LoadSplit.class)
                + estimatedSizeOf(part.file().path())
                + SizeOf.sizeOfObjectArray(part.parquet()
                        .map(parquet -> parquet.match().stored().size())
                        .orElse(0));
    }
}
