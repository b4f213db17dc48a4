package dev.sluice.plugin.metastore;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Scopes;
import com.google.inject.multibindings.Multibinder;
import dev.sluice.plugin.commit.CommitModule;
import io.airlift.configuration.ConfigBinder;
import io.trino.plugin.base.session.SessionPropertiesProvider;

/** Living in one metastore with other connectors and engines. */
public final class SharedMetastoreModule implements Module {
    @Override
    public void configure(Binder binder) {
        ConfigBinder.configBinder(binder).bindConfig(SharedMetastoreConfig.class);
        binder.bind(Relations.class).in(Scopes.SINGLETON);
        binder.bind(StoredMetadata.class).in(Scopes.SINGLETON);
        CommitModule.bindHook(binder, StoredMetadata.class);
        Multibinder.newSetBinder(binder, SessionPropertiesProvider.class)
                .addBinding()
                .to(SharedMetastoreSessionProperties.class);
    }
}
