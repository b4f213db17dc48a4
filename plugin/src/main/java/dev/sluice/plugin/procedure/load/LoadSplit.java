package dev.sluice.plugin.procedure.load;

import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static io.airlift.slice.SizeOf.instanceSize;

import dev.sluice.optimizeprocedure.convert.ParquetFolder;
import dev.sluice.optimizeprocedure.load.ColumnMatch;
import io.airlift.slice.SizeOf;
import io.trino.spi.SplitWeight;
import io.trino.spi.connector.ConnectorSplit;

/**
 * A byte range of a file to load.
 *
 * @param fileIndex the file's position among those of the load
 */
public record LoadSplit(
        ParquetFolder.Entry file,
        int fileIndex,
        long rowCount,
        ColumnMatch match,
        long start,
        long length,
        double weight)
        implements ConnectorSplit {
    @Override
    public SplitWeight getSplitWeight() {
        return SplitWeight.fromProportion(weight);
    }

    @Override
    public long getRetainedSizeInBytes() {
        return instanceSize(LoadSplit.class)
                + estimatedSizeOf(file.path())
                + SizeOf.sizeOfObjectArray(match.stored().size());
    }
}
