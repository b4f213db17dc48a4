package dev.sluice.plugin.execute;

import static io.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import com.google.inject.Module;
import dev.sluice.plugin.config.ProcedureConfig;
import dev.sluice.plugin.config.ProcedureProperties;
import dev.sluice.plugin.config.Services;

public final class ExecuteModule implements Module {
    @Override
    public void configure(Binder binder) {
        configBinder(binder).bindConfig(ProcedureConfig.class);
        Services.bind(binder, ProcedureRegistry.class, FunctionSources.class, ProcedureProperties.class);
    }
}
