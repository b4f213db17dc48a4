package dev.sluice.datafile.read;

import dev.sluice.datafile.skipping.RowRun;
import io.trino.parquet.ParquetDataSource;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.metrics.Metrics;
import jakarta.annotation.Nullable;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The pages of a split's row groups, before any row is deleted. */
interface StoredPages extends Closeable {
    /** Null at the end. */
    @Nullable
    Batch next() throws IOException;

    /** Ends when the first page can be had without waiting for storage. */
    default CompletableFuture<?> ready() {
        return ConnectorPageSource.NOT_BLOCKED;
    }

    /** How the requested columns are had from these pages. */
    List<Projection.Channel> channels();

    ParquetDataSource source();

    Metrics metrics();

    BytesBySource bytes();

    /** @param rows the positions in the file of the page's rows */
    record Batch(SourcePage page, List<RowRun> rows) {}

    record BytesBySource(long memory, long disk, long storage) {}
}
