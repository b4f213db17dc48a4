package dev.sluice.plugin;

import static io.trino.spi.StandardErrorCode.CONFIGURATION_INVALID;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.sluice.plugin.cache.CacheConfig;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Properties of the built-in connector that Trino would refuse here, or that would make commits unsafe. */
final class UnusedProperties {
    private static final Logger LOG = Logger.get(UnusedProperties.class);
    private static final String FILE_CACHE_PREFIX = "fs.cache.";

    /** It closes a stream that was abandoned, which would publish the first part of a checkpoint. */
    private static final String STREAM_TRACKING = "fs.tracking.enabled";

    private static final ImmutableSet<String> NAMES = ImmutableSet.of(
            // Trino's multipart writer numbers a blob's blocks from 0, so two writers of one commit would mix theirs.
            "azure.multipart-write-enabled",
            STREAM_TRACKING,
            "delta.checkpoint-filtering.enabled",
            "delta.checkpoint-processing.parallelism",
            "delta.enable-non-concurrent-writes",
            "delta.experimental.ignore-checkpoint-write-failures",
            "delta.legacy-create-table-with-existing-location.enabled",
            "delta.load-metadata-from-checksum-file",
            "delta.max-initial-split-size",
            "delta.max-initial-splits",
            "delta.max-outstanding-splits",
            "delta.metadata.cache-size",
            "delta.metadata.live-files.cache-size",
            "delta.metadata.live-files.cache-ttl",
            "delta.metadata.virtual-threads-enabled",
            "delta.object-store-layout.enabled",
            "delta.parquet.time-zone",
            "hive.metastore.assume-canonical-partition-keys",
            "hive.parquet.time-zone",
            "parquet.selected-positions-pushdown-enabled",
            "parquet.writer.validation-percentage",
            "s3.checksum-algorithm",
            "s3.chunked-encoding-enabled",
            "s3.expect-continue-enabled");

    /** Switches that are harmless only when off, each with what to do instead. */
    private static final ImmutableMap<String, String> REFUSED_SWITCHES = ImmutableMap.of(
            "fs.alluxio.enabled", "Trino no longer has the Alluxio file system",
            "s3.use-web-identity-token-credentials-provider",
                    "without it other credentials would be used. Set s3.auth-type=WEB_IDENTITY instead");

    private UnusedProperties() {}

    static Map<String, String> without(String catalogName, Map<String, String> properties) {
        REFUSED_SWITCHES.forEach((name, advice) -> {
            if (!properties.getOrDefault(name, "false").strip().equalsIgnoreCase("false")) {
                throw new TrinoException(
                        CONFIGURATION_INVALID,
                        "Catalog %s sets %s, which is not supported: %s".formatted(catalogName, name, advice));
            }
        });
        Set<String> unused = new TreeSet<>(Sets.filter(properties.keySet(), UnusedProperties::isUnused));
        if (!unused.isEmpty()) {
            LOG.warn(
                    "Catalog %s has properties that have no effect in Sluice: %s",
                    catalogName, String.join(", ", unused));
        }
        return ImmutableMap.<String, String>builder()
                .putAll(Maps.filterKeys(
                        properties, name -> !unused.contains(name) && !REFUSED_SWITCHES.containsKey(name)))
                // Its default follows an environment variable.
                .put(STREAM_TRACKING, "false")
                .buildOrThrow();
    }

    private static boolean isUnused(String name) {
        return NAMES.contains(name) || (name.startsWith(FILE_CACHE_PREFIX) && !CacheConfig.isKnown(name));
    }
}
