package dev.sluice.plugin.procedure.optimize;

import dev.sluice.optimizeprocedure.compaction.BucketWriter;
import dev.sluice.optimizeprocedure.compaction.Workbench;
import dev.sluice.plugin.catalog.TableErrors;
import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.SchemaTableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Writes the buckets that are sent to it, and passes on the reports of files that readers wrote. */
final class RewriteSink implements ConnectorPageSink {
    private final SchemaTableName table;
    private final RewritePages pages;
    private final BucketWriter writer;
    private final List<Slice> reports = new ArrayList<>();

    RewriteSink(Optimization optimization, Workbench bench) {
        this.table = optimization.table().name();
        this.pages = new RewritePages(optimization.rewrite(), bench.types());
        this.writer = new BucketWriter(bench, optimization.rewrite());
    }

    @Override
    public CompletableFuture<?> appendPage(Page page) {
        reports.addAll(TableErrors.naming(table, () -> pages.receive(page, writer)));
        return NOT_BLOCKED;
    }

    @Override
    public CompletableFuture<Collection<Slice>> finish() {
        reports.add(TableErrors.naming(table, writer::finish).encode());
        return CompletableFuture.completedFuture(reports);
    }

    /** The reported files stay: a retry of this task gets the same reports again. */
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
