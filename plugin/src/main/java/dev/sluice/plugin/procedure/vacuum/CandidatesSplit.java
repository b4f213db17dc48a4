package dev.sluice.plugin.procedure.vacuum;

import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static io.airlift.slice.SizeOf.instanceSize;

import dev.sluice.optimizeprocedure.folder.StoredFile;
import io.trino.spi.connector.ConnectorSplit;
import java.util.List;

/** Files that a vacuum would delete, which are the split's rows. */
public record CandidatesSplit(List<StoredFile> files) implements ConnectorSplit {
    private static final int FILE_BYTES = instanceSize(StoredFile.class);

    @Override
    public long getRetainedSizeInBytes() {
        return estimatedSizeOf(files, file -> FILE_BYTES + estimatedSizeOf(file.path()));
    }
}
