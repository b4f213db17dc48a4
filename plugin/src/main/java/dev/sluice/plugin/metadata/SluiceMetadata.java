package dev.sluice.plugin.metadata;

import dev.sluice.plugin.ddl.Schemas;
import dev.sluice.plugin.execute.ProcedureRegistry;
import dev.sluice.plugin.metadata.AlterDispatcher.Alterations;
import dev.sluice.plugin.metadata.ScanDispatcher.Readers;
import dev.sluice.plugin.metadata.WriteDispatcher.Writers;
import dev.sluice.plugin.procedure.load.FileScans;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.connector.ConnectorSession;

/** One transaction's answers to Trino. Each interface hands one kind of call to the services that it names. */
record SluiceMetadata(
        SluiceTransaction transaction,
        Schemas schemas,
        Listings listings,
        Readers readers,
        FileScans files,
        Writers writers,
        Alterations alterations,
        ViewServices viewServices,
        ProcedureRegistry procedures)
        implements SchemaDispatcher,
                FilesDispatcher,
                WriteDispatcher,
                AlterDispatcher,
                ExecuteDispatcher,
                MaterializedViewDispatcher {

    @Override
    public void cleanupQuery(ConnectorSession session) {
        transaction.endStatement(session);
    }
}
