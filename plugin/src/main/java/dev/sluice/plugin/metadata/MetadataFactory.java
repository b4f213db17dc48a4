package dev.sluice.plugin.metadata;

import com.google.inject.Inject;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.plugin.commit.Leftovers;
import dev.sluice.plugin.commit.StatementCommits;
import dev.sluice.plugin.ddl.DateRangeCheck;
import dev.sluice.plugin.ddl.Schemas;
import dev.sluice.plugin.ddl.TableCreation;
import dev.sluice.plugin.ddl.TableRemoval;
import dev.sluice.plugin.ddl.TableSettings;
import dev.sluice.plugin.execute.ProcedureRegistry;
import dev.sluice.plugin.read.answers.Answers;
import dev.sluice.plugin.read.statistics.Statistics;
import dev.sluice.plugin.read.systemtable.MetadataTables;
import dev.sluice.plugin.security.EngineAccessControl;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.write.Inserts;
import dev.sluice.plugin.write.merge.RowChanges;
import io.trino.spi.connector.ConnectorMetadata;

/** The services that {@link SluiceMetadata} dispatches to. They hold no state of a transaction. */
public record MetadataFactory(
        Schemas schemas,
        Listings listings,
        TableDescriptions descriptions,
        MetadataTables metadataTables,
        TableCreation creation,
        TableRemoval removal,
        StatementCommits commits,
        TypeMapping types,
        Inserts inserts,
        RowChanges rowChanges,
        ProcedureRegistry procedures,
        TableSettings settings,
        DateRangeCheck dates,
        Answers answers,
        Leftovers leftovers,
        Statistics statistics,
        EngineAccessControl accessControl) {
    @Inject
    public MetadataFactory {}

    public ConnectorMetadata create(SluiceTransaction transaction) {
        return new SluiceMetadata(this, transaction);
    }
}
