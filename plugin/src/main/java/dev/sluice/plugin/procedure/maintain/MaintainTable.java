package dev.sluice.plugin.procedure.maintain;

import com.google.inject.Inject;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.execute.CoordinatorProcedure;
import dev.sluice.plugin.execute.Execution;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.TableProcedureExecutionMode;
import io.trino.spi.connector.TableProcedureMetadata;
import java.util.List;
import java.util.Map;

/** {@code ALTER TABLE EXECUTE maintain}. */
public final class MaintainTable implements CoordinatorProcedure {
    static final String NAME = "MAINTAIN";

    private final Maintenance maintenance;

    public record Run(TableEntry table) implements Execution {
        @Override
        public String procedure() {
            return NAME;
        }
    }

    @Inject
    MaintainTable(Maintenance maintenance) {
        this.maintenance = maintenance;
    }

    @Override
    public TableProcedureMetadata signature() {
        return new TableProcedureMetadata(NAME, TableProcedureExecutionMode.coordinatorOnly(), List.of());
    }

    @Override
    public Execution prepare(Invocation invocation) {
        Maintenance.checkCanMaintain(
                invocation.accessControl(), invocation.table().name());
        return new Run(invocation.table().entry());
    }

    @Override
    public Map<String, Long> execute(ConnectorSession session, SluiceTransaction transaction, Execution execution) {
        return maintenance.run(session, transaction, ((Run) execution).table());
    }
}
