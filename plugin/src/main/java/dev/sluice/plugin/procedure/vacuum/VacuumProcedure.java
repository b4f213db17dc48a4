package dev.sluice.plugin.procedure.vacuum;

import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.inject.Inject;
import com.google.inject.Provider;
import dev.sluice.plugin.execute.CoordinatorProcedure;
import dev.sluice.plugin.execute.Execution;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.procedure.Arguments;
import dev.sluice.plugin.procedure.SystemProcedures;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.TableProcedureExecutionMode;
import io.trino.spi.connector.TableProcedureMetadata;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.session.PropertyMetadata;
import jakarta.annotation.Nullable;
import java.util.List;
import java.util.Map;

/** {@code CALL system.vacuum} and {@code ALTER TABLE EXECUTE vacuum}. */
public final class VacuumProcedure implements CoordinatorProcedure, Provider<Procedure> {
    private static final String RETENTION = "retention";
    private static final String MODE = "mode";
    private static final String DRY_RUN = "dry_run";

    private final Transactions transactions;
    private final Vacuums vacuums;

    @Inject
    VacuumProcedure(Transactions transactions, Vacuums vacuums) {
        this.transactions = transactions;
        this.vacuums = vacuums;
    }

    @Override
    public Procedure get() {
        return SystemProcedures.of(
                "vacuum",
                this,
                "call",
                new Procedure.Argument("SCHEMA_NAME", VARCHAR),
                new Procedure.Argument("TABLE_NAME", VARCHAR),
                Arguments.optional("RETENTION", VARCHAR),
                Arguments.optional("MODE", VARCHAR));
    }

    public void call(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            String schemaName,
            String tableName,
            @Nullable String retention,
            @Nullable String mode) {
        try (ThreadContextClassLoader _ =
                new ThreadContextClassLoader(getClass().getClassLoader())) {
            SluiceTransaction transaction = transactions.outsideTransaction(session);
            vacuums.run(
                    session,
                    transaction,
                    Vacuums.request(
                            session,
                            accessControl,
                            transaction,
                            SystemProcedures.tableName(schemaName, tableName),
                            retention,
                            mode,
                            false));
        }
    }

    @Override
    public TableProcedureMetadata signature() {
        return new TableProcedureMetadata(
                VacuumRequest.PROCEDURE,
                TableProcedureExecutionMode.coordinatorOnly(),
                List.of(
                        PropertyMetadata.stringProperty(
                                RETENTION, "How long replaced versions stay readable", null, false),
                        PropertyMetadata.stringProperty(
                                MODE, "'full' lists the folder, and 'lite' reads only the log", null, false),
                        PropertyMetadata.booleanProperty(
                                DRY_RUN, "Count the files without deleting them", false, false)));
    }

    @Override
    public Execution prepare(Invocation invocation) {
        return Vacuums.request(
                invocation.session(),
                invocation.accessControl(),
                invocation.transaction(),
                invocation.table().name(),
                invocation.argument(RETENTION, String.class).orElse(null),
                invocation.argument(MODE, String.class).orElse(null),
                invocation.argument(DRY_RUN, Boolean.class).orElse(false));
    }

    @Override
    public Map<String, Long> execute(ConnectorSession session, SluiceTransaction transaction, Execution execution) {
        return vacuums.run(session, transaction, (VacuumRequest) execution);
    }
}
