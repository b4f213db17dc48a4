package dev.sluice.plugin.read.statistics;

import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.inject.Inject;
import com.google.inject.Provider;
import dev.sluice.metastore.TableEntry;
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
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Optional;

/** {@code CALL system.drop_extended_stats}. */
final class DropExtendedStatistics implements Provider<Procedure> {
    private final Transactions transactions;
    private final StatisticsFiles files;

    @Inject
    DropExtendedStatistics(Transactions transactions, StatisticsFiles files) {
        this.transactions = transactions;
        this.files = files;
    }

    @Override
    public Procedure get() {
        MethodType signature = MethodType.methodType(
                void.class, ConnectorSession.class, ConnectorAccessControl.class, String.class, String.class);
        try {
            return new Procedure(
                    "system",
                    "drop_extended_stats",
                    List.of(
                            new Procedure.Argument("SCHEMA_NAME", VARCHAR),
                            new Procedure.Argument("TABLE_NAME", VARCHAR)),
                    MethodHandles.lookup().bind(this, "drop", signature));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    void drop(ConnectorSession session, ConnectorAccessControl accessControl, String schemaName, String tableName) {
        try (ThreadContextClassLoader _ =
                new ThreadContextClassLoader(getClass().getClassLoader())) {
            SchemaTableName name = SystemProcedures.tableName(schemaName, tableName);
            accessControl.checkCanInsertIntoTable(null, name, Optional.empty());
            SluiceTransaction transaction = transactions.outsideTransaction(session);
            TableEntry table = transaction.entry(name).orElseThrow(() -> new TableNotFoundException(name));
            TableErrors.run(name, () -> files.drop(transaction.storage(session, table.location())));
        }
    }
}
