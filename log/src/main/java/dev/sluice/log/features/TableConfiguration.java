package dev.sluice.log.features;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static java.util.Locale.ENGLISH;

import com.google.common.base.Enums;
import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Longs;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.text.Durations;
import dev.sluice.log.text.Sizes;
import io.airlift.units.DataSize;
import io.trino.spi.TrinoException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The table properties that change how Sluice reads and writes. */
public record TableConfiguration(Map<String, String> properties) {
    public static final String APPEND_ONLY = "delta.appendOnly";
    public static final String CHECKPOINT_POLICY = "delta.checkpointPolicy";
    public static final String CHECKPOINT_PROTECTION_VERSION = "delta.requireCheckpointProtectionBeforeVersion";
    public static final String ROW_ID_COLUMN = "delta.rowTracking.materializedRowIdColumnName";
    public static final String ROW_COMMIT_VERSION_COLUMN = "delta.rowTracking.materializedRowCommitVersionColumnName";
    public static final String ROW_TRACKING_SUSPENDED = "delta.rowTrackingSuspended";
    public static final String TYPE_WIDENING = "delta.enableTypeWidening";
    public static final String VARIANT_SHREDDING = "delta.enableVariantShredding";
    public static final String CHANGE_DATA_FEED = "delta.enableChangeDataFeed";
    public static final String CHECKPOINT_INTERVAL = "delta.checkpointInterval";
    public static final String COLUMN_MAPPING_MODE = "delta.columnMapping.mode";
    public static final String COMMIT_COORDINATOR = "delta.coordinatedCommits.commitCoordinator-preview";
    public static final String DELETION_VECTORS = "delta.enableDeletionVectors";
    public static final String IN_COMMIT_TIMESTAMPS = "delta.enableInCommitTimestamps";
    public static final String IN_COMMIT_TIMESTAMPS_SINCE_VERSION = "delta.inCommitTimestampEnablementVersion";
    public static final String IN_COMMIT_TIMESTAMPS_SINCE_TIME = "delta.inCommitTimestampEnablementTimestamp";
    public static final String ROW_TRACKING = "delta.enableRowTracking";
    public static final String MAX_COLUMN_ID = "delta.columnMapping.maxColumnId";
    public static final String CONSTRAINT_PREFIX = "delta.constraints.";
    public static final String AUTO_COMPACT = "delta.autoOptimize.autoCompact";
    public static final String DELETED_FILE_RETENTION = "delta.deletedFileRetentionDuration";
    public static final String LOG_CLEANUP = "delta.enableExpiredLogCleanup";
    public static final String LOG_RETENTION = "delta.logRetentionDuration";
    public static final String SYMLINK_MANIFEST = "delta.compatibility.symlinkFormatManifest.enabled";
    public static final String TARGET_FILE_SIZE = "delta.targetFileSize";

    public static final Duration FOR_EVER = Duration.ofMillis(Long.MAX_VALUE);

    /** Keys that earlier releases of Spark wrote, by the key that took their place. */
    private static final ImmutableMap<String, String> OLDER_KEYS = ImmutableMap.of(
            AUTO_COMPACT, "delta.autoOptimize",
            CHANGE_DATA_FEED, "delta.enableChangeDataCapture",
            IN_COMMIT_TIMESTAMPS, IN_COMMIT_TIMESTAMPS + "-preview",
            IN_COMMIT_TIMESTAMPS_SINCE_TIME, IN_COMMIT_TIMESTAMPS_SINCE_TIME + "-preview",
            IN_COMMIT_TIMESTAMPS_SINCE_VERSION, IN_COMMIT_TIMESTAMPS_SINCE_VERSION + "-preview");

    /** The key that has taken the place of an older one; any other key as it is. */
    public static String currentKey(String key) {
        return OLDER_KEYS.entrySet().stream()
                .filter(entry -> entry.getValue().equalsIgnoreCase(key))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(key);
    }

    /** The value that the table itself sets, under this key in any letter case or else under an older one. */
    public Optional<String> get(String key) {
        Optional<String> older = Optional.ofNullable(OLDER_KEYS.get(key)).flatMap(this::stored);
        if (key.equals(AUTO_COMPACT)) {
            // In Spark this older switch overrules its successor when it is on, and says nothing when it is off.
            return older.filter(Boolean::parseBoolean).or(() -> stored(key));
        }
        return stored(key).or(() -> older);
    }

    private Optional<String> stored(String key) {
        return Optional.ofNullable(properties.get(key))
                .or(() -> properties.entrySet().stream()
                        .filter(entry -> entry.getKey().equalsIgnoreCase(key))
                        .map(Map.Entry::getValue)
                        .findFirst())
                .map(String::strip);
    }

    /** The properties with each older key replaced by the current one. */
    public Map<String, String> withCurrentKeys() {
        Map<String, String> current = new LinkedHashMap<>(properties);
        current.keySet().removeIf(key -> OLDER_KEYS.keySet().stream().anyMatch(currentKey(key)::equalsIgnoreCase));
        OLDER_KEYS.keySet().forEach(key -> get(key).ifPresent(value -> current.put(key, value)));
        return current;
    }

    public boolean isEnabled(String key) {
        return flag(key).orElse(false);
    }

    /** Empty if the table does not set it, or sets it to neither true nor false. */
    public Optional<Boolean> flag(String key) {
        return get(key).filter(text -> text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"))
                .map(Boolean::parseBoolean);
    }

    public Optional<Long> number(String key) {
        return get(key).map(text -> Longs.tryParse(text.startsWith("+") ? text.substring(1) : text));
    }

    /** A retention that the table itself sets. One that cannot be parsed is for ever, which loses nothing. */
    public Optional<Duration> retention(String key) {
        return get(key).map(text -> Durations.ofInterval(text).orElse(FOR_EVER));
    }

    public ColumnMappingMode columnMappingMode() {
        String mode = get(COLUMN_MAPPING_MODE).orElse("none");
        return Enums.getIfPresent(ColumnMappingMode.class, mode.toUpperCase(ENGLISH))
                .toJavaUtil()
                .orElseThrow(() -> new TrinoException(
                        SLUICE_UNSUPPORTED_FEATURE,
                        "%s is '%s', and Sluice supports none, name and id".formatted(COLUMN_MAPPING_MODE, mode)));
    }

    public boolean isSerializable() {
        return get("delta.isolationLevel")
                .filter("Serializable"::equalsIgnoreCase)
                .isPresent();
    }

    /** How long tombstones are kept. */
    public Duration deletedFileRetention() {
        return retention(DELETED_FILE_RETENTION).orElse(Duration.ofDays(7));
    }

    /** How long the record of an application's batches is kept, if not for ever. */
    public Optional<Duration> transactionRetention() {
        return get("delta.setTransactionRetentionDuration").flatMap(Durations::ofInterval);
    }

    /** The bytes that the table asks for in each file. */
    public Optional<Long> targetFileSize() {
        return number(TARGET_FILE_SIZE)
                .or(() -> get(TARGET_FILE_SIZE).flatMap(Sizes::tryParse).map(DataSize::toBytes))
                .filter(bytes -> bytes > 0);
    }
}
