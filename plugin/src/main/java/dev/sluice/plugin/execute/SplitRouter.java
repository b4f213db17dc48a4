package dev.sluice.plugin.execute;

import com.google.inject.Inject;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.read.split.SluiceSplitManager;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import java.util.Set;

/** Asks a scan's owner for its splits: a procedure, a table function or else the ordinary read path. */
public final class SplitRouter implements ConnectorSplitManager {
    private final SluiceSplitManager scans;
    private final ProcedureRegistry procedures;
    private final FunctionSources functions;
    private final Transactions transactions;

    @Inject
    SplitRouter(
            SluiceSplitManager scans,
            ProcedureRegistry procedures,
            FunctionSources functions,
            Transactions transactions) {
        this.scans = scans;
        this.procedures = procedures;
        this.functions = functions;
        this.transactions = transactions;
    }

    @Override
    public ConnectorSplitSource getSplits(
            ConnectorTransactionHandle transactionHandle,
            ConnectorSession session,
            ConnectorTableHandle handle,
            Set<ColumnHandle> dynamicFilterColumns,
            Constraint constraint) {
        if (handle instanceof SluiceTable table && table.execution().orElse(null) instanceof Execution execution) {
            SluiceTransaction transaction = transactions.get(transactionHandle, session);
            return new RetryableSplits(
                    procedures.onWorkers(execution).splits(session, transaction, execution, table, constraint),
                    transaction);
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
