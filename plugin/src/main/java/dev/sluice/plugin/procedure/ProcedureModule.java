package dev.sluice.plugin.procedure;

import com.google.common.collect.ImmutableList;
import com.google.inject.AbstractModule;
import com.google.inject.TypeLiteral;
import com.google.inject.multibindings.Multibinder;
import dev.sluice.plugin.config.Services;
import dev.sluice.plugin.ddl.TableSetting;
import dev.sluice.plugin.execute.CallProcedure;
import dev.sluice.plugin.execute.FunctionSource;
import dev.sluice.plugin.execute.TableProcedure;
import dev.sluice.plugin.read.systemtable.MetadataTable;

/** Binds the classes of one package of procedures as singletons, and offers each to the catalog as whatever it implements. */
public abstract class ProcedureModule extends AbstractModule {
    private static final ImmutableList<TypeLiteral<?>> ROLES = ImmutableList.of(
            new TypeLiteral<CallProcedure>() {},
            new TypeLiteral<TableProcedure<?>>() {},
            new TypeLiteral<FunctionSource>() {},
            new TypeLiteral<MetadataTable.Kind>() {});

    protected final void add(Class<?>... classes) {
        Services.bind(binder(), classes);
        for (Class<?> type : classes) {
            ROLES.forEach(role -> Services.offer(binder(), role, type));
        }
    }

    protected final void add(TableSetting setting) {
        Multibinder.newSetBinder(binder(), TableSetting.class).addBinding().toInstance(setting);
    }
}
