package dev.sluice.plugin.procedure.maintain;

import static io.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Scopes;
import com.google.inject.multibindings.Multibinder;
import dev.sluice.plugin.execute.TableProcedure;
import dev.sluice.plugin.read.systemtable.MetadataTable;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.procedure.Procedure;

/** Looking after tables: checkpoints, health and scheduled maintenance. */
public final class MaintainModule implements Module {
    @Override
    public void configure(Binder binder) {
        Multibinder.newSetBinder(binder, MetadataTable.Kind.class);
        Multibinder<Procedure> procedures = Multibinder.newSetBinder(binder, Procedure.class);
        procedures.addBinding().toProvider(CheckpointProcedure.class).in(Scopes.SINGLETON);
        procedures.addBinding().toProvider(MaintainProcedure.class).in(Scopes.SINGLETON);
        Multibinder.newSetBinder(binder, TableProcedure.class)
                .addBinding()
                .to(MaintainTable.class)
                .in(Scopes.SINGLETON);
        Multibinder.newSetBinder(binder, SystemTable.class)
                .addBinding()
                .to(HealthTable.class)
                .in(Scopes.SINGLETON);
        configBinder(binder).bindConfig(MaintainConfig.class);
        binder.bind(Maintenance.class).in(Scopes.SINGLETON);
        binder.bind(HealthSurvey.class).in(Scopes.SINGLETON);
    }
}
