package dev.sluice.plugin.config;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.sluice.plugin.cache.CacheConfig;
import io.airlift.log.Logger;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Properties of the built-in connector that have no meaning here. Trino would refuse a catalog that has them. */
public final class UnusedProperties {
    private static final Logger LOG = Logger.get(UnusedProperties.class);
    private static final String FILE_CACHE_PREFIX = "fs.cache.";
    private static final ImmutableSet<String> NAMES = ImmutableSet.of(
            "delta.checkpoint-filtering.enabled",
            "delta.checkpoint-processing.parallelism",
            "delta.enable-non-concurrent-writes",
            "delta.load-metadata-from-checksum-file",
            "delta.max-outstanding-splits",
            "delta.metadata.live-files.cache-size",
            "delta.metadata.live-files.cache-ttl",
            "delta.metadata.virtual-threads-enabled",
            "delta.per-transaction-metastore-cache-maximum-size");

    private UnusedProperties() {}

    public static Map<String, String> without(String catalogName, Map<String, String> properties) {
        Set<String> unused = new TreeSet<>(Sets.filter(
                properties.keySet(),
                name -> NAMES.contains(name) || (name.startsWith(FILE_CACHE_PREFIX) && !CacheConfig.isKnown(name))));
        if (!unused.isEmpty()) {
            LOG.warn(
                    "Catalog %s has properties that have no effect in Sluice: %s",
                    catalogName, String.join(", ", unused));
        }
        return ImmutableMap.copyOf(Maps.filterKeys(properties, name -> !unused.contains(name)));
    }
}
