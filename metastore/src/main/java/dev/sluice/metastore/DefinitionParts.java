package dev.sluice.metastore;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * A materialized view's definition as properties of its metastore entry. A metastore's database limits the length of a
 * value, and may change its characters, so the text is kept in Base64 and in numbered parts.
 */
public final class DefinitionParts {
    private static final String PREFIX = "sluice.materializedView.";

    private DefinitionParts() {}

    public static boolean isKey(String key) {
        return key.regionMatches(true, 0, PREFIX, 0, PREFIX.length());
    }

    public static Map<String, String> split(String definition, int maxLength) {
        Map<String, String> parts = new HashMap<>();
        Splitter.fixedLength(maxLength)
                .split(Base64.getEncoder().encodeToString(definition.getBytes(UTF_8)))
                .forEach(part -> parts.put(PREFIX + parts.size(), part));
        return parts;
    }

    /** Damaged parts give a text that is no definition, so that the entry can still be dropped. */
    public static Optional<String> join(Map<String, String> properties) {
        StringBuilder encoded = new StringBuilder();
        for (int index = 0; properties.containsKey(PREFIX + index); index++) {
            encoded.append(properties.get(PREFIX + index));
        }
        if (encoded.isEmpty()) {
            return Optional.empty();
        }
        try {
            return Optional.of(new String(Base64.getDecoder().decode(encoded.toString()), UTF_8));
        } catch (IllegalArgumentException _) {
            return Optional.of("");
        }
    }
}
