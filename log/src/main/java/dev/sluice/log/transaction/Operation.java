package dev.sluice.log.transaction;

import com.google.common.collect.ImmutableMap;
import java.util.Map;

/**
 * What a commit is called in the history.
 *
 * @param isExclusive whether it must directly follow the version that it read
 */
public record Operation(String name, Map<String, String> parameters, Map<String, Long> metrics, boolean isExclusive) {
    public Operation(String name) {
        this(name, Map.of(), Map.of());
    }

    public Operation(String name, Map<String, String> parameters, Map<String, Long> metrics) {
        this(name, parameters, metrics, false);
    }

    public Operation withParameter(String key, String value) {
        return new Operation(
                name,
                ImmutableMap.<String, String>builder()
                        .putAll(parameters)
                        .put(key, value)
                        .buildKeepingLast(),
                metrics,
                isExclusive);
    }

    public Operation withMetric(String key, long value) {
        return new Operation(
                name,
                parameters,
                ImmutableMap.<String, Long>builder()
                        .putAll(metrics)
                        .put(key, value)
                        .buildKeepingLast(),
                isExclusive);
    }

    /** Any commit that races this one is a conflict. */
    public Operation exclusive() {
        return new Operation(name, parameters, metrics, true);
    }
}
