package dev.sluice.plugin.procedure;

import com.google.common.collect.ImmutableList;
import com.google.inject.AbstractModule;
import com.google.inject.Scopes;
import com.google.inject.TypeLiteral;
import com.google.inject.multibindings.Multibinder;
import dev.sluice.plugin.ddl.TableSetting;
import dev.sluice.plugin.execute.CallProcedure;
import dev.sluice.plugin.execute.FunctionSource;
import dev.sluice.plugin.execute.TableProcedure;
import dev.sluice.plugin.read.systemtable.MetadataTable;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.function.table.ConnectorTableFunction;

/** Binds the classes of one package of procedures as singletons, and offers each to the catalog as whatever it implements. */
public abstract class ProcedureModule extends AbstractModule {
    private static final ImmutableList<TypeLiteral<?>> ROLES = ImmutableList.of(
            new TypeLiteral<CallProcedure>() {},
            new TypeLiteral<TableProcedure<?>>() {},
            new TypeLiteral<ConnectorTableFunction>() {},
            new TypeLiteral<FunctionSource>() {},
            new TypeLiteral<SystemTable>() {},
            new TypeLiteral<MetadataTable.Kind>() {},
            new TypeLiteral<SessionPropertiesProvider>() {});

    protected final void add(Class<?>... classes) {
        for (Class<?> type : classes) {
            bind(type).in(Scopes.SINGLETON);
            ROLES.stream()
                    .filter(role -> role.getRawType().isAssignableFrom(type))
                    .forEach(role -> offer(role, type));
        }
    }

    protected final void add(TableSetting setting) {
        Multibinder.newSetBinder(binder(), TableSetting.class).addBinding().toInstance(setting);
    }

    @SuppressWarnings("unchecked") // The class implements the role.
    private <T> void offer(TypeLiteral<T> role, Class<?> type) {
        Multibinder.newSetBinder(binder(), role).addBinding().to((Class<? extends T>) type);
    }
}
