package dev.sluice.log.transaction;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_LIMIT_EXCEEDED;

import com.google.common.collect.Iterables;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionWriter;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.checksum.LiveFiles;
import dev.sluice.log.storage.TableStorage;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A first version that is put together on the local disk, since its files do not fit in memory as objects. */
final class SpooledCommit implements AutoCloseable {
    private static final Logger LOG = Logger.get(SpooledCommit.class);
    /** An object store takes a conditional write as one array. */
    private static final long MAX_UPLOAD_BYTES = Integer.MAX_VALUE - 8;

    private final TableStorage storage;
    private final Path file;
    private LiveFiles added = LiveFiles.NONE;

    SpooledCommit(TableStorage storage) throws IOException {
        this.storage = storage;
        this.file = Files.createTempFile("sluice-", ".tmp");
    }

    /** Returns the content without the streamed files, but with the row ids that they took. */
    CommitContent write(CommitContent content, StreamedFiles files) throws IOException {
        RowIds rowIds = new RowIds(content.header());
        List<Action> actions;
        try (OutputStream output = new BufferedOutputStream(Files.newOutputStream(file))) {
            // The domains come last, since one holds the highest row id.
            output.write(ActionWriter.toLines(
                    Iterables.filter(content.actions(), action -> !(action instanceof DomainMetadata))));
            files.forEachBatch(
                    batch -> append(output, batch.stream().map(rowIds::assign).toList()));
            actions = rowIds.withHighWaterMark(content.actions());
            output.write(ActionWriter.toLines(Iterables.filter(actions, DomainMetadata.class)));
        }
        if (storage.localPath(storage.root()).isEmpty() && Files.size(file) > MAX_UPLOAD_BYTES) {
            throw new TrinoException(
                    SLUICE_LIMIT_EXCEEDED,
                    "A commit of %s files takes %s bytes, and one to an object store can take 2 GB"
                            .formatted(added.count(), Files.size(file)));
        }
        return new CommitContent(CommitContent.apply(storage, Optional.empty(), actions, 0), actions);
    }

    private void append(OutputStream output, List<AddFile> batch) {
        byte[] lines = ActionWriter.toLines(batch);
        LiveFiles growth = new LiveFiles(
                batch.size(), batch.stream().mapToLong(AddFile::size).sum());
        synchronized (this) {
            added = added.plus(growth);
            try {
                output.write(lines);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    Path file() {
        return file;
    }

    LiveFiles added() {
        return added;
    }

    /** Never throws, since the commit may have landed. */
    @Override
    public void close() {
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            LOG.warn(e, "Cannot delete the temporary file %s", file);
        }
    }
}
