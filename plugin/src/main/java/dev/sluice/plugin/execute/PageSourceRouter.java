package dev.sluice.plugin.execute;

import com.google.inject.Inject;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.MemoryContext;
import java.util.List;
import java.util.Optional;

/** Lets a procedure read its own splits, and hands all others to the ordinary read path. */
public final class PageSourceRouter implements ConnectorPageSourceProvider {
    private final ConnectorPageSourceProvider scans;
    private final ProcedureRegistry procedures;

    @Inject
    PageSourceRouter(ConnectorPageSourceProvider scans, ProcedureRegistry procedures) {
        this.scans = scans;
        this.procedures = procedures;
    }

    @Override
    public ConnectorPageSource createPageSource(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorSplit split,
            ConnectorTableHandle handle,
            Optional<ConnectorTableCredentials> credentials,
            List<ColumnHandle> columns,
            DynamicFilter dynamicFilter,
            MemoryContext memory) {
        Optional<ConnectorPageSource> own = Optional.empty();
        if (handle instanceof SluiceTable table && table.execution().orElse(null) instanceof Execution execution) {
            own = procedures
                    .onWorkers(execution)
                    .pageSource(
                            session,
                            execution,
                            split,
                            columns.stream().map(SluiceColumn.class::cast).toList(),
                            memory);
        }
        return own.orElseGet(() -> scans.createPageSource(
                transaction, session, split, handle, credentials, columns, dynamicFilter, memory));
    }
}
