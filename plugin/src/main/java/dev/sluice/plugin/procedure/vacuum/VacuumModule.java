package dev.sluice.plugin.procedure.vacuum;

import static io.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Scopes;
import com.google.inject.multibindings.Multibinder;
import dev.sluice.plugin.execute.FunctionSource;
import dev.sluice.plugin.execute.TableProcedure;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.function.table.ConnectorTableFunction;
import io.trino.spi.procedure.Procedure;
import java.util.List;

public final class VacuumModule implements Module {
    @Override
    public void configure(Binder binder) {
        configBinder(binder).bindConfig(VacuumConfig.class);
        for (Class<?> service :
                List.of(Vacuums.class, VacuumProcedure.class, VacuumCandidates.class, VacuumSessionProperties.class)) {
            binder.bind(service).in(Scopes.SINGLETON);
        }
        Multibinder.newSetBinder(binder, SessionPropertiesProvider.class)
                .addBinding()
                .to(VacuumSessionProperties.class);
        Multibinder.newSetBinder(binder, Procedure.class).addBinding().toProvider(VacuumProcedure.class);
        Multibinder.newSetBinder(binder, TableProcedure.class).addBinding().to(VacuumProcedure.class);
        Multibinder.newSetBinder(binder, ConnectorTableFunction.class)
                .addBinding()
                .to(VacuumCandidates.class);
        Multibinder.newSetBinder(binder, FunctionSource.class).addBinding().to(VacuumCandidates.class);
    }
}
