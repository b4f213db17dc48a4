package dev.sluice.plugin.read.statistics;

import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;
import java.util.List;

record StatisticsSessionProperties(ExtendedStatisticsConfig config) implements SessionPropertiesProvider {
    private static final String ENABLED = "extended_statistics_enabled";
    private static final String COLLECT_ON_WRITE = "extended_statistics_collect_on_write";

    @Override
    public List<PropertyMetadata<?>> getSessionProperties() {
        return List.of(
                PropertyMetadata.booleanProperty(
                        ENABLED,
                        "Allow ANALYZE, and use distinct-value counts and data sizes",
                        config.isEnabled(),
                        false),
                PropertyMetadata.booleanProperty(
                        COLLECT_ON_WRITE,
                        "Collect distinct-value counts and data sizes while writing",
                        config.isCollectOnWrite(),
                        false));
    }

    static boolean isEnabled(ConnectorSession session) {
        return session.getProperty(ENABLED, Boolean.class);
    }

    static boolean collectsOnWrite(ConnectorSession session) {
        return isEnabled(session) && session.getProperty(COLLECT_ON_WRITE, Boolean.class);
    }
}
