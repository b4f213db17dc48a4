package dev.sluice.plugin.procedure.index;

import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static io.airlift.slice.SizeOf.instanceSize;

import dev.sluice.optimizeprocedure.index.IndexBatch;
import io.trino.spi.connector.ConnectorSplit;

public record IndexSplit(IndexBatch batch) implements ConnectorSplit {
    @Override
    public long getRetainedSizeInBytes() {
        return instanceSize(IndexSplit.class)
                + estimatedSizeOf(
                        batch.files(), file -> instanceSize(IndexBatch.File.class) + estimatedSizeOf(file.path()));
    }
}
