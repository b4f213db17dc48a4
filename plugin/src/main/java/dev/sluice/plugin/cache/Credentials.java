package dev.sluice.plugin.cache;

import com.google.common.collect.ImmutableMap;
import java.util.Map;

/** Whether the catalog's file systems choose their credentials by the user. */
record Credentials(boolean differByUser) {
    private static final ImmutableMap<String, String> BY_USER = ImmutableMap.of(
            "s3.security-mapping.enabled", "true",
            "gcs.use-access-token", "true",
            "gcs.auth-type", "access_token");

    static Credentials of(Map<String, String> catalog) {
        return new Credentials(BY_USER.entrySet().stream()
                .anyMatch(sign -> catalog.getOrDefault(sign.getKey(), "")
                        .strip()
                        .replace('-', '_')
                        .equalsIgnoreCase(sign.getValue())));
    }
}
