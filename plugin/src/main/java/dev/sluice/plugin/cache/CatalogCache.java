package dev.sluice.plugin.cache;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.inject.Inject;
import dev.sluice.cache.read.AccessScope;
import dev.sluice.cache.read.CacheView;
import dev.sluice.cache.read.NodeCache;
import dev.sluice.cache.read.ReadPermits;
import dev.sluice.log.background.BackgroundWork;
import dev.sluice.log.storage.TableCache;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.security.ConnectorIdentity;
import io.trino.spi.session.PropertyMetadata;
import jakarta.annotation.PreDestroy;
import java.security.Principal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;

/** The catalog's cache on this node, and what each session may do with it. */
public final class CatalogCache implements SessionPropertiesProvider {
    private static final String CACHE_ENABLED = "cache_enabled";
    private static final Duration PERMIT_LIFE = Duration.ofMinutes(1);
    private static final int MAX_READERS = 100;

    private final Optional<NodeCache> node;
    private final boolean holdsLog;
    private final boolean checksEveryone;
    private final LoadingCache<Reader, ReadPermits> permits = Caffeine.newBuilder()
            .executor(Runnable::run)
            .expireAfterWrite(PERMIT_LIFE)
            .maximumSize(MAX_READERS)
            .build(reader -> new ReadPermits(reader.scope()));

    /**
     * One query can act as several users, through views. A worker never hears that a query has ended, and has no object
     * that all its scans and sinks share, so the permits are held here and expire.
     */
    private record Reader(String queryId, AccessScope scope) {}

    @Inject
    CatalogCache(CacheConfig config, Credentials credentials, BackgroundWork background) {
        this.node = config.isEnabled() ? Optional.of(new NodeCache(config.toSettings())) : Optional.empty();
        this.holdsLog = !config.isLogCachingDisabled();
        this.checksEveryone = config.isAlwaysCheckAccess() || credentials.differByUser();
        node.ifPresent(cache -> background.repeat(cache.sweepInterval(), cache::sweep));
    }

    public TableCache forSession(ConnectorSession session) {
        return new TableCache(
                new CacheView(
                        node.filter(_ -> session.getProperty(CACHE_ENABLED, Boolean.class)),
                        permits(session.getIdentity(), session.getQueryId()),
                        true),
                holdsLog,
                Optional.empty());
    }

    /** Keeps and serves no file, but still tells whose credentials read. */
    public TableCache unused(ConnectorIdentity user, String queryId) {
        return new TableCache(new CacheView(Optional.empty(), permits(user, queryId), false), false, Optional.empty());
    }

    /** Held snapshots need these too, so they do not depend on the cache being on. */
    private Optional<ReadPermits> permits(ConnectorIdentity identity, String queryId) {
        if (!checksEveryone && identity.getExtraCredentials().isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(permits.get(new Reader(queryId, scope(identity))));
    }

    private static AccessScope scope(ConnectorIdentity identity) {
        List<String> parts = new ArrayList<>(List.of(
                identity.getUser(),
                identity.getPrincipal().map(Principal::getName).orElse(""),
                Integer.toString(identity.getGroups().size())));
        parts.addAll(new TreeSet<>(identity.getGroups()));
        new TreeMap<>(identity.getExtraCredentials()).forEach((name, value) -> parts.addAll(List.of(name, value)));
        return AccessScope.of(parts);
    }

    Optional<NodeCache> node() {
        return node;
    }

    @Override
    public List<PropertyMetadata<?>> getSessionProperties() {
        return List.of(PropertyMetadata.booleanProperty(
                CACHE_ENABLED, "Read through the cache, if the catalog has one", true, false));
    }

    @PreDestroy
    public void stop() {
        node.ifPresent(NodeCache::close);
    }
}
