package dev.sluice.plugin.execute;

import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import java.util.Map;

/** A table procedure that runs on one thread of the coordinator, which Trino interrupts to cancel it. */
public non-sealed interface CoordinatorProcedure<P extends ConnectorTableExecuteHandle> extends TableProcedure<P> {
    /** Returns the metrics. */
    Map<String, Long> execute(ConnectorSession session, SluiceTransaction transaction, P plan);
}
