package dev.sluice.plugin.index;

import com.google.inject.Binder;
import io.airlift.configuration.AbstractConfigurationAwareModule;

public final class IndexModule extends AbstractConfigurationAwareModule {
    @Override
    protected void setup(Binder binder) {}
}
