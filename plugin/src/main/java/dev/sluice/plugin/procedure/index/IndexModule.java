package dev.sluice.plugin.procedure.index;

import com.google.inject.Provides;
import com.google.inject.Singleton;
import dev.sluice.datafile.index.IndexKind;
import dev.sluice.datafile.index.Indexes;
import dev.sluice.optimizeprocedure.index.IndexMaintenance;
import dev.sluice.plugin.catalog.CatalogThreads;
import dev.sluice.plugin.config.ProcedureConfig;
import dev.sluice.plugin.procedure.ProcedureModule;

public final class IndexModule extends ProcedureModule {
    @Override
    protected void configure() {
        add(BuildIndexProcedure.class, IndexesTable.class);
        add(new FalsePositiveRateSetting());
        add(new IndexColumnsSetting(
                IndexKind.BLOOM, "bloom_filter_columns", "Columns with a Bloom index, for =, IN and join keys"));
        add(new IndexColumnsSetting(
                IndexKind.SORTED,
                "indexed_columns",
                "Columns with a sorted index, which also serves ranges and prefixes"));
    }

    @Provides
    @Singleton
    static Indexes indexes(CatalogThreads threads, ProcedureConfig config) {
        return new Indexes(threads.executor(), config.getIndexCacheSize().toBytes());
    }

    @Provides
    @Singleton
    static IndexMaintenance maintenance(Indexes indexes) {
        return new IndexMaintenance(indexes);
    }
}
