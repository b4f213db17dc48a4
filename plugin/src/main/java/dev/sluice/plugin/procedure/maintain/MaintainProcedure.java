package dev.sluice.plugin.procedure.maintain;

import static java.util.stream.Collectors.joining;

import dev.sluice.metastore.Metastore;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.execute.CallProcedure;
import dev.sluice.plugin.execute.CoordinatorProcedure;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Parameter;
import dev.sluice.plugin.execute.Signature;
import dev.sluice.plugin.execute.VisibleTables;
import dev.sluice.plugin.procedure.vacuum.Vacuums;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import io.airlift.log.Logger;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.connector.SchemaTableName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** {@code ALTER TABLE EXECUTE maintain}, and {@code CALL system.maintain} for one table or a schema. */
public record MaintainProcedure(Transactions transactions, Maintenance maintenance)
        implements CoordinatorProcedure<MaintainProcedure.Plan>, CallProcedure {
    private static final Logger LOG = Logger.get(MaintainProcedure.class);

    public record Plan(TableEntry table) implements ConnectorTableExecuteHandle {}

    @Override
    public Signature signature() {
        return Signature.of("maintain");
    }

    @Override
    public Plan prepare(Invocation invocation) {
        // The vacuum is the step that needs the most.
        Vacuums.checkCanVacuum(invocation.accessControl(), invocation.name());
        return new Plan(invocation.table());
    }

    @Override
    public Map<String, Long> execute(ConnectorSession session, SluiceTransaction transaction, Plan plan) {
        return maintenance.run(session, transaction, plan.table());
    }

    @Override
    public Signature callSignature() {
        return Signature.of("maintain", Parameter.SCHEMA_NAME, Parameter.TABLE_NAME.optional());
    }

    @Override
    public void call(Invocation invocation) {
        if (invocation.get(Parameter.TABLE_NAME).isEmpty()) {
            maintainSchema(
                    invocation.session(), invocation.accessControl(), invocation.schemaName(Parameter.SCHEMA_NAME));
        } else {
            checkRights(invocation.accessControl(), invocation.name());
            maintenance.run(
                    invocation.session(),
                    invocation.transaction(),
                    invocation.transaction().existing(invocation.name()));
        }
    }

    private void maintainSchema(ConnectorSession session, ConnectorAccessControl accessControl, String schema) {
        Metastore metastore = transactions.outsideTransaction(session).metastore();
        if (accessControl.filterSchemas(null, Set.of(schema)).isEmpty()
                || metastore.getSchema(schema).isEmpty()) {
            throw new SchemaNotFoundException(schema);
        }
        List<SchemaTableName> names = VisibleTables.in(metastore, accessControl, schema);
        Map<SchemaTableName, RuntimeException> failures = new LinkedHashMap<>();
        for (int index = 0; index < names.size(); index++) {
            SchemaTableName name = names.get(index);
            LOG.info(
                    "Maintaining %s, table %s of %s, in query %s", name, index + 1, names.size(), session.getQueryId());
            // Anew for each table, so that no snapshot stays pinned and no entry is hours old.
            SluiceTransaction transaction = transactions.outsideTransaction(session);
            try {
                VisibleTables.delta(transaction.metastore(), name).ifPresent(table -> {
                    checkRights(accessControl, name);
                    maintenance.run(session, transaction, table);
                });
            } catch (RuntimeException e) {
                if (Thread.currentThread().isInterrupted()) {
                    throw e;
                }
                failures.put(name, e);
            }
        }
        if (!failures.isEmpty()) {
            throw summary(failures, names.size());
        }
    }

    private void checkRights(ConnectorAccessControl accessControl, SchemaTableName table) {
        Vacuums.checkCanVacuum(accessControl, table);
        // Trino checks this for the EXECUTE form.
        accessControl.checkCanExecuteTableProcedure(null, table, signature().upperCaseName());
    }

    private static TrinoException summary(Map<SchemaTableName, RuntimeException> failures, int tables) {
        RuntimeException first = failures.values().iterator().next();
        String reasons = failures.entrySet().stream()
                .map(failure -> "%s: %s".formatted(failure.getKey(), reason(failure.getKey(), failure.getValue())))
                .collect(joining("; "));
        return new TrinoException(
                first instanceof TrinoException known ? known::getErrorCode : StandardErrorCode.GENERIC_INTERNAL_ERROR,
                "Maintenance failed for %s of %s tables, and the others are done. %s"
                        .formatted(failures.size(), tables, reasons),
                first);
    }

    /** Without the table's name. */
    static String reason(SchemaTableName table, RuntimeException failure) {
        return failure instanceof TrinoException known
                ? known.getRawMessage().replace("Table %s: ".formatted(table), "")
                : failure.toString();
    }
}
