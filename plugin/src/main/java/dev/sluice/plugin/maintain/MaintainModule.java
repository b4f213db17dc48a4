package dev.sluice.plugin.maintain;

import com.google.inject.Binder;
import io.airlift.configuration.AbstractConfigurationAwareModule;

public final class MaintainModule extends AbstractConfigurationAwareModule {
    @Override
    protected void setup(Binder binder) {}
}
