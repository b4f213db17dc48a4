package dev.sluice.plugin.maintain;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Scopes;
import com.google.inject.multibindings.Multibinder;
import dev.sluice.plugin.convert.ConvertModule;
import dev.sluice.plugin.systemtable.MetadataTable;
import io.trino.spi.procedure.Procedure;

/** Looking after tables: checkpoints, health, scheduled maintenance and loading. */
public final class MaintainModule implements Module {
    @Override
    public void configure(Binder binder) {
        binder.install(new ConvertModule());
        Multibinder.newSetBinder(binder, MetadataTable.Kind.class);
        Multibinder<Procedure> procedures = Multibinder.newSetBinder(binder, Procedure.class);
        procedures.addBinding().toProvider(CheckpointProcedure.class).in(Scopes.SINGLETON);
    }
}
