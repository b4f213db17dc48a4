package dev.sluice.log.checkpoint.read;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;
import static io.trino.spi.type.VarbinaryType.VARBINARY;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.log.expression.TimeValues;
import dev.sluice.log.variant.VariantBounds;
import io.trino.spi.block.Block;
import io.trino.spi.block.SqlMap;
import io.trino.spi.block.SqlRow;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.TypeOperators;
import jakarta.annotation.Nullable;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/** Makes {@link JsonColumn}s from a checkpoint's own schema, since every writer has its own. */
final class JsonColumns {
    static final MapType TEXT_MAP = new MapType(VARCHAR, VARCHAR, new TypeOperators());

    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    /** Before this the writer's calendar may not be ours, so such a bound is left out. */
    static final LocalDate CALENDARS_AGREE_SINCE = LocalDate.of(1900, 1, 2);

    private final IdentityHashMap<Type, String> spellings = new IdentityHashMap<>();

    JsonColumns(MessageType schema, List<SchemaElement> elements) {
        recordSpellings(schema, elements.iterator());
    }

    /** Trino lowers the case of names, and the footer has them as written, depth first. */
    private void recordSpellings(Type type, Iterator<SchemaElement> elements) {
        spellings.put(type, elements.next().getName());
        if (!type.isPrimitive()) {
            type.asGroupType().getFields().forEach(field -> recordSpellings(field, elements));
        }
    }

    /**
     * Some fields of a struct; empty if none of them can be read.
     *
     * @param statistics whether the values are bounds, which may be left out where they are of no safe use
     */
    Optional<JsonColumn> struct(GroupType group, Predicate<String> wanted, boolean statistics) {
        List<RowType.Field> fields = new ArrayList<>();
        List<JsonColumn> columns = new ArrayList<>();
        for (Type field : group.getFields()) {
            if (wanted.test(field.getName())) {
                column(field, statistics).ifPresent(column -> {
                    fields.add(RowType.field(spellings.get(field), column.type()));
                    columns.add(column);
                });
            }
        }
        if (fields.isEmpty()) {
            return Optional.empty();
        }
        RowType type = RowType.from(fields);
        List<String> names =
                fields.stream().map(field -> field.getName().orElseThrow()).toList();
        return Optional.of(new JsonColumn(type, (block, position) -> {
            SqlRow row = type.getObject(block, position);
            ObjectNode node = NODES.objectNode();
            for (int index = 0; index < columns.size(); index++) {
                JsonNode value = columns.get(index).read(row.getRawFieldBlock(index), row.getRawIndex());
                if (value != null) {
                    node.set(names.get(index), value);
                }
            }
            return node;
        }));
    }

    private Optional<JsonColumn> column(Type field, boolean statistics) {
        if (field.isPrimitive()) {
            return field.isRepetition(Type.Repetition.REPEATED)
                    ? Optional.empty()
                    : primitive(field.asPrimitiveType(), statistics);
        }
        GroupType group = field.asGroupType();
        return switch (group.getLogicalTypeAnnotation()) {
            case MapLogicalTypeAnnotation _, MapKeyValueTypeAnnotation _ ->
                statistics ? Optional.empty() : Optional.of(textMap());
            case ListLogicalTypeAnnotation _ -> statistics ? Optional.empty() : Optional.of(textList());
            case null, default ->
                hasBytes(group, "metadata")
                        ? variantBounds(group).filter(_ -> statistics)
                        : struct(group, _ -> true, statistics);
        };
    }

    static boolean isMap(Type field) {
        return field.getLogicalTypeAnnotation() instanceof MapLogicalTypeAnnotation
                || field.getLogicalTypeAnnotation() instanceof MapKeyValueTypeAnnotation;
    }

    private static boolean hasBytes(GroupType group, String name) {
        return group.containsField(name)
                && group.getType(name) instanceof PrimitiveType field
                && !field.isRepetition(Type.Repetition.REPEATED)
                && field.getLogicalTypeAnnotation() == null
                && field.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.BINARY;
    }

