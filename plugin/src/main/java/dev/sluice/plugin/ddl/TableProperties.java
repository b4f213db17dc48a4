package dev.sluice.plugin.ddl;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.inject.Inject;
import dev.sluice.log.features.Protocols;
import dev.sluice.log.features.SettableProperties;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.plugin.config.PropertyKinds;
import dev.sluice.plugin.config.WriteConfig;
import io.trino.spi.TrinoException;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeManager;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The {@code WITH} properties of a table, to and from its Delta configuration. */
public final class TableProperties {
    public static final String LOCATION = "location";
    public static final String PARTITIONED_BY = "partitioned_by";

    private static final String CHECKPOINT_INTERVAL = "checkpoint_interval";
    private static final String CHANGE_DATA_FEED = "change_data_feed_enabled";
    private static final String COLUMN_MAPPING_MODE = "column_mapping_mode";
    private static final String DELETION_VECTORS = "deletion_vectors_enabled";

    private static final String EXTRA = "extra_properties";
    /** Trino cannot print a map in {@code SHOW CREATE TABLE}, so there the extra properties are a list of pairs. */
    private static final String EXTRA_PAIRS = "extra_property_pairs";

    /** Of the keys in which the table settings are stored. */
    private static final String OWN_PREFIX = "sluice.";

    private static final ImmutableMap<String, String> DELTA_KEYS = ImmutableMap.of(
            CHECKPOINT_INTERVAL, TableConfiguration.CHECKPOINT_INTERVAL,
            CHANGE_DATA_FEED, TableConfiguration.CHANGE_DATA_FEED,
            COLUMN_MAPPING_MODE, TableConfiguration.COLUMN_MAPPING_MODE,
            DELETION_VECTORS, TableConfiguration.DELETION_VECTORS);

    private final WriteConfig defaults;
    private final TableSettings settings;
    private final Type textMap;

    /**
     * A value of an existing table. Trino asks for the same properties to print a table and to copy it with {@code LIKE},
     * and this mark tells what it copied from what the statement says.
     */
    private record Inherited(Object value) {}

    @Inject
    TableProperties(WriteConfig defaults, TableSettings settings, TypeManager typeManager) {
        this.settings = settings;
        this.defaults = defaults;
        this.textMap = new MapType(VARCHAR, VARCHAR, typeManager.getTypeOperators());
    }

    public List<PropertyMetadata<?>> all() {
        return Stream.<PropertyMetadata<?>>concat(
                        plain().stream(), settings.all().stream().map(TableSetting::property))
                .toList();
    }

    private List<PropertyMetadata<?>> plain() {
        return List.of(
                inheritable(
                        LOCATION,
                        "The table's folder; with it the table is external, and DROP keeps its files",
                        VARCHAR),
                new PropertyMetadata<>(
                        PARTITIONED_BY,
                        "Partition columns",
                        new ArrayType(VARCHAR),
                        List.class,
                        List.of(),
                        false,
                        names -> names(PARTITIONED_BY, names),
                        names -> names),
                PropertyMetadata.longProperty(
                        CHECKPOINT_INTERVAL,
                        "Commits between checkpoints",
                        null,
                        interval -> {
                            if (interval <= 0 || interval > Integer.MAX_VALUE) {
                                throw new TrinoException(
                                        INVALID_TABLE_PROPERTY,
                                        "%s must be between 1 and %s"
                                                .formatted(CHECKPOINT_INTERVAL, Integer.MAX_VALUE));
                            }
                        },
                        false),
                PropertyMetadata.booleanProperty(
                        CHANGE_DATA_FEED, "Record changed rows for the change data feed", null, false),
                PropertyKinds.choice(
                        COLUMN_MAPPING_MODE, "How columns are found in files", ColumnMappingMode.class, null),
                PropertyMetadata.booleanProperty(
                        DELETION_VECTORS, "Delete rows by deletion vectors instead of rewriting files", null, false),
                new PropertyMetadata<>(
                        EXTRA,
                        "Any other Delta properties; NULL unsets one",
                        textMap,
                        Map.class,
                        null,
                        false,
                        map -> (Map<?, ?>) map,
                        map -> map),
                inheritable(
                        EXTRA_PAIRS,
                        "The same as extra_properties, as an array of [key, value]",
                        new ArrayType(new ArrayType(VARCHAR))));
    }

