package dev.sluice.plugin.execute;

import io.trino.spi.connector.TableProcedureMetadata;

/** What {@code ALTER TABLE EXECUTE} can run. */
public sealed interface TableProcedure permits CoordinatorProcedure, DistributedProcedure {
    /** Trino wants the name in upper case. */
    TableProcedureMetadata signature();

    /** Checks the arguments and the caller's rights. It changes nothing, since {@code EXPLAIN} calls it too. */
    Execution prepare(Invocation invocation);
}
