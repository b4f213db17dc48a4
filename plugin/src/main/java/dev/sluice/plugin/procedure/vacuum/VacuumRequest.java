package dev.sluice.plugin.procedure.vacuum;

import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.vacuum.VacuumMode;
import dev.sluice.plugin.execute.Execution;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;

/** A vacuum whose arguments and rights have been checked. */
public record VacuumRequest(TableEntry table, long retentionMillis, VacuumMode mode, boolean dryRun)
        implements Execution, ConnectorTableFunctionHandle {
    static final String PROCEDURE = "VACUUM";

    @Override
    public String procedure() {
        return PROCEDURE;
    }
}
