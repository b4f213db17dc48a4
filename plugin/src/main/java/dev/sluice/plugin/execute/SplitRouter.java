package dev.sluice.plugin.execute;

import com.google.inject.Inject;
import dev.sluice.plugin.catalog.CatalogThreads;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.handle.ProcedureScan;
import dev.sluice.plugin.handle.SluiceTable;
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
import java.util.concurrent.Executor;

/** Asks a scan's owner for its splits: a procedure, a table function or else the ordinary read path. */
public final class SplitRouter implements ConnectorSplitManager {
    private final SluiceSplitManager scans;
    private final ProcedureRegistry procedures;
    private final FunctionSources functions;
    private final Transactions transactions;
    private final Executor executor;

    @Inject
    SplitRouter(
            SluiceSplitManager scans,
            ProcedureRegistry procedures,
            FunctionSources functions,
            Transactions transactions,
            CatalogThreads threads) {
        this.scans = scans;
        this.procedures = procedures;
        this.functions = functions;
        this.transactions = transactions;
        this.executor = threads.executor();
    }

    @Override
    public ConnectorSplitSource getSplits(
            ConnectorTransactionHandle transactionHandle,
            ConnectorSession session,
            ConnectorTableHandle handle,
            Set<ColumnHandle> dynamicFilterColumns,
            Constraint constraint) {
        if (handle instanceof ProcedureScan(SluiceTable table, ConnectorTableExecuteHandle plan)) {
            SluiceTransaction transaction = transactions.get(transactionHandle, session);
            return ProcedureSplits.start(
                    executor,
                    transaction.statement(session).splitStateTaken(),
                    output -> TableErrors.naming(
                            table.name(),
                            () -> procedures.onWorkers(plan).splits(session, transaction, plan, table, output)));
        }
        return scans.getSplits(transactionHandle, session, handle, dynamicFilterColumns, constraint);
    }

    @Override
    public ConnectorSplitSource getSplits(
            ConnectorTransactionHandle transactionHandle,
            ConnectorSession session,
            ConnectorTableFunctionHandle function) {
        return functions.getTableFunctionProcessorProvider(function).splits(transactionHandle, session, function);
    }
}
