package dev.sluice.plugin.write;

import com.google.common.collect.Iterables;
import dev.sluice.datafile.write.SortingWriter;
import dev.sluice.log.action.AddFile;
import dev.sluice.plugin.catalog.TableErrors;
import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.SchemaTableName;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Writes new rows. */
record AppendSink(SchemaTableName table, NewRows rows, SortingWriter writer) implements ConnectorPageSink {
    @Override
    public CompletableFuture<?> appendPage(Page page) {
        TableErrors.run(table, () -> writer.write(rows.complete(page)));
        return NOT_BLOCKED;
    }

    @Override
    public void closeIdleWriters() {
        TableErrors.run(table, writer::closeIdleFiles);
    }

    @Override
    public CompletableFuture<Collection<Slice>> finish() {
        List<AddFile> files = TableErrors.naming(table, writer::finish);
        return CompletableFuture.completedFuture(writer.files()
                .heldBackFile()
                .map(content -> List.of(Fragments.encode(Iterables.getOnlyElement(files), content)))
                .orElseGet(() -> Fragments.encode(files)));
    }

    @Override
    public void abort() {
        writer.abort();
    }

    @Override
    public long getCompletedBytes() {
        return writer.writtenBytes();
    }

    @Override
    public long getMemoryUsage() {
        return writer.retainedBytes();
    }
}
