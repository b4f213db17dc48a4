package dev.sluice.log.checkpoint.write;

import static java.util.Locale.ENGLISH;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.primitives.Longs;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.parquet.ParquetSchemas;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.IndexedColumns;
import jakarta.annotation.Nullable;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The {@code stats_parsed} field of a table's checkpoints: its type, and its value for a file's JSON statistics. */
final class StructStatistics {
    static final String ROW_COUNT = "numRecords";
    private static final String TIGHT_BOUNDS = "tightBounds";
    private static final String MINIMUMS = "minValues";
    private static final String MAXIMUMS = "maxValues";
    private static final String NULL_COUNTS = "nullCount";

    private final Node bounded = new Node("");
    private final Node counted = new Node("");

    StructStatistics(List<ColumnRef> leaves, boolean boundsVariants) {
        for (ColumnRef leaf : leaves) {
            counted.add(leaf);
            if (IndexedColumns.hasBounds(leaf.type()) || (boundsVariants && leaf.type() == DeltaPrimitive.VARIANT)) {
                bounded.add(leaf);
            }
        }
    }

    DeltaStruct type() {
        return new DeltaStruct(Stream.of(
                        new DeltaField(ROW_COUNT, DeltaPrimitive.LONG),
                        new DeltaField(MINIMUMS, bounded.type(ColumnRef::type)),
                        new DeltaField(MAXIMUMS, bounded.type(ColumnRef::type)),
                        new DeltaField(NULL_COUNTS, counted.type(_ -> DeltaPrimitive.LONG)),
                        new DeltaField(TIGHT_BOUNDS, DeltaPrimitive.BOOLEAN))
                .filter(field -> ParquetSchemas.isStored(field.type()))
                .toList());
    }

    /** The value as a tree for {@link JsonBlocks}, empty if the text says nothing. */
    ObjectNode parse(String statistics) {
        ObjectNode parsed = LogJson.newObject();
        try (JsonParser json = LogJson.MAPPER.createParser(statistics)) {
            if (json.nextToken() != JsonToken.START_OBJECT) {
                return parsed;
            }
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                json.nextToken();
                JsonNode value = section(name, json);
                json.skipChildren();
                // "12" at the very end of the text may be a cut "123".
                if (value != null && json.currentLocation().getCharOffset() < statistics.length()) {
                    parsed.set(name, value);
                }
            }
            return parsed;
        } catch (IOException _) {
            // The part that is lost may have said that the bounds are wide.
            return parsed.retain(ROW_COUNT);
        }
    }

    private @Nullable JsonNode section(String name, JsonParser json) throws IOException {
        return switch (name) {
            case ROW_COUNT -> count(json.getText());
            case TIGHT_BOUNDS ->
                json.currentToken() == JsonToken.VALUE_NULL
                        ? null
                        : BooleanNode.valueOf(json.getText().equals("true"));
            case MINIMUMS -> read(bounded, json, (column, token, text) -> bound(column, token, text, false));
            case MAXIMUMS -> read(bounded, json, (column, token, text) -> bound(column, token, text, true));
            case NULL_COUNTS -> read(counted, json, (_, _, text) -> count(text));
            default -> null;
        };
    }

    private static @Nullable JsonNode read(Node node, JsonParser json, LeafParser leaves) throws IOException {
        JsonToken token = json.currentToken();
        if (node.column != null && token.isScalarValue() && token != JsonToken.VALUE_NULL) {
            return leaves.parse(node.column, token, json.getText());
        }
        if (node.column != null || token != JsonToken.START_OBJECT) {
            return null;
        }
        ObjectNode struct = LogJson.newObject();
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            json.nextToken();
            Node child = node.children.get(name.toLowerCase(ENGLISH));
            if (child != null) {
                struct.set(child.name, read(child, json, leaves));
            }
            json.skipChildren();
        }
        return struct;
    }

    private static @Nullable JsonNode bound(ColumnRef column, JsonToken token, String text, boolean upper) {
        Object value = CarriedBounds.parse(column, token, text, upper);
        return value == null ? null : JsonNodeFactory.instance.pojoNode(value);
    }

    private static @Nullable JsonNode count(String text) {
        Long count = Longs.tryParse(text);
        return count == null || count < 0 ? null : LongNode.valueOf(count);
    }

    private interface LeafParser {
        @Nullable
        JsonNode parse(ColumnRef column, JsonToken token, String text);
    }

    /** Columns as a tree of physical names. Writers differ in letter case, so children are found in lower case. */
    private static final class Node {
        private final String name;
        private final Map<String, Node> children = new LinkedHashMap<>();
        private @Nullable ColumnRef column;

        Node(String name) {
            this.name = name;
        }

        void add(ColumnRef leaf) {
            Node node = this;
            for (String step : leaf.physicalPath()) {
                node = node.children.computeIfAbsent(step.toLowerCase(ENGLISH), _ -> new Node(step));
            }
            node.column = leaf;
        }

        DeltaType type(Function<ColumnRef, DeltaType> leafType) {
            if (column != null) {
                return leafType.apply(column);
            }
            return new DeltaStruct(children.values().stream()
                    .map(child -> new DeltaField(child.name, child.type(leafType)))
                    .toList());
        }
    }
}
