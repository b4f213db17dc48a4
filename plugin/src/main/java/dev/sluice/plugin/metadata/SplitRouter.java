package dev.sluice.plugin.metadata;

import com.google.inject.Inject;
import dev.sluice.plugin.catalog.CatalogThreads;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.config.ScanConfig;
import dev.sluice.plugin.execute.FunctionSources;
import dev.sluice.plugin.execute.ProcedureRegistry;
import dev.sluice.plugin.execute.ProcedureSplits;
import dev.sluice.plugin.handle.AnswerTable;
import dev.sluice.plugin.handle.ProcedureScan;
import dev.sluice.plugin.handle.Scan;
import dev.sluice.plugin.monitor.Monitor;
import dev.sluice.plugin.monitor.ObservedSplitSource;
import dev.sluice.plugin.monitor.ThrottledSplitSource;
import dev.sluice.plugin.procedure.load.FileScans;
import dev.sluice.plugin.procedure.load.FilesTable;
import dev.sluice.plugin.read.computed.ComputedRows;
import dev.sluice.plugin.read.computed.ComputedSplits;
import dev.sluice.plugin.read.rewrite.ViewAnswer;
import dev.sluice.plugin.read.rewrite.ViewSplits;
import dev.sluice.plugin.read.split.SluiceSplitManager;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import java.util.Set;

/** Asks a scan's owner for its splits: a procedure, a table function, a planned answer, a view or else the ordinary read path. It observes them, and limits their rate. */
record SplitRouter(
        SluiceSplitManager scans,
        ComputedSplits computed,
        ViewSplits views,
        ProcedureRegistry procedures,
        FunctionSources functions,
        FileScans files,
        Transactions transactions,
        Monitor monitor,
        CatalogThreads threads,
        ScanConfig config)
        implements ConnectorSplitManager {

    @Inject
    SplitRouter {}

    @Override
    public ConnectorSplitSource getSplits(
            ConnectorTransactionHandle transactionHandle,
            ConnectorSession session,
            ConnectorTableHandle handle,
            Set<ColumnHandle> dynamicFilterColumns,
            Constraint constraint) {
        SluiceTransaction transaction = transactions.get(transactionHandle, session);
        if (handle instanceof FilesTable table) {
            return throttle(files.splits(session, transaction, table));
        }
        // A statement declares the scan of its target itself, as far as a dynamic filter has narrowed it.
        if (handle instanceof Scan scan && scan.rowIds().isEmpty()) {
            transaction.addRead(scan.table());
        }
        ConnectorSplitSource source =
                switch (handle) {
                    case ProcedureScan scan -> ofProcedure(session, transaction, scan);
                    case ComputedRows rows ->
                        computed.splits(session, transaction, rows, dynamicFilterColumns, constraint);
                    case ViewAnswer answer -> views.splits(session, transaction, answer);
                    case AnswerTable aggregation ->
                        transaction.statement(session).answer(aggregation).toSplitSource();
                    default -> scans.splits(session, transaction, (Scan) handle, dynamicFilterColumns, constraint);
                };
        return throttle(new ObservedSplitSource(source, ((Scan) handle).table().name(), monitor));
    }

    private ConnectorSplitSource ofProcedure(
            ConnectorSession session, SluiceTransaction transaction, ProcedureScan scan) {
        ConnectorTableExecuteHandle plan = scan.execution();
        return ProcedureSplits.start(
                threads.executor(),
                transaction.statement(session).splitStateTaken(),
                output -> TableErrors.naming(
                        scan.table().name(),
                        () -> procedures.onWorkers(plan).splits(session, transaction, plan, scan.table(), output)));
    }

    @Override
    public ConnectorSplitSource getSplits(
            ConnectorTransactionHandle transactionHandle,
            ConnectorSession session,
            ConnectorTableFunctionHandle function) {
        return throttle(
                functions.getTableFunctionProcessorProvider(function).splits(transactionHandle, session, function));
    }

    private ConnectorSplitSource throttle(ConnectorSplitSource source) {
        int splitsPerSecond = config.getMaxSplitsPerSecond();
        return splitsPerSecond == Integer.MAX_VALUE
                ? source
                : new ThrottledSplitSource(source, splitsPerSecond, threads.executor());
    }
}
