package dev.sluice.plugin.procedure.restore;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.inject.Inject;
import com.google.inject.Provider;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.transaction.Operation;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.optimizeprocedure.restore.Restore;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.commit.StatementCommits;
import dev.sluice.plugin.commit.StatementWrite;
import dev.sluice.plugin.config.ProcedureProperties;
import dev.sluice.plugin.execute.CoordinatorProcedure;
import dev.sluice.plugin.execute.Execution;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.job.Jobs;
import dev.sluice.plugin.procedure.Arguments;
import dev.sluice.plugin.procedure.AsOf;
import dev.sluice.plugin.procedure.SystemProcedures;
import dev.sluice.plugin.read.statistics.StatisticsFiles;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableProcedureExecutionMode;
import io.trino.spi.connector.TableProcedureMetadata;
import io.trino.spi.procedure.Procedure;
import jakarta.annotation.Nullable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** {@code CALL system.restore} and {@code ALTER TABLE EXECUTE restore}. */
public final class RestoreProcedure implements CoordinatorProcedure, Provider<Procedure> {
    private final Transactions transactions;
    private final StatementCommits commits;
    private final StatisticsFiles statistics;
    private final TypeMapping types;
    private final Jobs jobs;

    @Inject
    RestoreProcedure(
            Transactions transactions,
            StatementCommits commits,
            StatisticsFiles statistics,
            TypeMapping types,
            Jobs jobs) {
        this.transactions = transactions;
        this.commits = commits;
        this.statistics = statistics;
        this.types = types;
        this.jobs = jobs;
    }

    @Override
    public Procedure get() {
        return SystemProcedures.of(
                "restore",
                this,
                "call",
                new Procedure.Argument("SCHEMA_NAME", VARCHAR),
                new Procedure.Argument("TABLE_NAME", VARCHAR),
                Arguments.VERSION,
                Arguments.TIMESTAMP);
    }

    public void call(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            String schemaName,
            String tableName,
            @Nullable Long version,
            @Nullable String timestamp) {
        try (ThreadContextClassLoader _ =
                new ThreadContextClassLoader(getClass().getClassLoader())) {
            SluiceTransaction transaction = transactions.outsideTransaction(session);
            execute(
                    session,
                    transaction,
                    plan(
                            session,
                            accessControl,
                            transaction,
                            SystemProcedures.tableName(schemaName, tableName),
                            AsOf.of(session, version, timestamp)));
        }
    }

    @Override
    public TableProcedureMetadata signature() {
        return new TableProcedureMetadata(
                RestorePlan.PROCEDURE,
                TableProcedureExecutionMode.coordinatorOnly(),
                List.of(Arguments.VERSION_PROPERTY, Arguments.TIMESTAMP_PROPERTY));
    }

    @Override
    public Execution prepare(Invocation invocation) {
        return plan(
                invocation.session(),
                invocation.accessControl(),
                invocation.transaction(),
                invocation.table().name(),
                AsOf.of(invocation));
    }

    private RestorePlan plan(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            SluiceTransaction transaction,
            SchemaTableName name,
            AsOf asOf) {
        if (asOf.isLatest()) {
            throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, "Give the version or the timestamp to restore");
        }
        accessControl.checkCanInsertIntoTable(null, name, Optional.empty());
        accessControl.checkCanDeleteFromTable(null, name, Optional.empty());
        TableEntry table = Arguments.existing(transaction, name);
        Snapshot wanted = asOf.readable(session, accessControl, transaction, table, types);
        Snapshot current = transaction.latest(session, table);
        Job job = jobs.start(session, "check of a restore of " + name);
        if (!TableErrors.naming(name, () -> new Restore(current, wanted, job).definition())
                .isEmpty()) {
            // It takes back what only someone who may alter the table could have done.
            accessControl.checkCanSetTableProperties(null, name, Map.of());
        }
        return new RestorePlan(
                table, current.version(), wanted.version(), asOf.time().map(Instant::toString));
    }

    @Override
    public Map<String, Long> execute(ConnectorSession session, SluiceTransaction transaction, Execution execution) {
        RestorePlan plan = (RestorePlan) execution;
        SchemaTableName name = plan.table().name();
        Snapshot current = transaction.at(session, plan.table(), plan.readVersion());
        Operation named = new Operation("RESTORE").withParameter("version", Long.toString(plan.version()));
        Operation restore = plan.timestamp()
                .map(time -> named.withParameter("timestamp", time))
                .orElse(named);
        Job job = jobs.start(session, "restore of %s to version %s".formatted(name, plan.version()));
        return TableErrors.naming(
                name,
                () -> new Restore(current, transaction.at(session, plan.table(), plan.version()), job)
                        .run(name, restore, ProcedureProperties.unwritable(session), (operation, actions, files) -> {
                            commits.commit(
                                    session,
                                    current,
                                    new StatementWrite(name, operation, List.of(), actions, List.of(), files));
                            statistics.forget(current.storage());
                        }));
    }
}
