package dev.sluice.plugin.metastore;

import com.google.inject.Binder;
import com.google.inject.Module;
import dev.sluice.plugin.commit.CommitModule;
import dev.sluice.plugin.config.Services;
import io.airlift.configuration.ConfigBinder;

/** Living in one metastore with other connectors and engines. */
public final class SharedMetastoreModule implements Module {
    @Override
    public void configure(Binder binder) {
        ConfigBinder.configBinder(binder).bindConfig(SharedMetastoreConfig.class);
        Services.bind(binder, Relations.class, StoredMetadata.class, SharedMetastoreSessionProperties.class);
        CommitModule.bindHook(binder, StoredMetadata.class);
    }
}