    private static PropertyMetadata<Object> inheritable(String name, String description, Type type) {
        return new PropertyMetadata<>(
                name,
                description,
                type,
                Object.class,
                null,
                false,
                typed -> typed,
                value -> value instanceof Inherited(Object shown) ? shown : value);
    }

    private static List<String> names(String property, Object names) {
        if (((List<?>) names).stream().anyMatch(Objects::isNull)) {
            throw new TrinoException(INVALID_TABLE_PROPERTY, property + " contains NULL");
        }
        return ((List<?>) names)
                .stream().map(name -> ((String) name).toLowerCase(ENGLISH)).toList();
    }

    /** Empty also where it is only that of the table named by {@code LIKE}. */
    public static Optional<String> location(Map<String, Object> properties) {
        return properties.get(LOCATION) instanceof String location ? Optional.of(location) : Optional.empty();
    }

    public static List<String> partitionedBy(Map<String, Object> properties) {
        return names(PARTITIONED_BY, properties.getOrDefault(PARTITIONED_BY, List.of()));
    }

    /** The Delta properties of a new table: the statement's, then those that its catalog requires, then the defaults. */
    public Map<String, Optional<String>> forNewTable(Map<String, Object> properties, Map<String, String> required) {
        Map<String, Optional<String>> changes = toChanges(
                Maps.transformValues(
                        Maps.filterKeys(properties, name -> !name.equals(LOCATION) && !name.equals(PARTITIONED_BY)),
                        Optional::of),
                Map.of());
        // A catalog's own keys, as in a statement that was copied, are those of another table.
        changes.keySet().removeIf(key -> required.containsKey(key) && !SettableProperties.isDeltaKey(key));
        required.forEach((key, value) -> changes.putIfAbsent(key, Optional.of(value)));
        changes.putIfAbsent(
                TableConfiguration.COLUMN_MAPPING_MODE, Optional.of(text(defaults.getDefaultColumnMappingMode())));
        changes.putIfAbsent(
                TableConfiguration.DELETION_VECTORS, Optional.of(text(defaults.isDeletionVectorsEnabled())));
        changes.remove(TableConfiguration.COLUMN_MAPPING_MODE, Optional.of("none"));
        changes.remove(TableConfiguration.DELETION_VECTORS, Optional.of("false"));
        return changes;
    }

    /** A statement's properties as checked changes to a Delta configuration. An empty value unsets its key. */
    public static Map<String, Optional<String>> toChanges(
            Map<String, Optional<Object>> properties, Map<String, String> current) {
        Map<String, Optional<String>> changes = new TreeMap<>();
        Map<String, Optional<String>> inherited = new TreeMap<>();
        boolean unsetExtras = false;
        for (Map.Entry<String, Optional<Object>> property : properties.entrySet()) {
            String name = property.getKey();
            Optional<Object> value = property.getValue();
            if (DELTA_KEYS.containsKey(name)) {
                put(changes, DELTA_KEYS.get(name), value.map(TableProperties::text));
            } else if (!name.equals(EXTRA) && !name.equals(EXTRA_PAIRS)) {
                throw new TrinoException(NOT_SUPPORTED, "The property %s of a table cannot be changed".formatted(name));
            } else if (value.isEmpty()) {
                unsetExtras = true;
            } else if (value.get() instanceof Map<?, ?> map) {
                map.forEach((key, text) -> put(changes, (String) key, Optional.ofNullable((String) text)));
            } else if (value.get() instanceof Inherited(List<?> pairs)) {
                pairs.forEach(pair -> putPair(inherited, pair));
            } else {
                ((List<?>) value.get()).forEach(pair -> putPair(changes, pair));
            }
        }
        inherited.forEach(changes::putIfAbsent);
        if (unsetExtras) {
            extras(current).keySet().stream()
                    .filter(key -> !SettableProperties.isConstraint(key) && !key.startsWith(OWN_PREFIX))
                    .forEach(key -> changes.putIfAbsent(SettableProperties.checkKey(key), Optional.empty()));
        }
        return changes;
    }

