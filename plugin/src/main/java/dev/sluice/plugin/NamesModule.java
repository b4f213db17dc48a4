package dev.sluice.plugin;

import com.google.inject.Binder;
import dev.sluice.metastore.hive.MetastoreModule;
import dev.sluice.plugin.catalog.FolderCatalog;
import dev.sluice.plugin.catalog.TableCatalog;
import dev.sluice.plugin.config.NamesConfig;
import dev.sluice.plugin.config.Services;
import dev.sluice.plugin.unity.UnityModule;
import io.airlift.configuration.AbstractConfigurationAwareModule;

/** Chooses what keeps the catalog's names. */
final class NamesModule extends AbstractConfigurationAwareModule {
    @Override
    protected void setup(Binder binder) {
        if (buildConfigObject(NamesConfig.class).getMetastore() == NamesConfig.Kind.UNITY) {
            install(new UnityModule());
        } else {
            install(new MetastoreModule());
            Services.bind(binder, FolderCatalog.class);
            binder.bind(TableCatalog.class).to(FolderCatalog.class);
        }
    }
}
