package dev.sluice.log.features;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.primitives.Ints;
import dev.sluice.log.schema.IndexedColumns;
import dev.sluice.log.text.Durations;
import dev.sluice.log.text.Nearest;
import dev.sluice.log.text.Sizes;
import io.trino.spi.TrinoException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The Delta properties that a user may set, and their values. Keys outside {@code delta.} are the user's own. */
public final class SettableProperties {
    public static final String FEATURE_PREFIX = "delta.feature.";
    public static final String SUPPORTED = "supported";
    private static final String DELTA_PREFIX = "delta.";

    private static final Values BOOLEAN = oneOf("true", "false");
    private static final Values INTERVAL = SettableProperties::asInterval;
    private static final Pattern ONE_WHOLE_UNIT = Pattern.compile("(?:interval)?\\s*(\\d+)\\s*((?!month|year)[a-z]+)");
    private static final Pattern SPARK_SIZE = Pattern.compile("(?i)[1-9]\\d{0,17}[kmgt]?b?");
    private static final ImmutableSortedMap<String, Values> KNOWN = ImmutableSortedMap.<String, Values>orderedBy(
                    String.CASE_INSENSITIVE_ORDER)
            .put(TableConfiguration.APPEND_ONLY, BOOLEAN)
            .put(TableConfiguration.CHANGE_DATA_FEED, BOOLEAN)
            .put(TableConfiguration.CHECKPOINT_INTERVAL, atLeast(1))
            .put(TableConfiguration.CHECKPOINT_POLICY, oneOf("classic", "v2"))
            .put(TableConfiguration.COLUMN_MAPPING_MODE, oneOf("none", "name", "id"))
            .put(TableConfiguration.DELETION_VECTORS, BOOLEAN)
            .put(TableConfiguration.IN_COMMIT_TIMESTAMPS, BOOLEAN)
            .put(TableConfiguration.ROW_TRACKING, BOOLEAN)
            .put(TableConfiguration.SYMLINK_MANIFEST, BOOLEAN)
            .put(TableConfiguration.TYPE_WIDENING, BOOLEAN)
            .put(TableConfiguration.VARIANT_SHREDDING, BOOLEAN)
            .put(IndexedColumns.COUNT, atLeast(-1))
            .put(IndexedColumns.NAMES, (_, names) -> names)
            .put(TableConfiguration.AUTO_COMPACT, oneOf("true", "false", "auto", "legacy"))
            .put("delta.autoOptimize.optimizeWrite", BOOLEAN)
            .put("delta.checkpoint.writeStatsAsJson", BOOLEAN)
            .put("delta.checkpoint.writeStatsAsStruct", BOOLEAN)
            .put("delta.checkpointRetentionDuration", INTERVAL)
            .put("delta.dataSkippingStringPrefixLength", atLeast(0))
            .put(TableConfiguration.DELETED_FILE_RETENTION, INTERVAL)
            .put(TableConfiguration.LOG_CLEANUP, BOOLEAN)
            .put("delta.isolationLevel", oneOf("Serializable", "WriteSerializable"))
            .put(TableConfiguration.LOG_RETENTION, INTERVAL)
            .put(
                    "delta.parquet.compression.codec",
                    oneOf("uncompressed", "none", "snappy", "gzip", "lz4", "lz4_raw", "zstd"))
            .put("delta.randomPrefixLength", atLeast(1))
            .put("delta.randomizeFilePrefixes", BOOLEAN)
            .put("delta.setTransactionRetentionDuration", INTERVAL)
            .put(TableConfiguration.TARGET_FILE_SIZE, SettableProperties::asSize)
            .put("delta.tuneFileSizesForRewrites", BOOLEAN)
            .buildOrThrow();
    private static final ImmutableSortedSet<String> INTERNAL = ImmutableSortedSet.orderedBy(
                    String.CASE_INSENSITIVE_ORDER)
            .add(
                    "delta.minReaderVersion",
                    "delta.minWriterVersion",
                    TableConfiguration.CHECKPOINT_PROTECTION_VERSION,
                    TableConfiguration.IN_COMMIT_TIMESTAMPS_SINCE_TIME,
                    TableConfiguration.IN_COMMIT_TIMESTAMPS_SINCE_VERSION,
                    TableConfiguration.MAX_COLUMN_ID,
                    TableConfiguration.ROW_COMMIT_VERSION_COLUMN,
                    TableConfiguration.ROW_ID_COLUMN,
                    TableConfiguration.ROW_TRACKING_SUSPENDED)
            .build();

    private interface Values {
        /** The value as the reference implementation spells it. Refuses one that is not valid. */
        String spell(String key, String text);
    }

    private SettableProperties() {}

