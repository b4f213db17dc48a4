package dev.sluice.plugin.execute;

import static io.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Scopes;
import com.google.inject.multibindings.Multibinder;
import dev.sluice.plugin.config.ProcedureConfig;
import dev.sluice.plugin.config.ProcedureProperties;
import io.trino.plugin.base.session.SessionPropertiesProvider;

public final class ExecuteModule implements Module {
    @Override
    public void configure(Binder binder) {
        configBinder(binder).bindConfig(ProcedureConfig.class);
        Multibinder.newSetBinder(binder, SessionPropertiesProvider.class)
                .addBinding()
                .to(ProcedureProperties.class)
                .in(Scopes.SINGLETON);
        binder.bind(ProcedureRegistry.class).in(Scopes.SINGLETON);
        binder.bind(FunctionSources.class).in(Scopes.SINGLETON);
    }
}
