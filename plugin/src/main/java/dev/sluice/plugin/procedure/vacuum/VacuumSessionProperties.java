package dev.sluice.plugin.procedure.vacuum;

import com.google.inject.Inject;
import io.airlift.units.Duration;
import io.trino.plugin.base.session.PropertyMetadataUtil;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;
import java.util.List;

final class VacuumSessionProperties implements SessionPropertiesProvider {
    static final String MIN_RETENTION = "vacuum_min_retention";

    private final VacuumConfig config;

    @Inject
    VacuumSessionProperties(VacuumConfig config) {
        this.config = config;
    }

    @Override
    public List<PropertyMetadata<?>> getSessionProperties() {
        return List.of(PropertyMetadataUtil.durationProperty(
                MIN_RETENTION, "The shortest retention that vacuum accepts", config.getMinRetention(), false));
    }

    static Duration minRetention(ConnectorSession session) {
        return session.getProperty(MIN_RETENTION, Duration.class);
    }
}
