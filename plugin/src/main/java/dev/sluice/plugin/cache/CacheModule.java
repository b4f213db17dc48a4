package dev.sluice.plugin.cache;

import com.google.inject.Binder;
import io.airlift.configuration.AbstractConfigurationAwareModule;

public final class CacheModule extends AbstractConfigurationAwareModule {
    @Override
    protected void setup(Binder binder) {}
}
