package dev.sluice.plugin.index;

import static io.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import dev.sluice.datafile.index.Indexes;
import dev.sluice.optimizeprocedure.index.IndexMaintenance;
import dev.sluice.plugin.catalog.CatalogThreads;
import io.airlift.configuration.AbstractConfigurationAwareModule;

public final class IndexModule extends AbstractConfigurationAwareModule {
    @Override
    protected void setup(Binder binder) {
        configBinder(binder).bindConfig(IndexConfig.class);
    }

    @Provides
    @Singleton
    static Indexes indexes(CatalogThreads threads, IndexConfig config) {
        return new Indexes(threads.executor(), config.getMaxRetainedSize().toBytes());
    }

    @Provides
    @Singleton
    static IndexMaintenance maintenance(Indexes indexes) {
        return new IndexMaintenance(indexes);
    }
}
