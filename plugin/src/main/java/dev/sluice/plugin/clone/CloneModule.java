package dev.sluice.plugin.clone;

import com.google.inject.Binder;
import io.airlift.configuration.AbstractConfigurationAwareModule;

public final class CloneModule extends AbstractConfigurationAwareModule {
    @Override
    protected void setup(Binder binder) {}
}
