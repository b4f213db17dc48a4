package dev.sluice.plugin.config;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.security.ConnectorIdentity;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.type.TimeZoneKey;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Trino gives a system table a session without the catalog's properties. This one has their defaults. */
public record DefaultsSession(ConnectorSession session, Map<String, PropertyMetadata<?>> properties)
        implements ConnectorSession {
    public static ConnectorSession of(ConnectorSession caller, Set<SessionPropertiesProvider> providers) {
        return new DefaultsSession(
                caller,
                providers.stream()
                        .flatMap(provider -> provider.getSessionProperties().stream())
                        .collect(toImmutableMap(PropertyMetadata::getName, property -> property)));
    }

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
