package dev.sluice.log.definition;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.features.Protocols;
import dev.sluice.log.features.SettableProperties;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.schema.ColumnMapping;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.FieldPath;
import dev.sluice.log.schema.SchemaJson;
import dev.sluice.log.schema.SchemaRewrite;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.snapshot.TableHeader;
import io.trino.spi.TrinoException;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A table's next definition. It starts as a whole copy, since a {@code metaData} action replaces the last one whole. */
public final class Draft {
    /** Readers of the change feed add these to the table's columns. */
    private static final ImmutableSet<String> CHANGE_FEED_COLUMNS =
            ImmutableSet.of("_change_type", "_commit_version", "_commit_timestamp");

    private final Metadata base;
    private final Map<String, String> properties;
    private final Set<TableFeature> requestedFeatures = EnumSet.noneOf(TableFeature.class);
    private final Map<String, DomainMetadata> domains = new LinkedHashMap<>();
    private final int highestIdInUse;
    private DeltaStruct schema;
    private List<String> partitionColumns;
    private Optional<String> description;
    private Optional<TableHeader> before = Optional.empty();

    public Draft(Metadata base) {
        this.base = base;
        this.properties = new LinkedHashMap<>(base.configuration());
        this.schema = SchemaJson.parseSchema(base.schemaString());
        this.highestIdInUse = schema.allFields().stream()
                .flatMapToInt(field -> field.id().stream())
                .max()
                .orElse(0);
        this.partitionColumns = base.partitionColumns();
        this.description = base.description();
    }

    public static Draft of(TableHeader header) {
        Draft draft = new Draft(header.metadata());
        draft.before = Optional.of(header);
        // A mode that the protocol does not support is not in force, and must not come into force by an upgrade.
        if (header.schema().mappingMode() != header.configuration().columnMappingMode()) {
            draft.unset(TableConfiguration.COLUMN_MAPPING_MODE);
        }
        return draft;
    }

    public DeltaStruct schema() {
        return schema;
    }

    public TableSchema tableSchema() {
        return new TableSchema(schema, configuration().columnMappingMode(), partitionColumns);
    }

    public void setSchema(DeltaStruct schema) {
        this.schema = schema;
    }

    public void changeField(FieldPath path, UnaryOperator<DeltaField> change) {
        schema = path.changeField(schema, change);
    }

    public List<String> partitionColumns() {
        return partitionColumns;
    }

    public void setPartitionColumns(List<String> partitionColumns) {
        this.partitionColumns = partitionColumns;
    }

    public void setDescription(Optional<String> description) {
        this.description = description;
    }

    public TableConfiguration configuration() {
        return new TableConfiguration(ImmutableMap.copyOf(properties));
    }

    /** An older spelling stays where it agrees, for the engines that know no other. */
    public void set(String key, String value) {
        properties
                .entrySet()
                .removeIf(other -> SettableProperties.isSameKey(key, other.getKey())
                        && (key.equalsIgnoreCase(other.getKey()) || !value.equalsIgnoreCase(other.getValue())));
        properties.put(key, value);
    }

    public void unset(String key) {
        properties.keySet().removeIf(other -> SettableProperties.isSameKey(key, other));
    }

    public void request(TableFeature feature) {
        requestedFeatures.add(feature);
    }

    /** The version that is altered; empty for a new or a replacing table. */
    public Optional<TableHeader> before() {
        return before;
    }

    /** The caller requests the features that the domain needs. */
    public void setDomain(DomainMetadata domain) {
        domains.put(domain.domain(), domain);
    }

    public List<DomainMetadata> domainChanges() {
        return List.copyOf(domains.values());
    }

    /** Under column mapping, gives a new field the ids and physical names that no field has ever had. */
    public DeltaField mapped(DeltaField field) {
        return configuration().columnMappingMode() == ColumnMappingMode.NONE
                ? field
                : withNextIds(mapping -> mapping.assign(field));
    }

    public <T> T withNextIds(Function<ColumnMapping, T> assignment) {
        ColumnMapping mapping = new ColumnMapping(Math.max(
                highestIdInUse,
                Math.toIntExact(
                        configuration().number(TableConfiguration.MAX_COLUMN_ID).orElse(0L))));
        T assigned = assignment.apply(mapping);
        set(TableConfiguration.MAX_COLUMN_ID, Integer.toString(mapping.maxColumnId()));
        return assigned;
    }

    public Metadata metadata() {
        checkColumnNames();
        return new Metadata(
                base.id(),
                base.name(),
                description,
                base.formatProvider(),
                base.formatOptions(),
                SchemaRewrite.apply(base.schemaString(), schema),
                partitionColumns,
                ImmutableMap.copyOf(properties),
                base.createdTime(),
                base.unknownFields());
    }

    /** @param current empty for a new table */
    public Protocol protocol(Optional<Protocol> current) {
        Metadata metadata = metadata();
        return current.map(protocol -> Protocols.upgrade(protocol, metadata, requestedFeatures))
                .orElseGet(() -> Protocols.lowestFor(metadata, requestedFeatures));
    }

    private void checkColumnNames() {
        TableConfiguration configuration = configuration();
        for (DeltaField column : schema.fields()) {
            String name = column.name().toLowerCase(ENGLISH);
            if (CHANGE_FEED_COLUMNS.contains(name) && configuration.isEnabled(TableConfiguration.CHANGE_DATA_FEED)) {
                throw new TrinoException(
                        NOT_SUPPORTED,
                        "The column name %s is reserved in a table with a change data feed".formatted(name));
            }
        }
        Stream.of(TableConfiguration.ROW_ID_COLUMN, TableConfiguration.ROW_COMMIT_VERSION_COLUMN)
                .flatMap(key -> configuration.get(key).flatMap(schema::field).stream())
                .findFirst()
                .ifPresent(column -> {
                    throw new TrinoException(
                            NOT_SUPPORTED, "The column name %s is reserved for row tracking".formatted(column.name()));
                });
    }
}
