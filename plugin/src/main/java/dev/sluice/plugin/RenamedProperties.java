package dev.sluice.plugin;

import com.google.common.collect.ImmutableMap;
import dev.sluice.plugin.cache.CacheConfig;
import java.util.HashMap;
import java.util.Map;

/** Properties of the built-in connector that Trino's file system libraries must not see under their own names. */
final class RenamedProperties {
    private static final String CONDITIONAL_WRITES = "delta.s3.transaction-log-conditional-writes.enabled";
    private static final ImmutableMap<String, String> NEW_NAMES =
            ImmutableMap.of("fs.cache.enabled", CacheConfig.ENABLED, "s3.exclusive-create", CONDITIONAL_WRITES);

    private RenamedProperties() {}

    /** Each is a switch, and is off if either of its names says so. */
    static Map<String, String> apply(Map<String, String> properties) {
        Map<String, String> renamed = new HashMap<>(properties);
        NEW_NAMES.forEach((oldName, newName) -> {
            String value = renamed.remove(oldName);
            if (value != null) {
                renamed.merge(
                        newName, value, (first, second) -> first.strip().equalsIgnoreCase("true") ? second : first);
            }
        });
        return renamed;
    }
}
