package dev.sluice.benchmark.measure;

import io.trino.spi.Plugin;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorFactory;
import java.util.List;
import java.util.Map;

/** Is copied into another build of Sluice, and offers that build's connector under a name that this build leaves free. */
public final class RenamedPlugin implements Plugin, ConnectorFactory {
    static final String CONNECTOR = "other_sluice";

    private final ConnectorFactory sluice;

    public RenamedPlugin() throws ReflectiveOperationException {
        sluice = Class.forName("dev.sluice.plugin.SluicePlugin")
                .asSubclass(Plugin.class)
                .getConstructor()
                .newInstance()
                .getConnectorFactories()
                .iterator()
                .next();
    }

    @Override
    public Iterable<ConnectorFactory> getConnectorFactories() {
        return List.of(this);
    }

    @Override
    public String getName() {
        return CONNECTOR;
    }

    @Override
    public Connector create(String catalogName, Map<String, String> config, ConnectorContext context) {
        return sluice.create(catalogName, config, context);
    }
}
