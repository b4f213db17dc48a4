package dev.sluice.plugin.metadata;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Provides;
import com.google.inject.Scopes;
import com.google.inject.Singleton;
import dev.sluice.plugin.config.Services;
import dev.sluice.plugin.ddl.Schemas;
import dev.sluice.plugin.execute.ProcedureRegistry;
import dev.sluice.plugin.procedure.load.FileScans;
import io.trino.spi.connector.ConnectorPageSinkProvider;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorSplitManager;

public final class MetadataModule implements Module {
    @Override
    public void configure(Binder binder) {
        Services.bind(
                binder,
                TableDescriptions.class,
                Listings.class,
                TransactionCommits.class,
                ScanDispatcher.Readers.class);
        Services.bind(binder, WriteDispatcher.Writers.class, AlterDispatcher.Alterations.class);
        binder.install(new MaterializedViewModule());
        binder.bind(ConnectorSplitManager.class).to(SplitRouter.class).in(Scopes.SINGLETON);
        Services.bind(binder, PageSinkRouter.class);
        binder.bind(ConnectorPageSinkProvider.class).to(PageSinkRouter.class);
        // One for each scan.
        binder.bind(ConnectorPageSourceProvider.class).to(PageSourceRouter.class);
    }

    @Provides
    @Singleton
    static MetadataFactory metadata(
            Schemas schemas,
            Listings listings,
            ScanDispatcher.Readers readers,
            FileScans files,
            WriteDispatcher.Writers writers,
            AlterDispatcher.Alterations alterations,
            MaterializedViewDispatcher.ViewServices views,
            ProcedureRegistry procedures) {
        return transaction -> new SluiceMetadata(
                transaction, schemas, listings, readers, files, writers, alterations, views, procedures);
    }
}
