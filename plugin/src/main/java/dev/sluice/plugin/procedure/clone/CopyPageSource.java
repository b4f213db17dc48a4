package dev.sluice.plugin.procedure.clone;

import dev.sluice.log.storage.TableStorage;
import dev.sluice.optimizeprocedure.clone.FileCopy;
import dev.sluice.optimizeprocedure.clone.Transfer;
import dev.sluice.plugin.catalog.TableErrors;
import io.trino.plugin.base.metrics.LongCount;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.metrics.Metrics;
import jakarta.annotation.Nullable;
import java.util.Iterator;
import java.util.Map;

/** Copies a split's files, a step for each call, so that Trino can share the thread, show progress and cancel. It has no rows. */
final class CopyPageSource implements ConnectorPageSource {
    private final SchemaTableName table;
    private final TableStorage source;
    private final TableStorage target;
    private final Iterator<FileCopy> files;
    private @Nullable Transfer transfer;
    private long copiedFiles;
    private long copiedBytes;
    private long nanos;

    CopyPageSource(SchemaTableName table, TableStorage source, TableStorage target, CopySplit split) {
        this.table = table;
        this.source = source;
        this.target = target;
        this.files = split.files().iterator();
    }

    @Override
    public @Nullable SourcePage getNextSourcePage() {
        long start = System.nanoTime();
        if (!isFinished()) {
            TableErrors.run(table, this::advance);
        }
        nanos += System.nanoTime() - start;
        // Trino takes a page without rows for progress, and calls again at once.
        return SourcePage.create(0);
    }

    private void advance() {
        if (transfer == null) {
            transfer = new Transfer(source, target, files.next());
        }
        if (!transfer.advance()) {
            copiedFiles++;
            copiedBytes += transfer.copiedBytes();
            close();
        }
    }

    @Override
    public boolean isFinished() {
        return transfer == null && !files.hasNext();
    }

    @Override
    public long getCompletedBytes() {
        return copiedBytes + (transfer == null ? 0 : transfer.copiedBytes());
    }

    @Override
    public long getReadTimeNanos() {
        return nanos;
    }

    @Override
    public Metrics getMetrics() {
        return new Metrics(Map.of("copiedFiles", new LongCount(copiedFiles)));
    }

    @Override
    public void close() {
        if (transfer != null) {
            transfer.close();
            transfer = null;
        }
    }
}
