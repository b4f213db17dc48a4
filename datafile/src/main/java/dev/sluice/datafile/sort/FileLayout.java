package dev.sluice.datafile.sort;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.schema.TableSchema;
import io.trino.spi.connector.SortOrder;
import java.util.List;
import java.util.Map;

/**
 * What a table's properties say about how rows are laid out in new files.
 *
 * @param sortedBy the order of each file's rows
 * @param optimizeWrite whether a write takes trouble to make few files
 */
public record FileLayout(List<OrderColumn> sortedBy, boolean optimizeWrite) {
    public static final String SORTED_BY = "sluice.sortedBy";
    public static final String OPTIMIZE_WRITE = "delta.autoOptimize.optimizeWrite";

    private static final int VERSION = 1;

    public static FileLayout of(TableSchema schema, Map<String, String> properties) {
        TableConfiguration configuration = new TableConfiguration(properties);
        // Another engine may have dropped a column, and the keys after it mean nothing without it.
        return new FileLayout(
                configuration.get(SORTED_BY).map(FileLayout::parse).orElse(List.of()).stream()
                        .takeWhile(column -> column.canOrder(schema))
                        .toList(),
                configuration.isEnabled(OPTIMIZE_WRITE));
    }

    /** The value of {@link #SORTED_BY}. */
    public static String format(List<OrderColumn> sortedBy) {
        ObjectNode root = LogJson.newObject().put("version", VERSION);
        ArrayNode keys = root.putArray("keys");
        for (OrderColumn column : sortedBy) {
            column.physicalPath()
                    .forEach(
                            keys.addObject().put("order", column.order().name()).putArray("column")::add);
        }
        return root.toString();
    }

    /** No reader relies on the order, so a value that is damaged or of a later version only means none. */
    private static List<OrderColumn> parse(String text) {
        try {
            JsonNode root = LogJson.MAPPER.readTree(text);
            if (root.path("version").asInt() != VERSION) {
                return List.of();
            }
            return root.path("keys")
                    .valueStream()
                    .map(key -> new OrderColumn(
                            key.path("column")
                                    .valueStream()
                                    .map(JsonNode::asText)
                                    .toList(),
                            SortOrder.valueOf(key.path("order").asText())))
                    .toList();
        } catch (JsonProcessingException | IllegalArgumentException _) {
            return List.of();
        }
    }
}
