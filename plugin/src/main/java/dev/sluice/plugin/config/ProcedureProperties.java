package dev.sluice.plugin.config;

import com.google.inject.Inject;
import dev.sluice.optimizeprocedure.handshake.Claim;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;
import java.util.List;

public final class ProcedureProperties implements SessionPropertiesProvider {
    private static final String ALLOW_UNPROTECTED = "allow_unprotected_clones";

    private final ProcedureConfig config;

    @Inject
    ProcedureProperties(ProcedureConfig config) {
        this.config = config;
    }

    @Override
    public List<PropertyMetadata<?>> getSessionProperties() {
        return List.of(PropertyMetadata.booleanProperty(
                ALLOW_UNPROTECTED,
                "Allow a shallow clone of a read-only table, whose vacuums cannot know of it",
                config.isAllowUnprotected(),
                false));
    }

    public static Claim.Unwritable unwritable(ConnectorSession session) {
        return session.getProperty(ALLOW_UNPROTECTED, Boolean.class)
                ? Claim.Unwritable.LEAVE_UNPROTECTED
                : Claim.Unwritable.REFUSE;
    }
}
