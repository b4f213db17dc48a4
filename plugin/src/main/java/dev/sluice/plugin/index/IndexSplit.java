package dev.sluice.plugin.index;

import dev.sluice.optimizeprocedure.index.IndexBatch;
import io.trino.spi.connector.ConnectorSplit;
import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static io.airlift.slice.SizeOf.instanceSize;

public record IndexSplit(IndexBatch batch) implements ConnectorSplit {
    @Override
    public long getRetainedSizeInBytes() {
        return instanceSize(IndexSplit.class)
                + estimatedSizeOf(batch.files(), file -> instanceSize(IndexBatch.File.class) + estimatedSizeOf(file.path()));
    }
}
