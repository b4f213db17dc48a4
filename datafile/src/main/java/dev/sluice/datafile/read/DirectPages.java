package dev.sluice.datafile.read;

import io.trino.parquet.ParquetDataSource;
import io.trino.parquet.reader.ParquetReader;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.metrics.Metrics;
import jakarta.annotation.Nullable;
import java.io.IOException;
import java.util.List;

/** Pages from storage, through one reader. */
record DirectPages(ParquetReader reader, RowPositions positions, List<Projection.Channel> channels)
        implements StoredPages {
    @Override
    public @Nullable Batch next() throws IOException {
        SourcePage page = reader.nextPage();
        return page == null ? null : new Batch(page, positions.take(page.getPositionCount()));
    }

    @Override
    public ParquetDataSource source() {
        return reader.getDataSource();
    }

    @Override
    public Metrics metrics() {
        return reader.getMetrics();
    }

    @Override
    public BytesBySource bytes() {
        return new BytesBySource(0, 0, source().getReadBytes());
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }
}
