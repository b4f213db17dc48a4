package dev.sluice.plugin.execute;

import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.function.table.TableFunctionProcessorProvider;

/** The splits and rows of one table function. */
public interface FunctionSource extends TableFunctionProcessorProvider {
    Class<? extends ConnectorTableFunctionHandle> handleType();

    ConnectorSplitSource splits(
            ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorTableFunctionHandle function);
}
