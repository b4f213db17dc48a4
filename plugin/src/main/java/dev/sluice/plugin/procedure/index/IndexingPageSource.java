package dev.sluice.plugin.procedure.index;

import dev.sluice.optimizeprocedure.index.BatchIndexer;
import dev.sluice.plugin.catalog.TableErrors;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SourcePage;
import jakarta.annotation.Nullable;
import java.io.IOException;

/** Indexes a split's files where it runs, so that no key crosses the network. It returns no rows. */
final class IndexingPageSource implements ConnectorPageSource {
    private final SchemaTableName table;
    private final BatchIndexer indexer;
    private final MemoryContext memory;
    private boolean finished;

    IndexingPageSource(SchemaTableName table, BatchIndexer indexer, MemoryContext memory) {
        this.table = table;
        this.indexer = indexer;
        this.memory = memory;
    }

    @Override
    public synchronized @Nullable SourcePage getNextSourcePage() {
        if (!finished) {
            finished = !TableErrors.naming(table, indexer::advance);
            memory.setBytes(indexer.retainedBytes());
        }
        return null;
    }

    @Override
    public synchronized boolean isFinished() {
        return finished;
    }

    @Override
    public long getCompletedBytes() {
        return indexer.completedBytes();
    }

    @Override
    public long getReadTimeNanos() {
        return 0;
    }

    @Override
    public synchronized void close() throws IOException {
        finished = true;
        indexer.close();
    }
}
