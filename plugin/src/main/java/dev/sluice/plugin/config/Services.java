package dev.sluice.plugin.config;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.inject.Binder;
import com.google.inject.Scopes;
import com.google.inject.TypeLiteral;
import com.google.inject.multibindings.Multibinder;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.function.table.ConnectorTableFunction;
import java.lang.reflect.Constructor;
import java.util.List;

/** Binds classes as singletons, and offers each to the catalog as whatever it implements. A record's components are injected. */
public final class Services {
    private static final ImmutableList<TypeLiteral<?>> TRINO_ROLES = ImmutableList.of(
            TypeLiteral.get(ConnectorTableFunction.class),
            TypeLiteral.get(SystemTable.class),
            TypeLiteral.get(SessionPropertiesProvider.class));

    private Services() {}

    public static void bind(Binder binder, Class<?>... classes) {
        for (Class<?> type : classes) {
            singleton(binder, type);
            TRINO_ROLES.forEach(role -> offer(binder, role, type));
        }
    }

    @SuppressWarnings("unchecked") // It is that class's constructor.
    private static <T> void singleton(Binder binder, Class<T> type) {
        if (type.isRecord()) {
            Constructor<?> only = Iterables.getOnlyElement(List.of(type.getDeclaredConstructors()));
            binder.bind(type).toConstructor((Constructor<T>) only).in(Scopes.SINGLETON);
        } else {
            binder.bind(type).in(Scopes.SINGLETON);
        }
    }

    /** Adds a class to the set of a role, if it implements that. */
    @SuppressWarnings("unchecked")
    public static <T> void offer(Binder binder, TypeLiteral<T> role, Class<?> type) {
        if (role.getRawType().isAssignableFrom(type)) {
            Multibinder.newSetBinder(binder, role).addBinding().to((Class<? extends T>) type);
        }
    }
}
