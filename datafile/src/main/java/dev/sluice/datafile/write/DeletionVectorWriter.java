package dev.sluice.datafile.write;

import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.deletionvector.DeletionVector;
import dev.sluice.log.deletionvector.DeletionVectorFile;
import dev.sluice.log.storage.FileIds;
import dev.sluice.log.storage.TableStorage;
import io.trino.filesystem.Location;
import io.trino.memory.context.AggregatedMemoryContext;
import jakarta.annotation.Nullable;
import java.io.IOException;
import java.io.OutputStream;

/** Writes deletion vectors, many to a file. */
public final class DeletionVectorWriter {
    private static final int TARGET_FILE_BYTES = 2 << 20;

    private final CreatedFiles files;
    private final FileIds ids;
    private @Nullable DeletionVectorFile open;
    private long writtenBytes;

    public DeletionVectorWriter(TableStorage storage) {
        this.files = new CreatedFiles(storage);
        this.ids = storage.fileIds();
    }

    /** The descriptor may be committed only after {@link #finish()}. */
    public DeletionVectorDescriptor write(DeletionVector vector) {
        if (open == null) {
            open = new DeletionVectorFile(ids.next());
        }
        DeletionVectorDescriptor descriptor = open.append(vector);
        if (open.size() >= TARGET_FILE_BYTES) {
            flush();
        }
        return descriptor;
    }

    /** On return every vector is durable. */
    public void finish() {
        flush();
        files.syncFolders();
    }

    public void abort() {
        open = null;
        files.deleteAll();
    }

    public long writtenBytes() {
        return writtenBytes;
    }

    private void flush() {
        if (open == null) {
            return;
        }
        Location location = files.locate(open.name());
        try {
            try (OutputStream output =
                    files.create(location, AggregatedMemoryContext.newSimpleAggregatedMemoryContext())) {
                open.writeTo(output);
            }
            files.syncFile(location);
        } catch (IOException | RuntimeException e) {
            throw CreatedFiles.writeFailure(location, e);
        }
        writtenBytes += open.size();
        open = null;
    }
}
