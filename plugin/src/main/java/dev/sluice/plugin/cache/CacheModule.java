package dev.sluice.plugin.cache;

import static io.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import com.google.inject.Scopes;
import com.google.inject.multibindings.Multibinder;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.connector.SystemTable;
import org.weakref.jmx.guice.ExportBinder;

public final class CacheModule extends AbstractConfigurationAwareModule {
    @Override
    protected void setup(Binder binder) {
        configBinder(binder).bindConfig(CacheConfig.class);
        binder.bind(Credentials.class).toInstance(Credentials.of(getProperties()));
        binder.bind(CatalogCache.class).in(Scopes.SINGLETON);
        binder.bind(CacheMetrics.class).in(Scopes.SINGLETON);
        ExportBinder.newExporter(binder).export(CacheMetrics.class).withGeneratedName();
        Multibinder.newSetBinder(binder, SessionPropertiesProvider.class)
                .addBinding()
                .to(CatalogCache.class);
        Multibinder.newSetBinder(binder, SystemTable.class)
                .addBinding()
                .to(CacheStatisticsTable.class)
                .in(Scopes.SINGLETON);
    }
}
