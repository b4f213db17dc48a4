package dev.sluice.plugin.metadata;

import com.google.inject.Inject;
import dev.sluice.plugin.ddl.Schemas;
import dev.sluice.plugin.execute.ProcedureRegistry;
import dev.sluice.plugin.read.statistics.Statistics;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.connector.ConnectorMetadata;

/** The services that {@link SluiceMetadata} dispatches to. They hold no state of a transaction. */
public record MetadataFactory(
        Schemas schemas,
        Listings listings,
        ScanDispatcher.Readers readers,
        WriteDispatcher.Writers writers,
        AlterDispatcher.Alterations alterations,
        ProcedureRegistry procedures,

        Statistics statistics) {
    @Inject
    public MetadataFactory {}

    public ConnectorMetadata create(SluiceTransaction transaction) {
        return new SluiceMetadata(transaction, schemas, listings, readers, writers, alterations, this);
    }
}
