package dev.sluice.plugin.procedure.clone;

import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static io.airlift.slice.SizeOf.instanceSize;

import dev.sluice.optimizeprocedure.clone.FileCopy;
import io.trino.spi.connector.ConnectorSplit;
import java.util.List;
import java.util.OptionalLong;

/** Files for one worker thread to copy. */
public record CopySplit(List<FileCopy> files) implements ConnectorSplit {
    private static final int FILE_BYTES = instanceSize(FileCopy.class) + instanceSize(OptionalLong.class);

    @Override
    public long getRetainedSizeInBytes() {
        return estimatedSizeOf(
                files, file -> FILE_BYTES + estimatedSizeOf(file.source()) + estimatedSizeOf(file.target()));
    }
}
