package dev.sluice.plugin.procedure.register;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_TABLE;
import static dev.sluice.plugin.execute.Parameter.SCHEMA_NAME;
import static dev.sluice.plugin.execute.Parameter.TABLE_NAME;

import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.dropped.DropMark;
import dev.sluice.optimizeprocedure.folder.EnclosingTable;
import dev.sluice.optimizeprocedure.folder.FolderContents;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.handshake.Claim;
import dev.sluice.plugin.config.CatalogConfig;
import dev.sluice.plugin.config.ProcedureProperties;
import dev.sluice.plugin.execute.CallProcedure;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Parameter;
import dev.sluice.plugin.execute.Signature;
import dev.sluice.plugin.job.Jobs;
import dev.sluice.plugin.procedure.FolderToName;
import dev.sluice.plugin.security.LocationChecks;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import java.util.Set;

/** {@code CALL system.register_table}: gives a name to the Delta table in a folder. */
record RegisterTable(LocationChecks locations, Snapshots snapshots, Jobs jobs, CatalogConfig config)
        implements CallProcedure {
    private static final Parameter<String> LOCATION =
            Parameter.text("table_location", "The folder that holds _delta_log").required();

    @Override
    public Signature callSignature() {
        return Signature.of("register_table", SCHEMA_NAME, TABLE_NAME, LOCATION);
    }

    @Override
    public void call(Invocation invocation) {
        FolderToName target = FolderToName.of(callSignature().name(), invocation, LOCATION, config);
        ConnectorSession session = invocation.session();
        SluiceTransaction transaction = invocation.transaction();
        DeltaTable folder = target.folder();
        TableEntry table = target.entry();
        snapshots.invalidate(folder);
        // Before the tables below a mistyped folder are read.
        if (!folder.log().exists()) {
            throw new TrinoException(
                    SLUICE_INVALID_TABLE,
                    "No Delta log found in %s%s".formatted(folder.root(), whatToDo(folder.storage())));
        }
        new DropMark(new TableFolder(folder)).checkAbsent();
        locations.checkNewName(session, invocation.accessControl(), transaction, table.name(), folder.storage());

        // Reading the log refuses a wrong location now, rather than in every later query.
        Snapshot latest = transaction.latest(session, table);
        Claim.ofExisting(
                latest,
                table.name(),
                ProcedureProperties.unwritable(session),
                jobs.start(session, "registration of " + table.name()),
                () -> transaction.metastore().createTable(table, session.getUser(), session.getQueryId()));
    }

    private static String whatToDo(TableStorage storage) {
        return EnclosingTable.of(storage)
                .map(", which lies inside the Delta table at %s. Give that folder as the location"::formatted)
                .orElseGet(() -> FolderContents.of(storage, Set.of()).hasFiles()
                        ? ". Give the folder that holds _delta_log, or make a table of Parquet files with system.convert_to_delta"
                        : ", which is empty or does not exist. Check its spelling");
    }
}
