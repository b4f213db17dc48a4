package dev.sluice.plugin.cache;

import static io.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import dev.sluice.plugin.config.Services;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import org.weakref.jmx.guice.ExportBinder;

public final class CacheModule extends AbstractConfigurationAwareModule {
    @Override
    protected void setup(Binder binder) {
        configBinder(binder).bindConfig(CacheConfig.class);
        binder.bind(Credentials.class).toInstance(Credentials.of(getProperties()));
        Services.bind(binder, CatalogCache.class, CacheMetrics.class, CacheStatisticsTable.class);
        ExportBinder.newExporter(binder).export(CacheMetrics.class).withGeneratedName();
    }
}
