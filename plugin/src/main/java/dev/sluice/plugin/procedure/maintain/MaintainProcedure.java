package dev.sluice.plugin.procedure.maintain;

import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;

import com.google.inject.Inject;
import com.google.inject.Provider;
import dev.sluice.metastore.Metastore;
import dev.sluice.plugin.procedure.SystemProcedures;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import io.airlift.log.Logger;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.procedure.Procedure;
import jakarta.annotation.Nullable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** {@code CALL system.maintain}, for one table or a schema. */
public final class MaintainProcedure implements Provider<Procedure> {
    private static final Logger LOG = Logger.get(MaintainProcedure.class);

    private final Transactions transactions;
    private final Maintenance maintenance;

    @Inject
    MaintainProcedure(Transactions transactions, Maintenance maintenance) {
        this.transactions = transactions;
        this.maintenance = maintenance;
    }

    @Override
    public Procedure get() {
        return SystemProcedures.of(
                "maintain",
                this,
                "maintain",
                new Procedure.Argument("SCHEMA_NAME", VARCHAR),
                new Procedure.Argument("TABLE_NAME", VARCHAR, false, null));
    }

    public void maintain(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            String schemaName,
            @Nullable String tableName) {
        try (ThreadContextClassLoader _ =
                new ThreadContextClassLoader(getClass().getClassLoader())) {
            if (tableName == null) {
                maintainSchema(
                        session,
                        accessControl,
                        SystemProcedures.required("schema_name", schemaName).toLowerCase(ENGLISH));
                return;
            }
            SchemaTableName name = SystemProcedures.tableName(schemaName, tableName);
            checkRights(accessControl, name);
            SluiceTransaction transaction = transactions.outsideTransaction(session);
            maintenance.run(
                    session, transaction, transaction.entry(name).orElseThrow(() -> new TableNotFoundException(name)));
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

    private static void checkRights(ConnectorAccessControl accessControl, SchemaTableName table) {
        Maintenance.checkCanMaintain(accessControl, table);
        // Trino checks this for the EXECUTE form.
        accessControl.checkCanExecuteTableProcedure(null, table, MaintainTable.NAME);
    }

    private static TrinoException summary(Map<SchemaTableName, RuntimeException> failures, int transaction) {
        RuntimeException first = failures.values().iterator().next();
        String reasons = failures.entrySet().stream()
                .map(failure -> "%s: %s".formatted(failure.getKey(), reason(failure.getKey(), failure.getValue())))
                .collect(joining("; "));
        return new TrinoException(
                first instanceof TrinoException known ? known::getErrorCode : StandardErrorCode.GENERIC_INTERNAL_ERROR,
                "Maintenance failed for %s of %s tables, and the others are done. %s"
                        .formatted(failures.size(), transaction, reasons),
                first);
    }

    /** Without the table's name. */
    static String reason(SchemaTableName table, RuntimeException failure) {
        return failure instanceof TrinoException known
                ? known.getRawMessage().replace("Table %s: ".formatted(table), "")
                : failure.toString();
    }
}
