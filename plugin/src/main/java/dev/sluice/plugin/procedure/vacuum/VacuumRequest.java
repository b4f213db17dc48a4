package dev.sluice.plugin.procedure.vacuum;

import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.log.transaction.TableRules;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.vacuum.VacuumMode;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Parameter;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import java.time.Duration;

/** A vacuum whose arguments and rights have been checked. */
public record VacuumRequest(TableEntry table, long retentionMillis, VacuumMode mode, boolean dryRun)
        implements ConnectorTableExecuteHandle, ConnectorTableFunctionHandle {
    static final Parameter<String> RETENTION = Parameter.text("retention", "How long replaced versions stay readable");
    static final Parameter<VacuumMode> MODE =
            Parameter.choice("mode", "'full' lists the folder, and 'lite' reads only the log", VacuumMode.class);

    static VacuumRequest of(Invocation invocation, boolean dryRun) {
        SchemaTableName name = invocation.name();
        Vacuums.checkCanVacuum(invocation.accessControl(), name);
        VacuumMode mode = invocation.get(MODE).orElse(VacuumMode.FULL);
        TableHeader header = invocation.snapshot().header();
        TableErrors.run(name, () -> TableRules.check(header, OperationKind.VACUUM_START));
        Duration retention =
                Retentions.choose(invocation.session(), name, header.configuration(), invocation.get(RETENTION));
        return new VacuumRequest(invocation.table(), retention.toMillis(), mode, dryRun);
    }
}
