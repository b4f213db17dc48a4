package dev.sluice.plugin.monitor;

import com.google.inject.Inject;
import dev.sluice.plugin.catalog.CatalogThreads;
import dev.sluice.plugin.handle.Scan;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import java.util.Set;
import java.util.concurrent.Executor;

/** Observes the splits of every scan, and limits their rate. */
public final class MonitoredSplitManager implements ConnectorSplitManager {
    private final ConnectorSplitManager splits;
    private final Monitor monitor;
    private final Executor executor;
    private final int splitsPerSecond;

    @Inject
    MonitoredSplitManager(
            ConnectorSplitManager splits, Monitor monitor, CatalogThreads threads, SplitRateConfig config) {
        this.splits = splits;
        this.monitor = monitor;
        this.executor = threads.executor();
        this.splitsPerSecond = config.getMaxSplitsPerSecond();
    }

    @Override
    public ConnectorSplitSource getSplits(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorTableHandle handle,
            Set<ColumnHandle> dynamicFilterColumns,
            Constraint constraint) {
        ConnectorSplitSource source = splits.getSplits(transaction, session, handle, dynamicFilterColumns, constraint);
        return throttle(
                handle instanceof Scan scan
                        ? new ObservedSplitSource(source, scan.table().name(), monitor)
                        : source);
    }

    @Override
    public ConnectorSplitSource getSplits(
            ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorTableFunctionHandle function) {
        return throttle(splits.getSplits(transaction, session, function));
    }

    private ConnectorSplitSource throttle(ConnectorSplitSource source) {
        return splitsPerSecond == Integer.MAX_VALUE
                ? source
                : new ThrottledSplitSource(source, splitsPerSecond, executor);
    }
}
