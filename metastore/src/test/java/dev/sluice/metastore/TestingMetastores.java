package dev.sluice.metastore;

import com.google.inject.Injector;
import dev.sluice.metastore.hive.MetastoreModule;
import io.airlift.bootstrap.Bootstrap;
import io.airlift.bootstrap.LifeCycleManager;
import io.airlift.json.JsonModule;
import io.trino.filesystem.manager.FileSystemModule;
import io.trino.metastore.HiveMetastore;
import io.trino.metastore.HiveMetastoreFactory;
import io.trino.plugin.base.ConnectorContextModule;
import io.trino.plugin.base.jmx.ConnectorObjectNameGeneratorModule;
import io.trino.plugin.base.jmx.MBeanServerModule;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.security.ConnectorIdentity;
import io.trino.testing.TestingConnectorContext;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.weakref.jmx.guice.MBeanModule;

/** The module, wired as a connector wires it. */
final class TestingMetastores implements AutoCloseable {
    private final Injector injector;

    TestingMetastores(Map<String, String> properties) {
        String catalog = "lake_" + UUID.randomUUID();
        ConnectorContext context = new TestingConnectorContext();
        injector = new Bootstrap(
                        new ConnectorContextModule(catalog, context),
                        new MBeanModule(),
                        new MBeanServerModule(),
                        new ConnectorObjectNameGeneratorModule("dev.sluice", "sluice"),
                        new JsonModule(),
                        new FileSystemModule(catalog, context, false),
                        new MetastoreModule())
                .doNotInitializeLogging()
                .quiet()
                .setRequiredConfigurationProperties(properties)
                .initialize();
    }

    MetastoreFactory factory() {
        return injector.getInstance(MetastoreFactory.class);
    }

    Metastore transaction() {
        return factory().create(ConnectorIdentity.ofUser("alice"));
    }

    HiveMetastore client() {
        return injector.getInstance(HiveMetastoreFactory.class).createMetastore(Optional.empty());
    }

    @Override
    public void close() {
        injector.getInstance(LifeCycleManager.class).stop();
    }
}
