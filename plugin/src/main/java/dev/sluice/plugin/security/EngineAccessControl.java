package dev.sluice.plugin.security;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import io.trino.spi.TrinoException;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.MetadataProvider;
import java.lang.reflect.Field;

/**
 * The access control that Trino hands to procedures and system tables, for planning, where the SPI hands out none. It is
 * the one place that reaches into the engine, which is safe because the plugin starts only on the version that it was built
 * for. Where it cannot be reached, what asked for it is refused.
 */
record EngineAccessControl(MetadataProvider engine, CatalogName catalog) {
    /** The system's rules and the catalog's together, for the session's user. */
    ConnectorAccessControl of(ConnectorSession session) {
        try {
            Object rules = field(field(field(engine, "metadata"), "delegate"), "accessControl");
            Object user = call(call(session, "getSession"), "toSecurityContext");
            return (ConnectorAccessControl) engineClass("InjectedConnectorAccessControl")
                    .getConstructor(engineClass("AccessControl"), engineClass("SecurityContext"), String.class)
                    .newInstance(rules, user, catalog.toString());
        } catch (ReflectiveOperationException e) {
            throw new TrinoException(
                    NOT_SUPPORTED, "This build of Trino does not let Sluice check the rights that the query needs", e);
        }
    }

    private Class<?> engineClass(String name) throws ClassNotFoundException {
        return engine.getClass().getClassLoader().loadClass("io.trino.security." + name);
    }

    private static Object field(Object owner, String name) throws ReflectiveOperationException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }

    private static Object call(Object owner, String method) throws ReflectiveOperationException {
        return owner.getClass().getMethod(method).invoke(owner);
    }
}