    /** Of bounds that are themselves shredded, these are the paths that were left in the binary value. */
    private static Optional<JsonColumn> variantBounds(GroupType group) {
        if (!hasBytes(group, "value")) {
            return Optional.empty();
        }
        RowType type = RowType.rowType(RowType.field("metadata", VARBINARY), RowType.field("value", VARBINARY));
        return Optional.of(new JsonColumn(type, (block, position) -> {
            SqlRow row = type.getObject(block, position);
            Block metadata = row.getRawFieldBlock(0);
            Block value = row.getRawFieldBlock(1);
            int index = row.getRawIndex();
            return metadata.isNull(index) || value.isNull(index)
                    ? null
                    : NODES.textNode(VariantBounds.encode(
                            VARBINARY.getSlice(metadata, index), VARBINARY.getSlice(value, index)));
        }));
    }

    private static JsonColumn textMap() {
        return new JsonColumn(TEXT_MAP, (block, position) -> {
            SqlMap map = TEXT_MAP.getObject(block, position);
            ObjectNode node = NODES.objectNode();
            for (int entry = map.getRawOffset(); entry < map.getRawOffset() + map.getSize(); entry++) {
                node.put(text(map.getRawKeyBlock(), entry), text(map.getRawValueBlock(), entry));
            }
            return node;
        });
    }

    private static JsonColumn textList() {
        ArrayType type = new ArrayType(VARCHAR);
        return new JsonColumn(type, (block, position) -> {
            Block elements = type.getObject(block, position);
            ArrayNode node = NODES.arrayNode();
            for (int element = 0; element < elements.getPositionCount(); element++) {
                node.add(text(elements, element));
            }
            return node;
        });
    }

    private static Optional<JsonColumn> primitive(PrimitiveType field, boolean statistics) {
        LogicalTypeAnnotation annotation = field.getLogicalTypeAnnotation();
        if (annotation instanceof DecimalLogicalTypeAnnotation decimal) {
            DecimalType type = DecimalType.createDecimalType(decimal.getPrecision(), decimal.getScale());
            return Optional.of(new JsonColumn(
                    type, (block, position) -> DecimalNode.valueOf(Decimals.readBigDecimal(type, block, position))));
        }
        if (annotation instanceof DateLogicalTypeAnnotation) {
            return Optional.of(new JsonColumn(DateType.DATE, (block, position) -> {
                LocalDate date = LocalDate.ofEpochDay(DateType.DATE.getInt(block, position));
                return statistics && date.isBefore(CALENDARS_AGREE_SINCE) ? null : NODES.textNode(date.toString());
            }));
        }
        if (annotation instanceof TimestampLogicalTypeAnnotation timestamp) {
            return Optional.of(timestamp(timestamp.isAdjustedToUTC(), statistics));
        }
        if (!statistics && field.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.FLOAT) {
            // As the text that a commit has, which keeps its value when the column is widened.
            return Optional.of(new JsonColumn(
                    RealType.REAL,
                    (block, position) -> NODES.textNode(Float.toString(RealType.REAL.getFloat(block, position)))));
        }
        return Optional.ofNullable(
                switch (field.getPrimitiveTypeName()) {
                    case BOOLEAN ->
                        new JsonColumn(
                                BooleanType.BOOLEAN,
                                (block, position) ->
                                        NODES.booleanNode(BooleanType.BOOLEAN.getBoolean(block, position)));
                    case INT32, INT64 ->
                        new JsonColumn(BIGINT, (block, position) -> NODES.numberNode(BIGINT.getLong(block, position)));
                    case FLOAT, DOUBLE ->
                        new JsonColumn(
                                DoubleType.DOUBLE,
                                (block, position) -> NODES.numberNode(DoubleType.DOUBLE.getDouble(block, position)));
                    case INT96 -> timestamp(true, statistics);
                    case BINARY ->
                        statistics && annotation == null
                                ? null
                                : new JsonColumn(VARCHAR, (block, position) -> NODES.textNode(text(block, position)));
                    case FIXED_LEN_BYTE_ARRAY -> null;
                });
    }

    private static JsonColumn timestamp(boolean inUtc, boolean statistics) {
        return new JsonColumn(TIMESTAMP_MICROS, (block, position) -> {
            LocalDateTime time = TimeValues.ofMicros(TIMESTAMP_MICROS.getLong(block, position));
            if (statistics && time.toLocalDate().isBefore(CALENDARS_AGREE_SINCE)) {
                return null;
            }
            return NODES.textNode(DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time) + (inUtc ? "Z" : ""));
        });
    }

    private static @Nullable String text(Block block, int position) {
        return block.isNull(position) ? null : VARCHAR.getSlice(block, position).toStringUtf8();
    }
}
