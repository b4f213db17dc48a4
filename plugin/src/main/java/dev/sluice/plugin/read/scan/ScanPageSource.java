package dev.sluice.plugin.read.scan;

import dev.sluice.plugin.catalog.TableErrors;
import io.trino.plugin.base.metrics.LongCount;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.EmptyPageSource;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.metrics.Metrics;
import jakarta.annotation.Nullable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/** The rows of one split. */
final class ScanPageSource implements ConnectorPageSource {
    private static final Metrics PRUNED = new Metrics(Map.of("splitsPrunedOnWorker", new LongCount(1)));

    private final SchemaTableName table;
    private final ConnectorPageSource rows;
    private final List<ScanPage.Channel> channels;
    private final RowTester tester;
    private final LateFilter lateFilter;
    private boolean excluded;

    ScanPageSource(
            SchemaTableName table,
            ConnectorPageSource rows,
            List<ScanPage.Channel> channels,
            RowTester tester,
            LateFilter lateFilter) {
        this.table = table;
        this.rows = rows;
        this.channels = channels;
        this.tester = tester;
        this.lateFilter = lateFilter;
    }

    /** For a split whose file was never opened. */
    static ConnectorPageSource pruned() {
        return new EmptyPageSource() {
            @Override
            public Metrics getMetrics() {
                return PRUNED;
            }
        };
    }

    @Override
    public @Nullable SourcePage getNextSourcePage() {
        try {
            excluded = excluded || lateFilter.excludesFile();
            SourcePage page = excluded ? null : rows.getNextSourcePage();
            return page == null || !tester.narrow(page) ? null : new ScanPage(table, page, channels);
        } catch (TrinoException e) {
            throw TableErrors.named(table, e);
        }
    }

    @Override
    public boolean isFinished() {
        return excluded || rows.isFinished();
    }

    @Override
    public CompletableFuture<?> isBlocked() {
        return rows.isBlocked();
    }

    @Override
    public long getCompletedBytes() {
        return rows.getCompletedBytes();
    }

    @Override
    public OptionalLong getCompletedPositions() {
        return rows.getCompletedPositions();
    }

    @Override
    public long getReadTimeNanos() {
        return rows.getReadTimeNanos();
    }

    @Override
    public Metrics getMetrics() {
        return excluded ? rows.getMetrics().mergeWith(PRUNED) : rows.getMetrics();
    }

    @Override
    public void close() throws IOException {
        rows.close();
    }
}
