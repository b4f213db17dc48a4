package dev.sluice.plugin.procedure.maintain;

import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.inject.Inject;
import com.google.inject.Provider;
import dev.sluice.log.checkpoint.CheckpointScheduler;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.procedure.SystemProcedures;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.procedure.Procedure;
import java.util.Optional;

/** {@code CALL system.checkpoint}. */
public final class CheckpointProcedure implements Provider<Procedure> {
    private final Transactions transactions;
    private final CheckpointScheduler checkpoints;

    @Inject
    CheckpointProcedure(Transactions transactions, CheckpointScheduler checkpoints) {
        this.transactions = transactions;
        this.checkpoints = checkpoints;
    }

    @Override
    public Procedure get() {
        return SystemProcedures.of(
                "checkpoint",
                this,
                "checkpoint",
                new Procedure.Argument("SCHEMA_NAME", VARCHAR),
                new Procedure.Argument("TABLE_NAME", VARCHAR));
    }

    public void checkpoint(
            ConnectorSession session, ConnectorAccessControl accessControl, String schemaName, String tableName) {
        try (ThreadContextClassLoader _ =
                new ThreadContextClassLoader(getClass().getClassLoader())) {
            SchemaTableName name = SystemProcedures.tableName(schemaName, tableName);
            // Whoever may insert causes checkpoints anyway.
            accessControl.checkCanInsertIntoTable(null, name, Optional.empty());
            SluiceTransaction transaction = transactions.outsideTransaction(session);
            Snapshot latest = transaction.latest(
                    session, transaction.entry(name).orElseThrow(() -> new TableNotFoundException(name)));
            TableErrors.run(name, () -> checkpoints.checkpointNow(latest));
        }
    }
}
