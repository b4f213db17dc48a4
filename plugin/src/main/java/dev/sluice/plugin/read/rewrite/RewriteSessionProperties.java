package dev.sluice.plugin.read.rewrite;

import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;
import java.util.List;

record RewriteSessionProperties() implements SessionPropertiesProvider {
    private static final String ENABLED = "materialized_view_rewrite_enabled";

    @Override
    public List<PropertyMetadata<?>> getSessionProperties() {
        return List.of(PropertyMetadata.booleanProperty(
                ENABLED, "Answer an aggregate over a table from a fresh materialized view of it", true, false));
    }

    static boolean isEnabled(ConnectorSession session) {
        return session.getProperty(ENABLED, Boolean.class);
    }
}
