package dev.sluice.plugin;

import dev.sluice.plugin.security.SecurityModule;
import io.airlift.bootstrap.Bootstrap;
import io.airlift.json.JsonModule;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.manager.FileSystemModule;
import io.trino.plugin.base.ConnectorContextModule;
import io.trino.plugin.base.TypeDeserializerModule;
import io.trino.plugin.base.Versions;
import io.trino.plugin.base.jmx.ConnectorObjectNameGeneratorModule;
import io.trino.plugin.base.jmx.MBeanServerModule;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorFactory;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.weakref.jmx.guice.MBeanModule;

/** @param fileSystemDecorator wraps the file system of every table, for those who embed the connector */
public record SluiceConnectorFactory(UnaryOperator<TrinoFileSystem> fileSystemDecorator) implements ConnectorFactory {
    @Override
    public String getName() {
        return "sluice";
    }

    @Override
    public Connector create(String catalogName, Map<String, String> config, ConnectorContext context) {
        Versions.checkStrictSpiVersionMatch(context, this);
        try (ThreadContextClassLoader _ =
                new ThreadContextClassLoader(getClass().getClassLoader())) {
            return new Bootstrap(
                            "io.trino.bootstrap.catalog." + catalogName,
                            new ConnectorContextModule(catalogName, context),
                            new MBeanModule(),
                            new MBeanServerModule(),
                            new ConnectorObjectNameGeneratorModule("dev.sluice.plugin", "sluice"),
                            new JsonModule(),
                            new TypeDeserializerModule(),
                            new FileSystemModule(catalogName, context, false),
                            new SwitchedOffStores(),
                            new NamesModule(),
                            new SecurityModule(),
                            new SluiceModule(fileSystemDecorator))
                    .doNotInitializeLogging()
                    .disableSystemProperties()
                    .setRequiredConfigurationProperties(CatalogValues.respell(
                            UnusedProperties.without(catalogName, RenamedProperties.apply(config))))
                    .initialize()
                    .getInstance(SluiceConnector.class);
        }
    }
}
