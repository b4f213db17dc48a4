package dev.sluice.log.checkpoint.write;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.VarbinaryType.VARBINARY;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.POJONode;
import dev.sluice.log.parquet.ParquetSchemas;
import dev.sluice.log.schema.DeltaArray;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaMap;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import io.trino.spi.block.ArrayBlockBuilder;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.MapBlockBuilder;
import io.trino.spi.block.RowBlockBuilder;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeOperators;
import io.trino.spi.type.TypeUtils;
import io.trino.spi.variant.Variant;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Appends JSON trees to blocks. What is absent is null, and a POJO node holds a stored value. */
final class JsonBlocks {
    private JsonBlocks() {}

    static BiConsumer<JsonNode, BlockBuilder> appender(DeltaType type, TypeOperators operators) {
        BiConsumer<JsonNode, BlockBuilder> present = presentAppender(type, operators);
        return (node, block) -> {
            if (node == null || node.isNull()) {
                block.appendNull();
            } else {
                present.accept(node, block);
            }
        };
    }

    private static BiConsumer<JsonNode, BlockBuilder> presentAppender(DeltaType type, TypeOperators operators) {
        return switch (type) {
            case DeltaStruct struct -> {
                List<BiConsumer<JsonNode, BlockBuilder>> fields = struct.fields().stream()
                        .map(field -> appender(field.type(), operators))
                        .toList();
                yield (node, block) -> ((RowBlockBuilder) block).buildEntry(builders -> {
                    for (int index = 0; index < fields.size(); index++) {
                        fields.get(index)
                                .accept(node.get(struct.fields().get(index).name()), builders.get(index));
                    }
                });
            }
            case DeltaArray array -> {
                BiConsumer<JsonNode, BlockBuilder> elements = appender(array.elementType(), operators);
                yield (node, block) -> ((ArrayBlockBuilder) block)
                        .buildEntry(builder -> node.forEach(element -> elements.accept(element, builder)));
            }
            case DeltaMap map -> {
                BiConsumer<JsonNode, BlockBuilder> values = appender(map.valueType(), operators);
                yield (node, block) -> ((MapBlockBuilder) block).buildEntry((keyBuilder, valueBuilder) -> {
                    for (Map.Entry<String, JsonNode> entry : node.properties()) {
                        VARCHAR.writeSlice(keyBuilder, utf8Slice(entry.getKey()));
                        values.accept(entry.getValue(), valueBuilder);
                    }
                });
            }
            case DeltaPrimitive.VARIANT ->
                (node, block) -> ((RowBlockBuilder) block).buildEntry(builders -> {
                    Variant variant = (Variant) storedValue(node);
                    VARBINARY.writeSlice(builders.getFirst(), variant.data());
                    VARBINARY.writeSlice(builders.getLast(), variant.metadata().toSlice());
                });
            case DeltaPrimitive _, DeltaDecimal _ -> {
                Type storageType = ParquetSchemas.storageType(type, operators);
                yield (node, block) -> TypeUtils.writeNativeValue(storageType, block, storedValue(node));
            }
        };
    }

    private static Object storedValue(JsonNode node) {
        return switch (node.getNodeType()) {
            case POJO -> ((POJONode) node).getPojo();
            case STRING -> utf8Slice(node.textValue());
            case NUMBER -> node.longValue();
            case BOOLEAN -> node.booleanValue();
            default -> throw new IllegalArgumentException("Not a primitive value: " + node);
        };
    }
}
