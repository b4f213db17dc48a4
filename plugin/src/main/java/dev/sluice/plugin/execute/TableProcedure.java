package dev.sluice.plugin.execute;

import io.trino.spi.connector.ConnectorTableExecuteHandle;

/**
 * What {@code ALTER TABLE EXECUTE} can run.
 *
 * @param <P> the plan of one run. It travels as JSON, so make it a public record, and one of this procedure alone
 */
public sealed interface TableProcedure<P extends ConnectorTableExecuteHandle>
        permits CoordinatorProcedure, DistributedProcedure {
    Signature signature();

    /**
     * Checks the arguments and the caller's rights: Trino's file-based rules let anyone run any table procedure.
     * It changes nothing, since {@code EXPLAIN} calls it too.
     */
    P prepare(Invocation invocation);
}
