package dev.sluice.plugin.procedure.register;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_TABLE;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.inject.Inject;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.metastore.MetastoreFactory;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.folder.EnclosingTable;
import dev.sluice.optimizeprocedure.folder.FolderContents;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.handshake.Claim;
import dev.sluice.plugin.config.CatalogConfig;
import dev.sluice.plugin.config.ProcedureProperties;
import dev.sluice.plugin.ddl.Schemas;
import dev.sluice.plugin.ddl.TableLocations;
import dev.sluice.plugin.ddl.TableProperties;
import dev.sluice.plugin.ddl.TableRemoval;
import dev.sluice.plugin.job.Jobs;
import dev.sluice.plugin.procedure.SystemProcedures;
import dev.sluice.plugin.read.statistics.StatisticsFiles;
import dev.sluice.plugin.security.LocationChecks;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.procedure.Procedure;
import jakarta.annotation.Nullable;
import java.util.Map;
import java.util.Set;

/** The procedures that tie names to tables. */
public final class RegistrationProcedures {
    private static final String SCHEMA_NAME = "SCHEMA_NAME";
    private static final String TABLE_NAME = "TABLE_NAME";

    private final Transactions transactions;
    private final LocationChecks locations;
    private final MetastoreFactory metastores;
    private final Snapshots snapshots;
    private final StatisticsFiles statistics;
    private final TableRemoval removal;
    private final Jobs jobs;
    private final boolean registerEnabled;

    @Inject
    RegistrationProcedures(
            Transactions transactions,
            MetastoreFactory metastores,
            Snapshots snapshots,
            StatisticsFiles statistics,
            TableRemoval removal,
            LocationChecks locations,
            Jobs jobs,
            CatalogConfig config) {
        this.locations = locations;
        this.transactions = transactions;
        this.metastores = metastores;
        this.snapshots = snapshots;
        this.statistics = statistics;
        this.removal = removal;
        this.jobs = jobs;
        this.registerEnabled = config.isRegisterTableEnabled();
    }

    public Set<Procedure> all() {
        Procedure.Argument schema = new Procedure.Argument(SCHEMA_NAME, VARCHAR);
        Procedure.Argument table = new Procedure.Argument(TABLE_NAME, VARCHAR);
        return Set.of(
                SystemProcedures.of(
                        "register_table",
                        this,
                        "registerTable",
                        schema,
                        table,
                        new Procedure.Argument("TABLE_LOCATION", VARCHAR)),
                SystemProcedures.of("unregister_table", this, "unregisterTable", schema, table),
                SystemProcedures.of(
                        "flush_metadata_cache",
                        this,
                        "flushMetadataCache",
                        new Procedure.Argument(SCHEMA_NAME, VARCHAR, false, null),
                        new Procedure.Argument(TABLE_NAME, VARCHAR, false, null)));
    }

    public void registerTable(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            String schemaName,
            String tableName,
            String location) {
        try (ThreadContextClassLoader _ =
                new ThreadContextClassLoader(getClass().getClassLoader())) {
            if (!registerEnabled) {
                throw new TrinoException(
                        PERMISSION_DENIED,
                        "register_table is disabled. Set delta.register-table-procedure.enabled=true in the catalog to allow it");
            }
            SchemaTableName name = SystemProcedures.tableName(schemaName, tableName);
            accessControl.checkCanCreateTable(
                    null,
                    name,
                    Map.of(TableProperties.LOCATION, SystemProcedures.required("table_location", location)));
            SluiceTransaction transaction = transactions.outsideTransaction(session);
            Schemas.get(transaction, name.getSchemaName());
            TableStorage storage = TableLocations.validate(session, transaction, location, INVALID_PROCEDURE_ARGUMENT);
            TableEntry table = new TableEntry(name, storage.root().toString(), false);
            snapshots.invalidate(storage);
            if (!new TableFolder(storage).hasLog()) {
                // Before the tables below a mistyped folder are read.
                throw new TrinoException(
                        SLUICE_INVALID_TABLE,
                        "No Delta log found in %s%s".formatted(storage.root(), whatToDo(storage)));
            }
            locations.checkNewName(session, accessControl, transaction, name, storage);
            // Reading the log refuses a wrong location now, rather than in every later query.
            Snapshot latest = transaction.latest(session, table);
            Claim.ofExisting(
                    latest,
                    name,
                    ProcedureProperties.unwritable(session),
                    jobs.start(session, "registration of " + name),
                    () -> transaction.metastore().createTable(table, session.getUser(), session.getQueryId()));
        }
    }

    private static String whatToDo(TableStorage storage) {
        return EnclosingTable.of(storage)
                .map(", which lies inside the Delta table at %s. Give that folder as the location"::formatted)
                .orElseGet(() -> FolderContents.of(storage, Set.of()).hasFiles()
                        ? ". Give the folder that holds _delta_log, or make a table of Parquet files with system.convert_to_delta"
                        : ", which is empty or does not exist. Check its spelling");
    }

    public void unregisterTable(
            ConnectorSession session, ConnectorAccessControl accessControl, String schemaName, String tableName) {
        try (ThreadContextClassLoader _ =
                new ThreadContextClassLoader(getClass().getClassLoader())) {
            SchemaTableName name = SystemProcedures.tableName(schemaName, tableName);
            accessControl.checkCanDropTable(null, name);
            SluiceTransaction transaction = transactions.outsideTransaction(session);
            removal.unregister(
                    session, transaction, transaction.entry(name).orElseThrow(() -> new TableNotFoundException(name)));
        }
    }

    public void flushMetadataCache(ConnectorSession session, @Nullable String schemaName, @Nullable String tableName) {
        try (ThreadContextClassLoader _ =
                new ThreadContextClassLoader(getClass().getClassLoader())) {
            if (schemaName == null && tableName == null) {
                metastores.flushCache();
                snapshots.invalidateAll();
                statistics.flushCache();
                return;
            }
            SchemaTableName name = SystemProcedures.tableName(schemaName, tableName);
            metastores.flushCache(name);
            SluiceTransaction transaction = transactions.outsideTransaction(session);
            transaction.entry(name).ifPresent(table -> {
                TableStorage storage = transaction.storage(session, table.location());
                snapshots.invalidate(storage);
                statistics.flushCache(storage);
            });
        }
    }
}
