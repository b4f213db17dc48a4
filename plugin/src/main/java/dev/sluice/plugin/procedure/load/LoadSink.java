package dev.sluice.plugin.procedure.load;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.connector.ConnectorPageSink;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Gives a load's rows to the sink of an insert, and adds the readers' reports to its fragments. */
final class LoadSink implements ConnectorPageSink {
    private final ConnectorPageSink insert;
    private final LoadRows rows;
    private final List<Slice> reports = new ArrayList<>();
    private long reportBytes;

    LoadSink(ConnectorPageSink insert, LoadRows rows) {
        this.insert = insert;
        this.rows = rows;
    }

    @Override
    public CompletableFuture<?> appendPage(Page page) {
        List<CompletableFuture<?>> appends = new ArrayList<>();
        rows.receive(page, received -> appends.add(insert.appendPage(received)), report -> {
            reports.add(report);
            reportBytes += report.getRetainedSize();
        });
        return CompletableFuture.allOf(appends.toArray(CompletableFuture<?>[]::new));
    }

    @Override
    public void closeIdleWriters() {
        insert.closeIdleWriters();
    }

    @Override
    public CompletableFuture<Collection<Slice>> finish() {
        return insert.finish().thenApply(written -> ImmutableList.copyOf(Iterables.concat(written, reports)));
    }

    @Override
    public void abort() {
        insert.abort();
    }

    @Override
    public long getCompletedBytes() {
        return insert.getCompletedBytes();
    }

    @Override
    public long getMemoryUsage() {
        return insert.getMemoryUsage() + reportBytes;
    }
}
