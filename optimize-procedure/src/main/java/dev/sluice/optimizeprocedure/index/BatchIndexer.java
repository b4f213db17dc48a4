package dev.sluice.optimizeprocedure.index;

import com.google.common.io.Closer;
import dev.sluice.datafile.index.DamagedSegmentException;
import dev.sluice.datafile.index.IndexBuilder;
import dev.sluice.datafile.index.IndexDefinition;
import dev.sluice.datafile.index.IndexedFile;
import dev.sluice.datafile.read.DataFileRange;
import dev.sluice.datafile.read.DataFileReader;
import dev.sluice.datafile.read.ReadRequest;
import dev.sluice.log.error.Failures;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.storage.LogPaths;
import dev.sluice.log.storage.TableStorage;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import jakarta.annotation.Nullable;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;

/** Reads a batch of files and writes their segments, a page at a time so that the caller can stop. */
public final class BatchIndexer implements Closeable {
    private final TableStorage storage;
    private final ReadRequest request;
    private final Iterator<IndexBatch.File> files;
    private final IndexBuilder builder;
    private @Nullable OpenFile open;
    private long readerBytes;
    private long completedBytes;
    private boolean finished;

    private record OpenFile(IndexBatch.File file, ConnectorPageSource rows) {}

    public BatchIndexer(
            TableStorage storage,
            ColumnMappingMode mappingMode,
            IndexBatch batch,
            TypeMapping types,
            ParquetReaderOptions options) {
        TypeMapping exact = types.exact();
        List<ColumnRef> columns =
                batch.indexes().stream().map(IndexDefinition::column).toList();
        this.storage = storage;
        this.request = ReadRequest.of(mappingMode, columns, exact, options);
        this.files = batch.files().iterator();
        this.builder = new IndexBuilder(
                storage,
                batch.indexes(),
                columns.stream().map(column -> exact.toTrino(column.type())).toList());
    }

    /** Does a little of the work. Returns false once the segments are written. */
    public boolean advance() {
        try {
            if (open != null) {
                read(open);
            } else if (files.hasNext()) {
                open = open(files.next());
            } else if (!finished) {
                builder.finish();
                finished = true;
            }
            return !finished;
        } catch (IOException | UncheckedIOException | DamagedSegmentException e) {
            throw Failures.storeFailure("write an index of", storage.root(), e);
        }
    }

    /** Deleted rows are read too, since time travel and a restore bring them back. */
    private OpenFile open(IndexBatch.File file) {
        DataFileRange whole = DataFileRange.whole(
                storage.resolve(file.path()), file.size(), file.modificationTime(), file.rowCount());
        return new OpenFile(
                file, DataFileReader.open(storage.fileSystem(), whole, request, bytes -> readerBytes = bytes));
    }

    private void read(OpenFile current) throws IOException {
        IndexBatch.File file = current.file();
        SourcePage page = current.rows().getNextSourcePage();
        if (page != null) {
            builder.add(file.path(), page.getPage());
        }
        if (current.rows().isFinished()) {
            builder.endFile(new IndexedFile(LogPaths.key(file.path()), file.size(), file.modificationTime()));
            completedBytes += current.rows().getCompletedBytes();
            open = null;
            current.rows().close();
        }
    }

    public long completedBytes() {
        return completedBytes;
    }

    public long retainedBytes() {
        return readerBytes + builder.retainedBytes();
    }

    /** Before the end, removes what was written. */
    @Override
    public void close() throws IOException {
        try (Closer closer = Closer.create()) {
            if (!finished) {
                closer.register(builder::abort);
            }
            if (open != null) {
                closer.register(open.rows());
                open = null;
            }
        }
    }
}