    private static void putPair(Map<String, Optional<String>> changes, Object pair) {
        if (!(pair instanceof List<?> parts && parts.size() == 2 && parts.getFirst() instanceof String key)) {
            throw new TrinoException(
                    INVALID_TABLE_PROPERTY, "Each element of %s must be ARRAY[key, value]".formatted(EXTRA_PAIRS));
        }
        put(changes, key, Optional.ofNullable((String) parts.getLast()));
    }

    private static void put(Map<String, Optional<String>> changes, String givenKey, Optional<String> givenValue) {
        String key = SettableProperties.checkKey(givenKey);
        Optional<String> value = givenValue.map(text -> SettableProperties.checkValue(key, text));
        if (!changes.computeIfAbsent(key, _ -> value).equals(value)) {
            throw new TrinoException(INVALID_TABLE_PROPERTY, "%s is given two different values".formatted(key));
        }
    }

    private static String text(Object value) {
        return value.toString().toLowerCase(ENGLISH);
    }

    /** The settable part of a configuration that has no property of its own. */
    private static Map<String, String> extras(Map<String, String> configuration) {
        return Maps.filterEntries(
                new TableConfiguration(configuration).withCurrentKeys(),
                entry -> SettableProperties.isSettable(entry.getKey(), entry.getValue())
                        && DELTA_KEYS.values().stream().noneMatch(entry.getKey()::equalsIgnoreCase));
    }

    /** With the listed features that nothing else would bring back. */
    private static List<List<String>> extraPairs(TableHeader header, Set<String> described) {
        Map<String, String> extras = new TreeMap<>(extras(header.metadata().configuration()));
        extras.keySet().removeAll(described);
        Protocols.unusedFeatures(header.protocol(), header.metadata()).stream()
                .filter(SettableProperties::canRequest)
                .forEach(feature -> extras.put(
                        SettableProperties.FEATURE_PREFIX + feature.protocolName(), SettableProperties.SUPPORTED));
        return extras.entrySet().stream()
                .map(entry -> List.of(entry.getKey(), entry.getValue()))
                .toList();
    }

    /** The properties that would create the table again in this catalog. */
    public Map<String, Object> describe(TableHeader header, String location) {
        TableConfiguration configuration = header.configuration();
        Map<String, Object> properties = new HashMap<>();
        properties.put(LOCATION, new Inherited(location));
        if (!header.schema().partitionColumnNames().isEmpty()) {
            properties.put(PARTITIONED_BY, names(PARTITIONED_BY, header.schema().partitionColumnNames()));
        }
        configuration
                .number(TableConfiguration.CHECKPOINT_INTERVAL)
                .ifPresent(interval -> properties.put(CHECKPOINT_INTERVAL, interval));
        configuration
                .get(TableConfiguration.CHANGE_DATA_FEED)
                .ifPresent(enabled -> properties.put(CHANGE_DATA_FEED, Boolean.valueOf(enabled)));
        ColumnMappingMode mode = header.schema().mappingMode();
        if (mode != ColumnMappingMode.NONE || mode != defaults.getDefaultColumnMappingMode()) {
            properties.put(COLUMN_MAPPING_MODE, mode);
        }
        boolean deletionVectors = configuration.isEnabled(TableConfiguration.DELETION_VECTORS);
        if (deletionVectors || defaults.isDeletionVectorsEnabled()) {
            properties.put(DELETION_VECTORS, deletionVectors);
        }
        Set<String> described = new HashSet<>();
        for (TableSetting setting : settings.all()) {
            setting.describe(header).ifPresent(value -> {
                properties.put(setting.property().getName(), value);
                described.addAll(setting.keys());
            });
        }
        List<List<String>> pairs = extraPairs(header, described);
        if (!pairs.isEmpty()) {
            properties.put(EXTRA_PAIRS, new Inherited(pairs));
        }
        return properties;
    }
}
