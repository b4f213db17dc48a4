package dev.sluice.plugin.procedure.clone;

import static io.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import com.google.inject.Scopes;
import com.google.inject.multibindings.Multibinder;
import com.google.inject.multibindings.ProvidesIntoSet;
import dev.sluice.plugin.config.ProcedureConfig;
import dev.sluice.plugin.config.ProcedureProperties;
import dev.sluice.plugin.execute.TableProcedure;
import dev.sluice.plugin.job.CloneSearch;
import dev.sluice.plugin.job.Jobs;
import dev.sluice.plugin.procedure.restore.RestoreProcedure;
import dev.sluice.plugin.procedure.vacuum.VacuumModule;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.procedure.Procedure;
import java.util.List;

/** Vacuum, clone and restore. */
public final class CloneModule extends AbstractConfigurationAwareModule {
    @Override
    protected void setup(Binder binder) {
        install(new VacuumModule());
        configBinder(binder).bindConfig(ProcedureConfig.class);
        for (Class<?> service : List.of(
                Jobs.class,
                CloneSearch.class,
                ForgetClone.class,
                ClonePlanner.class,
                Clones.class,
                SchemaClones.class,
                CloneCalls.class,
                CloneExecution.class,
                ProcedureProperties.class,
                RestoreProcedure.class)) {
            binder.bind(service).in(Scopes.SINGLETON);
        }
        Multibinder.newSetBinder(binder, SessionPropertiesProvider.class)
                .addBinding()
                .to(ProcedureProperties.class);
        Multibinder.newSetBinder(binder, Procedure.class).addBinding().toProvider(RestoreProcedure.class);
        Multibinder.newSetBinder(binder, Procedure.class).addBinding().toProvider(ForgetClone.class);
        Multibinder<TableProcedure> procedures = Multibinder.newSetBinder(binder, TableProcedure.class);
        procedures.addBinding().to(CloneExecution.class);
        procedures.addBinding().to(RestoreProcedure.class);
    }

    @ProvidesIntoSet
    static Procedure cloneTable(CloneCalls calls) {
        return calls.table();
    }

    @ProvidesIntoSet
    static Procedure cloneSchema(CloneCalls calls) {
        return calls.schema();
    }
}
