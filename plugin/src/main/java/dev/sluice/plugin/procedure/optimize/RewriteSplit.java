package dev.sluice.plugin.procedure.optimize;

import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static io.airlift.slice.SizeOf.instanceSize;

import dev.sluice.optimizeprocedure.compaction.RewriteTask;
import io.trino.spi.connector.ConnectorSplit;

public record RewriteSplit(RewriteTask task) implements ConnectorSplit {
    /** Its numbers, and its share of a deletion vector and a tiling. */
    private static final long BYTES_PER_FILE = 200;

    @Override
    public long getRetainedSizeInBytes() {
        return instanceSize(RewriteSplit.class)
                + task.group().files().stream()
                        .mapToLong(file -> BYTES_PER_FILE + estimatedSizeOf(file.path()))
                        .sum();
    }
}
