package dev.sluice.plugin.config;

import dev.sluice.optimizeprocedure.handshake.Claim;
import io.airlift.units.Duration;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;
import java.util.List;

/** The session properties of drops, clone and vacuum. */
public record ProcedureProperties(ProcedureConfig config) implements SessionPropertiesProvider {
    public static final String MIN_RETENTION = "vacuum_min_retention";

    public static final String DROP_RETENTION = "drop_retention";
    private static final String ALLOW_UNPROTECTED = "allow_unprotected_clones";

    @Override
    public List<PropertyMetadata<?>> getSessionProperties() {
        return List.of(
                PropertyMetadata.booleanProperty(
                        ALLOW_UNPROTECTED,
                        "Allow a shallow clone of a read-only table, whose vacuums cannot know of it",
                        config.isAllowUnprotected(),
                        false),
                PropertyKinds.duration(
                        MIN_RETENTION, "The shortest retention that vacuum accepts", config.getVacuumMinRetention()),
                PropertyKinds.duration(
                        DROP_RETENTION,
                        "How long a dropped managed table is kept; 0s deletes it at once",
                        config.getDropRetention()));
    }

    public static Duration minRetention(ConnectorSession session) {
        return session.getProperty(MIN_RETENTION, Duration.class);
    }

    public static Duration dropRetention(ConnectorSession session) {
        return session.getProperty(DROP_RETENTION, Duration.class);
    }

    public static Claim.Unwritable unwritable(ConnectorSession session) {
        return session.getProperty(ALLOW_UNPROTECTED, Boolean.class)
                ? Claim.Unwritable.LEAVE_UNPROTECTED
                : Claim.Unwritable.REFUSE;
    }
}
