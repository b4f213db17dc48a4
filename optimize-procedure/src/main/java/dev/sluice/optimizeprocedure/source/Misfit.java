package dev.sluice.optimizeprocedure.source;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import dev.sluice.datafile.column.Conversion;
import dev.sluice.datafile.column.NestedTypes;
import dev.sluice.datafile.variant.VariantJson;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.TypeWidening;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.block.SqlMap;
import io.trino.spi.block.SqlRow;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.SqlDecimal;
import io.trino.spi.type.SqlVarbinary;
import io.trino.spi.type.StandardTypes;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import io.trino.spi.type.VariantType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A column of a Parquet file that the table cannot take whole: what of it fits, and the rest as JSON. */
sealed interface Misfit {
    JsonNodeFactory JSON = JsonNodeFactory.instance;

    /** In the table's type. */
    Block fitting(Block read);

    /** A JSON null if nothing is left over. */
    JsonNode rest(Block read, int position);

    /** Whether some numbers of a file's type may be too large or too fine for the table's, and others not. */
    static boolean mayOverflow(DeltaType file, DeltaType table) {
        return isExactNumber(table)
                && (isExactNumber(file) || file == DeltaPrimitive.FLOAT || file == DeltaPrimitive.DOUBLE)
                && !file.equals(table)
                && !TypeWidening.isWidening(file, table);
    }

    static boolean isExactNumber(DeltaType type) {
        return type instanceof DeltaDecimal
                || Set.of(DeltaPrimitive.BYTE, DeltaPrimitive.SHORT, DeltaPrimitive.INTEGER, DeltaPrimitive.LONG)
                        .contains(type);
    }

    /** Nothing fits. */
    record Whole(Type file, Type table) implements Misfit {
        @Override
        public Block fitting(Block read) {
            return RunLengthEncodedBlock.create(table, null, read.getPositionCount());
        }

        @Override
        public JsonNode rest(Block read, int position) {
            return beyond(file, Optional.empty(), read, position);
        }
    }

    /** The numbers fit that the table's type holds exactly. */
    record Numbers(Type file, Type table) implements Misfit {
        @Override
        public Block fitting(Block read) {
            return Conversion.ofValues(
                            table,
                            (block, position, output) -> TypeUtils.writeNativeValue(
                                    table, output, exactly(block, position).orElse(null)))
                    .apply(read);
        }

        @Override
        public JsonNode rest(Block read, int position) {
            return read.isNull(position) || exactly(read, position).isPresent()
                    ? NullNode.getInstance()
                    : beyond(file, Optional.empty(), read, position);
        }

        private Optional<Object> exactly(Block block, int position) {
            try {
                BigDecimal number =
                        new BigDecimal(file.getObjectValue(block, position).toString());
                if (table instanceof DecimalType decimal) {
                    return Optional.of(number.setScale(decimal.getScale()))
                            .filter(scaled -> scaled.precision() <= decimal.getPrecision())
                            .map(scaled -> decimal.isShort()
                                    ? scaled.unscaledValue().longValueExact()
                                    : Decimals.valueOf(scaled));
                }
                Type.Range range = table.getRange().orElseThrow();
                long value = number.longValueExact();
                return value >= (long) range.getMin() && value <= (long) range.getMax()
                        ? Optional.of(value)
                        : Optional.empty();
            } catch (ArithmeticException | NumberFormatException _) {
                return Optional.empty();
            }
        }
    }

    /** All fits but the fields that follow the table's in each row. */
    record ExtraFields(Type file, Type table) implements Misfit {
        @Override
        public Block fitting(Block read) {
            return dropping(file, table).apply(read);
        }

        @Override
        public JsonNode rest(Block read, int position) {
            return beyond(file, Optional.of(table), read, position);
        }

        private static Conversion dropping(Type from, Type to) {
            if (from.equals(to)) {
                return Conversion.NONE;
            }
            List<Conversion> parts = Streams.zip(
                            NestedTypes.parts(from).stream(), NestedTypes.parts(to).stream(), ExtraFields::dropping)
                    .toList();
            return switch (to) {
                case ArrayType _ -> Conversion.ofElements(parts.getFirst());
                case MapType map -> Conversion.ofEntries(map, parts.getFirst(), parts.getLast());
                default ->
                    Conversion.of(
                            RowBlock.class,
                            row -> row.createProjection(
                                    Streams.zip(parts.stream(), row.getFieldBlocks().stream(), Conversion::apply)
                                            .toArray(Block[]::new)));
            };
        }
    }

    /** @param kept the type of what the table takes, if it takes anything */
    private static JsonNode beyond(Type type, Optional<Type> kept, Block block, int position) {
        if (block.isNull(position) || kept.equals(Optional.of(type))) {
            return NullNode.getInstance();
        }
        JsonNode node =
                switch (type) {
                    case RowType row -> ofRow(row, kept, row.getObject(block, position));
                    case MapType map -> ofMap(map, kept, map.getObject(block, position));
                    case ArrayType array -> ofArray(array, kept, array.getObject(block, position));
                    default -> ofScalar(type, block, position);
                };
        return kept.isPresent() && Iterables.all(node, JsonNode::isNull) ? NullNode.getInstance() : node;
    }

    private static JsonNode ofRow(RowType type, Optional<Type> kept, SqlRow row) {
        ObjectNode object = JSON.objectNode();
        for (int index = 0; index < row.getFieldCount(); index++) {
            RowType.Field field = type.getFields().get(index);
            JsonNode value = beyond(field.getType(), part(kept, index), row.getRawFieldBlock(index), row.getRawIndex());
            if (!value.isNull()) {
                object.set(field.getName().orElseThrow(), value);
            }
        }
        return object;
    }

    private static JsonNode ofMap(MapType type, Optional<Type> kept, SqlMap map) {
        ObjectNode object = JSON.objectNode();
        for (int entry = map.getRawOffset(); entry < map.getRawOffset() + map.getSize(); entry++) {
            JsonNode key = beyond(type.getKeyType(), Optional.empty(), map.getRawKeyBlock(), entry);
            object.set(
                    key.isContainerNode() ? key.toString() : key.asText(),
                    beyond(type.getValueType(), part(kept, 1), map.getRawValueBlock(), entry));
        }
        return object;
    }

    private static JsonNode ofArray(ArrayType type, Optional<Type> kept, Block elements) {
        ArrayNode array = JSON.arrayNode();
        for (int index = 0; index < elements.getPositionCount(); index++) {
            array.add(beyond(type.getElementType(), part(kept, 0), elements, index));
        }
        return array;
    }

    private static Optional<Type> part(Optional<Type> type, int index) {
        return type.map(NestedTypes::parts)
                .filter(parts -> index < parts.size())
                .map(parts -> parts.get(index));
    }

    private static JsonNode ofScalar(Type type, Block block, int position) {
        if (type instanceof VariantType variant) {
            return JSON.rawValueNode(new RawValue(
                    VariantJson.toJson(variant.getObject(block, position)).toStringUtf8()));
        }
        return switch (type.getObjectValue(block, position)) {
            case String json
            when type.getBaseName().equals(StandardTypes.JSON) -> JSON.rawValueNode(new RawValue(json));
            case Boolean flag -> JSON.booleanNode(flag);
            case Float real -> JSON.numberNode(real);
            case Double number -> JSON.numberNode(number);
            case Number integer -> JSON.numberNode(integer.longValue());
            case SqlDecimal decimal -> JSON.numberNode(decimal.toBigDecimal());
            case SqlVarbinary bytes -> JSON.binaryNode(bytes.getBytes());
            case Object other -> JSON.textNode(other.toString());
        };
    }
}
