package dev.sluice.plugin.metadata;

import com.google.inject.Inject;
import dev.sluice.plugin.execute.ProcedureRegistry;
import dev.sluice.plugin.handle.ProcedureScan;
import dev.sluice.plugin.handle.Scan;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.procedure.load.FileScans;
import dev.sluice.plugin.procedure.load.FilesTable;
import dev.sluice.plugin.read.computed.ComputedPages;
import dev.sluice.plugin.read.computed.ComputedRows;
import dev.sluice.plugin.read.computed.Expressions;
import dev.sluice.plugin.read.computed.Formula;
import dev.sluice.plugin.read.rewrite.ViewAnswer;
import dev.sluice.plugin.read.rewrite.ViewPages;
import dev.sluice.plugin.read.scan.SluicePageSourceProvider;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.MemoryContext;
import java.util.List;
import java.util.Optional;

/** Lets a procedure, a view and {@code read_files} read their own splits, and hands all others to the ordinary read path. */
record PageSourceRouter(
        SluicePageSourceProvider scans,
        ComputedPages computed,
        ViewPages views,
        ProcedureRegistry procedures,
        FileScans files)
        implements ConnectorPageSourceProvider {

    @Inject
    PageSourceRouter {}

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
        if (handle instanceof FilesTable table) {
            return files.pages(session, table, split, columns, memory);
        }
        if (handle instanceof ProcedureScan scan) {
            ConnectorTableExecuteHandle plan = scan.execution();
            return procedures
                    .onWorkers(plan)
                    .pageSource(
                            session,
                            plan,
                            split,
                            columns.stream().map(SluiceColumn.class::cast).toList(),
                            memory);
        }
        if (handle instanceof ComputedRows rows) {
            List<Formula> outputs =
                    Expressions.all(columns, Expressions::toFormula).orElseThrow();
            return computed.pages(session, rows, split, outputs, dynamicFilter, memory);
        }
        if (handle instanceof ViewAnswer answer) {
            return views.pages(session, answer, split, columns, memory);
        }
        return scans.pages(session, (Scan) handle, split, columns, dynamicFilter, memory);
    }
}
