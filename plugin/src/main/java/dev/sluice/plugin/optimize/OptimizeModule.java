package dev.sluice.plugin.optimize;

import com.google.inject.Binder;
import io.airlift.configuration.AbstractConfigurationAwareModule;

public final class OptimizeModule extends AbstractConfigurationAwareModule {
    @Override
    protected void setup(Binder binder) {}
}