    /** The key as the protocol spells it. Refuses one that a user may not set. */
    public static String checkKey(String given) {
        String key = TableConfiguration.currentKey(hasPrefix(given.strip(), DELTA_PREFIX) ? given.strip() : given);
        if (key.isBlank()) {
            throw invalid("A table property needs a name");
        }
        if (KNOWN.containsKey(key)) {
            return KNOWN.ceilingKey(key);
        }
        if (isConstraint(key) && key.length() > TableConfiguration.CONSTRAINT_PREFIX.length()) {
            return key.toLowerCase(ENGLISH);
        }
        if (hasPrefix(key, FEATURE_PREFIX)) {
            return FEATURE_PREFIX
                    + feature(key)
                            .filter(SettableProperties::canRequest)
                            .orElseThrow(() -> invalid("%s names no table feature that Sluice can add%s"
                                    .formatted(
                                            key,
                                            Nearest.offer(
                                                    key.substring(FEATURE_PREFIX.length()), requestableFeatures()))))
                            .protocolName();
        }
        if (INTERNAL.contains(key)) {
            throw invalid("%s follows from the table's features and cannot be set".formatted(key));
        }
        if (hasPrefix(key, DELTA_PREFIX)) {
            throw invalid("%s is not a Delta property that Sluice knows%s"
                    .formatted(
                            key,
                            Nearest.to(key, KNOWN.keySet()).isPresent()
                                    ? Nearest.offer(key, KNOWN.keySet())
                                    : ". It knows " + String.join(", ", KNOWN.keySet())));
        }
        return key;
    }

    /** The value as other engines expect it. Refuses one that the key does not take. */
    public static String checkValue(String key, String value) {
        Values values = hasPrefix(key, FEATURE_PREFIX) ? oneOf(SUPPORTED, "enabled") : KNOWN.get(key);
        return values == null ? value : values.spell(key, value.strip());
    }

    /** Whether a stored property could be given to a new table as it is. */
    public static boolean isSettable(String key, String value) {
        if (KNOWN.containsKey(key)) {
            try {
                checkValue(key, value);
                return true;
            } catch (TrinoException _) {
                return false;
            }
        }
        return isConstraint(key) || (!key.isBlank() && !hasPrefix(key.strip(), DELTA_PREFIX));
    }

    public static boolean isConstraint(String key) {
        return hasPrefix(key, TableConfiguration.CONSTRAINT_PREFIX);
    }

    /** Delta's own keys are the same in any letter case and in their older spellings; a user's are not. */
    public static boolean isSameKey(String key, String other) {
        return hasPrefix(key, DELTA_PREFIX)
                ? TableConfiguration.currentKey(key).equalsIgnoreCase(TableConfiguration.currentKey(other))
                : key.equals(other);
    }

    /** The feature that a {@code delta.feature.} key asks for. */
    public static Optional<TableFeature> feature(String key) {
        return hasPrefix(key, FEATURE_PREFIX)
                ? TableFeature.named(key.substring(FEATURE_PREFIX.length()))
                : Optional.empty();
    }

    /** The others mean nothing without a catalog, a type that Sluice lacks, or a record that only their own statements write. */
    public static boolean canRequest(TableFeature feature) {
        return feature != TableFeature.CLUSTERING
                && feature != TableFeature.CHECKPOINT_PROTECTION
                && feature != TableFeature.CATALOG_MANAGED
                && feature != TableFeature.COORDINATED_COMMITS
                && feature != TableFeature.GEOSPATIAL;
    }

    public static boolean isDeltaKey(String key) {
        return hasPrefix(key, DELTA_PREFIX);
    }

    private static boolean hasPrefix(String key, String prefix) {
        return key.regionMatches(true, 0, prefix, 0, prefix.length());
    }

    private static List<String> requestableFeatures() {
        return Stream.of(TableFeature.values())
                .filter(SettableProperties::canRequest)
                .map(TableFeature::protocolName)
                .toList();
    }

    private static Values oneOf(String... choices) {
        return (key, text) -> Stream.of(choices)
                .filter(text::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> invalid("%s must be one of %s, not '%s'%s"
                        .formatted(key, String.join(", ", choices), text, Nearest.offer(text, List.of(choices)))));
    }

    private static Values atLeast(int lowest) {
        return (key, text) -> Optional.ofNullable(Ints.tryParse(text))
                .filter(number -> number >= lowest)
                .map(Object::toString)
                .orElseThrow(() -> invalid("%s must be a whole number from %s, not '%s'".formatted(key, lowest, text)));
    }

    /** Spark takes signs, fractions and several units, but other engines do not. */
    private static String asInterval(String key, String text) {
        Duration length = Durations.parseRetention(key, text, INVALID_TABLE_PROPERTY);
        Matcher typed = ONE_WHOLE_UNIT.matcher(text.toLowerCase(ENGLISH));
        return typed.matches() && Durations.ofInterval(text).isPresent()
                ? "interval %s %s".formatted(typed.group(1), typed.group(2))
                : Durations.toInterval(length);
    }

    /** Delta defines a bare number as bytes. */
    private static String asSize(String key, String text) {
        if (SPARK_SIZE.matcher(text).matches()) {
            return text;
        }
        long bytes = Sizes.parse(key, text, INVALID_TABLE_PROPERTY).toBytes();
        if (bytes == 0) {
            throw invalid("%s must be more than 0".formatted(key));
        }
        return Long.toString(bytes);
    }

    private static TrinoException invalid(String message) {
        return new TrinoException(INVALID_TABLE_PROPERTY, message);
    }
}
