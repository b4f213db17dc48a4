package dev.sluice.datafile.index;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Streams;
import com.google.common.primitives.Doubles;
import dev.sluice.datafile.sort.OrderColumn;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.snapshot.TableHeader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The indexes that a table's configuration asks for. It lists physical names, which survive any engine's rename. */
public final class IndexDefinitions {
    public static final String FALSE_POSITIVE_RATE = "sluice.index.bloomFpp";
    /** A needle among 20,000 files opens two that do not hold it. */
    public static final double DEFAULT_RATE = 0.0001;

    public static final double MIN_RATE = 0.000001;
    public static final double MAX_RATE = 0.1;

    private static final int VERSION = 2;
    /** It lists names where later versions list paths. */
    private static final int VERSION_OF_NAMES = 1;

    private IndexDefinitions() {}

    public static List<IndexDefinition> of(TableHeader header) {
        return of(header.schema(), header.metadata().configuration());
    }

    /** Leaves out the columns that are gone, or that another engine has given a type without keys. */
    public static List<IndexDefinition> of(TableSchema schema, Map<String, String> configuration) {
        List<IndexDefinition> indexes = new ArrayList<>();
        for (IndexKind kind : IndexKind.values()) {
            for (List<String> path : physicalPaths(kind, configuration)) {
                OrderColumn listed = OrderColumn.ascending(path);
                listed.find(schema)
                        .filter(column -> supports(column.type()) && !listed.isPartitionColumn(schema))
                        .ifPresent(column -> indexes.add(new IndexDefinition(
                                kind,
                                column,
                                schema.mappingMode() == ColumnMappingMode.ID,
                                falsePositiveRate(configuration).orElse(DEFAULT_RATE))));
            }
        }
        return indexes.stream().distinct().toList();
    }

    public static boolean supports(DeltaType type) {
        return Keys.form(type).isPresent();
    }

    /** A value that is malformed, or of an unknown version, lists no columns. */
    public static List<List<String>> physicalPaths(IndexKind kind, Map<String, String> configuration) {
        String text = configuration.get(kind.property());
        if (text == null) {
            return List.of();
        }
        try {
            JsonNode value = LogJson.MAPPER.readTree(text);
            Stream<JsonNode> columns = Streams.stream(value.path("columns"));
            return switch (value.path("version").intValue()) {
                case VERSION_OF_NAMES ->
                    columns.map(name -> List.of(name.asText())).toList();
                case VERSION ->
                    columns.map(path ->
                                    Streams.stream(path).map(JsonNode::asText).toList())
                            .toList();
                default -> List.of();
            };
        } catch (JsonProcessingException _) {
            return List.of();
        }
    }

    public static String propertyValue(List<List<String>> physicalPaths) {
        ObjectNode value = LogJson.newObject().put("version", VERSION);
        value.set("columns", LogJson.MAPPER.valueToTree(physicalPaths));
        return value.toString();
    }

    public static Optional<Double> falsePositiveRate(Map<String, String> configuration) {
        return Optional.ofNullable(configuration.get(FALSE_POSITIVE_RATE))
                .map(Doubles::tryParse)
                .filter(rate -> rate >= MIN_RATE && rate <= MAX_RATE);
    }
}
