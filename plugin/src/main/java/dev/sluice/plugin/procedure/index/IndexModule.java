package dev.sluice.plugin.procedure.index;

import static io.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import com.google.inject.multibindings.Multibinder;
import dev.sluice.datafile.index.IndexKind;
import dev.sluice.datafile.index.Indexes;
import dev.sluice.optimizeprocedure.index.IndexMaintenance;
import dev.sluice.plugin.catalog.CatalogThreads;
import dev.sluice.plugin.ddl.TableSetting;
import dev.sluice.plugin.execute.TableProcedure;
import dev.sluice.plugin.read.systemtable.MetadataTable;
import io.airlift.configuration.AbstractConfigurationAwareModule;

public final class IndexModule extends AbstractConfigurationAwareModule {
    @Override
    protected void setup(Binder binder) {
        configBinder(binder).bindConfig(IndexConfig.class);
        Multibinder<TableSetting> settings = Multibinder.newSetBinder(binder, TableSetting.class);
        settings.addBinding()
                .toInstance(new IndexColumnsSetting(
                        IndexKind.BLOOM,
                        "bloom_filter_columns",
                        "Columns with a Bloom index, for =, IN and join keys"));
        settings.addBinding()
                .toInstance(new IndexColumnsSetting(
                        IndexKind.SORTED,
                        "indexed_columns",
                        "Columns with a sorted index, which also serves ranges and prefixes"));
        settings.addBinding().toInstance(new FalsePositiveRateSetting());
        Multibinder.newSetBinder(binder, TableProcedure.class)
                .addBinding()
                .to(BuildIndexProcedure.class)
                .in(Singleton.class);
        Multibinder.newSetBinder(binder, MetadataTable.Kind.class)
                .addBinding()
                .to(IndexesTable.class)
                .in(Singleton.class);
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
