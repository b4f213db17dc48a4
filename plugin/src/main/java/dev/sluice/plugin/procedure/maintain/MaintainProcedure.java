package dev.sluice.plugin.procedure.maintain;

import com.google.common.collect.ImmutableList;
import dev.sluice.log.error.Failures;
import dev.sluice.metastore.Metastore;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.ddl.DroppedTables;
import dev.sluice.plugin.ddl.DroppedTables.Kept;
import dev.sluice.plugin.execute.CallProcedure;
import dev.sluice.plugin.execute.CoordinatorProcedure;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Parameter;
import dev.sluice.plugin.execute.Signature;
import dev.sluice.plugin.execute.VisibleTables;
import dev.sluice.plugin.procedure.undrop.VisibleDrops;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** {@code ALTER TABLE EXECUTE maintain}, and {@code CALL system.maintain} for one table, a schema or the catalog. */
public record MaintainProcedure(Transactions transactions, Maintenance maintenance, VisibleDrops drops)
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
        return Signature.of("maintain", Parameter.SCHEMA_NAME.optional(), Parameter.TABLE_NAME.optional());
    }

    @Override
    public void call(Invocation invocation) {
        if (invocation.get(Parameter.TABLE_NAME).isEmpty()) {
            new Round(invocation.session(), invocation.accessControl()).run(schemas(invocation));
        } else {
            checkRights(invocation.accessControl(), invocation.name());
            maintenance.run(
                    invocation.session(),
                    invocation.transaction(),
                    invocation.transaction().existing(invocation.name()));
        }
    }

    private static List<String> schemas(Invocation invocation) {
        Metastore metastore = invocation.transaction().metastore();
        ConnectorAccessControl accessControl = invocation.accessControl();
        if (invocation.get(Parameter.SCHEMA_NAME).isEmpty()) {
            return ImmutableList.sortedCopyOf(accessControl.filterSchemas(null, Set.copyOf(metastore.listSchemas())));
        }
        String schema = invocation.schemaName(Parameter.SCHEMA_NAME);
        if (accessControl.filterSchemas(null, Set.of(schema)).isEmpty()
                || metastore.getSchema(schema).isEmpty()) {
            throw new SchemaNotFoundException(schema);
        }
        return List.of(schema);
    }

    /** One call for many tables, which goes on past those that fail. */
    private final class Round {
        private final ConnectorSession session;
        private final ConnectorAccessControl accessControl;
        private final List<RuntimeException> failures = new ArrayList<>();
        private final List<String> reasons = new ArrayList<>();

        Round(ConnectorSession session, ConnectorAccessControl accessControl) {
            this.session = session;
            this.accessControl = accessControl;
        }

        void run(List<String> schemas) {
            List<SchemaTableName> names = new ArrayList<>();
            List<Kept> expired = new ArrayList<>();
            SluiceTransaction listing = transactions.outsideTransaction(session);
            for (String schema : schemas) {
                attempt(failure -> "The schema %s: %s".formatted(schema, Failures.reason(failure)), () -> {
                    names.addAll(VisibleTables.in(listing.metastore(), accessControl, schema));
                    drops.recorded(session, accessControl, listing, schema).stream()
                            .filter(Kept::hasExpired)
                            .forEach(expired::add);
                });
            }
            int total = failures.size() + expired.size() + names.size();
            // First, since a dropped clone keeps files from its source's vacuum.
            DroppedTables.clonesFirst(expired)
                    .forEach(kept -> attempt(kept.table().name(), () -> purge(kept)));
            for (int index = 0; index < names.size(); index++) {
                SchemaTableName name = names.get(index);
                LOG.info(
                        "Maintaining %s, table %s of %s, in query %s",
                        name, index + 1, names.size(), session.getQueryId());
                attempt(name, () -> maintain(listing, name));
            }
            if (!failures.isEmpty()) {
                throw new TrinoException(
                        failures.getFirst() instanceof TrinoException known
                                ? known::getErrorCode
                                : StandardErrorCode.GENERIC_INTERNAL_ERROR,
                        "Maintenance failed for %s of %s tables, and the others are done. %s"
                                .formatted(failures.size(), total, String.join("; ", reasons)),
                        failures.getFirst());
            }
        }

        private void maintain(SluiceTransaction listing, SchemaTableName name) {
            // Anew for each table, so that no snapshot stays pinned and no entry is hours old.
            SluiceTransaction transaction = transactions.after(session, listing);
            VisibleTables.delta(transaction.metastore(), name).ifPresent(table -> {
                checkRights(accessControl, name);
                maintenance.run(session, transaction, table);
            });
        }

        /** Whoever dropped the table has asked for this, so it takes no more rights than the table's vacuum did. */
        private void purge(Kept kept) {
            checkRights(accessControl, kept.table().name());
            kept.purgeUnlessNeeded();
        }

        private void attempt(SchemaTableName table, Runnable work) {
            attempt(failure -> "%s: %s".formatted(table, reason(table, failure)), work);
        }

        private void attempt(Function<RuntimeException, String> reason, Runnable work) {
            try {
                work.run();
            } catch (RuntimeException e) {
                if (Thread.currentThread().isInterrupted()) {
                    throw e;
                }
                failures.add(e);
                reasons.add(reason.apply(e));
            }
        }
    }

    private void checkRights(ConnectorAccessControl accessControl, SchemaTableName table) {
        Vacuums.checkCanVacuum(accessControl, table);
        // Trino checks this for the EXECUTE form.
        accessControl.checkCanExecuteTableProcedure(null, table, signature().upperCaseName());
    }

    /** Without the table's name. */
    static String reason(SchemaTableName table, RuntimeException failure) {
        return failure instanceof TrinoException known
                ? known.getRawMessage().replace("Table %s: ".formatted(table), "")
                : failure.toString();
    }
}
