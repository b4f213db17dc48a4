package dev.sluice.plugin.procedure.restore;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.optimizeprocedure.restore.Restore;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.commit.TableTransactions;
import dev.sluice.plugin.config.ProcedureProperties;
import dev.sluice.plugin.execute.CallProcedure;
import dev.sluice.plugin.execute.CoordinatorProcedure;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Parameter;
import dev.sluice.plugin.execute.Signature;
import dev.sluice.plugin.job.Jobs;
import dev.sluice.plugin.procedure.AsOf;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.SchemaTableName;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** {@code CALL system.restore} and {@code ALTER TABLE EXECUTE restore}. */
public record RestoreProcedure(TableTransactions commits, TypeMapping types, Jobs jobs)
        implements CoordinatorProcedure<RestoreProcedure.Plan>, CallProcedure {
    /** @param readVersion the version that the commit must directly follow */
    public record Plan(TableEntry table, long readVersion, long version, Optional<String> timestamp)
            implements ConnectorTableExecuteHandle {}

    @Override
    public Signature callSignature() {
        return Signature.of("restore", Parameter.SCHEMA_NAME, Parameter.TABLE_NAME, AsOf.VERSION, AsOf.TIMESTAMP);
    }

    @Override
    public void call(Invocation invocation) {
        execute(invocation.session(), invocation.transaction(), prepare(invocation));
    }

    @Override
    public Signature signature() {
        return Signature.of("restore", AsOf.VERSION, AsOf.TIMESTAMP, AsOf.AS_OF);
    }

    @Override
    public Plan prepare(Invocation invocation) {
        ConnectorAccessControl accessControl = invocation.accessControl();
        SchemaTableName name = invocation.name();
        AsOf asOf = AsOf.of(invocation);
        if (asOf.isLatest()) {
            throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, "Give the version or the timestamp to restore");
        }
        invocation.checkCanInsert();
        accessControl.checkCanDeleteFromTable(null, name, Optional.empty());
        TableEntry table = invocation.table();
        Snapshot wanted = asOf.readable(invocation, table, types);
        Snapshot current = invocation.snapshot();
        Job job = jobs.start(invocation.session(), "check of a restore of " + name);
        if (!TableErrors.naming(name, () -> new Restore(current, wanted, job).definition())
                .isEmpty()) {
            // It takes back what only someone who may alter the table could have done.
            accessControl.checkCanSetTableProperties(null, name, Map.of());
        }
        return new Plan(table, current.version(), wanted.version(), asOf.time().map(Instant::toString));
    }

    @Override
    public Map<String, Long> execute(ConnectorSession session, SluiceTransaction transaction, Plan plan) {
        SchemaTableName name = plan.table().name();
        Snapshot current = transaction.at(session, plan.table(), plan.readVersion());
        Job job = jobs.start(session, "restore of %s to version %s".formatted(name, plan.version()));
        Snapshot wanted = transaction.at(session, plan.table(), plan.version());
        return TableErrors.naming(
                name,
                () -> new Restore(current, wanted, job)
                        .run(
                                name,
                                plan.timestamp(),
                                ProcedureProperties.unwritable(session),
                                commits.begin(session, name, current)::commit));
    }
}
