package dev.sluice.plugin.procedure.maintain;

import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.security.ConnectorIdentity;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.type.TimeZoneKey;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Trino gives a system table a session without the catalog's properties. This one has their defaults. */
record DefaultsSession(ConnectorSession session, Map<String, PropertyMetadata<?>> properties)
        implements ConnectorSession {
    @Override
    public <T> T getProperty(String name, Class<T> type) {
        return type.cast(properties.get(name).getDefaultValue());
    }

    @Override
    public String getQueryId() {
        return session.getQueryId();
    }

    @Override
    public Optional<String> getSource() {
        return session.getSource();
    }

    @Override
    public ConnectorIdentity getIdentity() {
        return session.getIdentity();
    }

    @Override
    public TimeZoneKey getTimeZoneKey() {
        return session.getTimeZoneKey();
    }

    @Override
    public Locale getLocale() {
        return session.getLocale();
    }

    @Override
    public Optional<String> getTraceToken() {
        return session.getTraceToken();
    }

    @Override
    public Instant getStart() {
        return session.getStart();
    }
}
