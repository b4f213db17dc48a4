package dev.sluice.plugin.ddl;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;

import com.google.common.base.CharMatcher;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.UnknownFields;
import dev.sluice.log.bounds.OrderKeys;
import dev.sluice.log.definition.Draft;
import dev.sluice.log.definition.PropertyChanges;
import dev.sluice.log.expression.Defaults;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.TableHeader;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorTableMetadata;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;

/** A {@code CREATE TABLE} statement as Delta metadata. */
final class TableDefinitions {
    private TableDefinitions() {}

    /** @param replaced the table whose place it takes */
    static Draft define(
            ConnectorTableMetadata table,
            Map<String, Optional<String>> properties,
            TypeMapping types,
            Optional<TableHeader> replaced) {
        Draft draft = new Draft(replaced.map(Replacement::blank)
                .orElseGet(() -> blank(
                        UUID.randomUUID().toString(),
                        Optional.empty(),
                        Map.of(),
                        OptionalLong.of(System.currentTimeMillis()))));
        draft.setDescription(table.getComment());
        draft.setPartitionColumns(TableProperties.partitionedBy(table.getProperties()));
        DeltaStruct plain = new DeltaStruct(
                table.getColumns().stream().map(column -> field(column, types)).toList());
        draft.setSchema(ComputedColumns.declare(plain, table.getColumns(), draft.partitionColumns()));
        checkPartitioning(draft.schema(), draft.partitionColumns());
        PropertyChanges.apply(draft, properties);
        draft.setSchema(new DeltaStruct(
                draft.schema().fields().stream().map(draft::mapped).toList()));
        return draft;
    }

    static Metadata blank(String id, Optional<String> name, Map<String, String> properties, OptionalLong createdTime) {
        return new Metadata(
                id,
                name,
                Optional.empty(),
                Metadata.PARQUET,
                Map.of(),
                new DeltaStruct(List.of()).toJson(),
                List.of(),
                properties,
                createdTime,
                UnknownFields.NONE);
    }

    static DeltaField field(ColumnMetadata column, TypeMapping types) {
        DeltaType type = types.toDelta(column.getType());
        return new DeltaField(column.getName(), type, column.isNullable(), Map.of())
                .withText(DeltaField.COMMENT, column.getComment())
                .withText(DeltaField.DEFAULT, column.getDefaultValue().map(literal -> Defaults.toSpark(literal, type)));
    }

    private static void checkPartitioning(DeltaStruct struct, List<String> partitionColumns) {
        Set<String> seen = new HashSet<>();
        for (String name : partitionColumns) {
            DeltaField column = struct.field(name)
                    .orElseThrow(() -> invalidPartitioning(
                            "names %s, which is not a column of the table%s".formatted(name, adviceOn(name, struct))));
            if (!seen.add(name)) {
                throw invalidPartitioning("names %s twice".formatted(name));
            }
            if (OrderKeys.kind(column.type()) == OrderKeys.Kind.NONE || column.type() == DeltaPrimitive.BINARY) {
                throw invalidPartitioning(
                        "names %s, but an array, map, row, variant or varbinary column cannot partition a table"
                                .formatted(name));
            }
        }
        if (seen.size() == struct.fields().size()) {
            throw invalidPartitioning("names every column, which would leave none for the data files");
        }
    }

    private static String adviceOn(String name, DeltaStruct struct) {
        if (name.contains("(")) {
            return ". Delta Lake partitions only by plain columns, so add one for that value, which generated_as can fill";
        }
        if (name.contains(",")) {
            return ". Give each column in quotes of its own: ARRAY['a', 'b']";
        }
        return struct.offerNearest(CharMatcher.anyOf("\"`").trimFrom(name));
    }

    private static TrinoException invalidPartitioning(String reason) {
        return new TrinoException(INVALID_TABLE_PROPERTY, TableProperties.PARTITIONED_BY + " " + reason);
    }
}
