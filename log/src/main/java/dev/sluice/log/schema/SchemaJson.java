package dev.sluice.log.schema;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_SCHEMA;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_LIMIT_EXCEEDED;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static java.util.Locale.ENGLISH;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.sluice.log.json.LogJson;
import io.trino.spi.TrinoException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The protocol's schema serialization format, in both directions. */
public final class SchemaJson {
    public static final int MAX_DEPTH = 100;

    private static final String USER_DEFINED = "udt";

    private static final Pattern DECIMAL = Pattern.compile("decimal\\(\\s*(\\d{1,2})\\s*(?:,\\s*(\\d{1,2})\\s*)?\\)");
    private static final Map<String, DeltaPrimitive> PRIMITIVES =
            Maps.uniqueIndex(List.of(DeltaPrimitive.values()), DeltaPrimitive::protocolName);

    private SchemaJson() {}

    public static DeltaStruct parseSchema(String json) {
        if (parseType(json) instanceof DeltaStruct struct) {
            return struct;
        }
        throw invalid("it is not a struct");
    }

    static DeltaType parseType(String json) {
        return parseType(readTree(json));
    }

    static JsonNode readTree(String json) {
        try {
            return LogJson.MAPPER.readTree(json);
        } catch (StreamConstraintsException e) {
            throw tooDeep();
        } catch (JsonProcessingException e) {
            throw invalid(e.getOriginalMessage());
        }
    }

    static DeltaType parseType(JsonNode node) {
        return parse(node, 0);
    }

    private static DeltaType parse(JsonNode node, int depth) {
        if (depth > MAX_DEPTH) {
            throw tooDeep();
        }
        if (node.isTextual()) {
            return parseName(node.textValue());
        }
        return switch (node.path("type").asText()) {
            case "struct" -> parseStruct(node, depth);
            case "array" ->
                new DeltaArray(
                        parse(node.path("elementType"), depth + 1),
                        node.path("containsNull").asBoolean(true));
            case "map" ->
                new DeltaMap(
                        parse(node.path("keyType"), depth + 1),
                        parse(node.path("valueType"), depth + 1),
                        node.path("valueContainsNull").asBoolean(true));
            // Spark stores a user-defined type as the SQL type that it names.
            case USER_DEFINED -> markFields(parse(node.path("sqlType"), depth + 1));
            case "" -> throw invalid("a type is missing");
            default -> parseName(node.path("type").asText());
        };
    }

    static boolean isUserDefined(JsonNode type) {
        return type.path("type").asText().equals(USER_DEFINED);
    }

    /** One that was defined in Python has no Java class. */
    static String className(JsonNode userDefined) {
        return userDefined.path("class").asText(userDefined.path("pyClass").asText());
    }

    private static DeltaType markFields(DeltaType type) {
        return type.mapFields(field -> field.withType(markFields(field.type()))
                .withMetadata(DeltaField.IN_USER_DEFINED_TYPE, BooleanNode.TRUE));
    }

    private static DeltaStruct parseStruct(JsonNode node, int depth) {
        if (!node.path("fields").isArray()) {
            throw invalid("a struct has no list of fields");
        }
        Set<String> names = new HashSet<>();
        List<DeltaField> fields = new ArrayList<>();
        for (JsonNode field : node.path("fields")) {
            String name = field.path("name").textValue();
            if (name == null) {
                throw invalid("a field has no name");
            }
            if (!names.add(name.toLowerCase(ENGLISH))) {
                throw invalid("two fields are named " + name);
            }
            fields.add(new DeltaField(
                    name,
                    parse(field.path("type"), depth + 1),
                    field.path("nullable").asBoolean(true),
                    ImmutableMap.copyOf(field.path("metadata").properties())));
        }
        return new DeltaStruct(fields);
    }

    private static DeltaType parseName(String name) {
        DeltaPrimitive primitive = PRIMITIVES.get(name);
        if (primitive != null) {
            return primitive;
        }
        Matcher decimal = DECIMAL.matcher(name);
        if (decimal.matches()) {
            try {
                return new DeltaDecimal(
                        Integer.parseInt(decimal.group(1)),
                        decimal.group(2) == null ? 0 : Integer.parseInt(decimal.group(2)));
            } catch (IllegalArgumentException e) {
                throw invalid(e.getMessage());
            }
        }
        // Not in the protocol, but early Spark releases and some libraries wrote them.
        if (name.matches("(var)?char\\(\\d+\\)")) {
            return DeltaPrimitive.STRING;
        }
        return switch (name) {
            case "decimal" -> new DeltaDecimal(10, 0);
            case "null" -> DeltaPrimitive.VOID;
            case "timestampNtz" -> DeltaPrimitive.TIMESTAMP_NTZ;
            default ->
                throw new TrinoException(
                        SLUICE_UNSUPPORTED_FEATURE,
                        "The schema uses the type %s, which Sluice does not support".formatted(name));
        };
    }

    static String write(DeltaType type) {
        return toNode(type).toString();
    }

    public static JsonNode toNode(DeltaType type) {
        JsonNodeFactory nodes = JsonNodeFactory.instance;
        return switch (type) {
            case DeltaPrimitive _, DeltaDecimal _ -> nodes.textNode(type.shortName());
            case DeltaArray array ->
                nodes.objectNode()
                        .put("type", "array")
                        .<ObjectNode>set("elementType", toNode(array.elementType()))
                        .put("containsNull", array.containsNull());
            case DeltaMap map ->
                nodes.objectNode()
                        .put("type", "map")
                        .<ObjectNode>set("keyType", toNode(map.keyType()))
                        .<ObjectNode>set("valueType", toNode(map.valueType()))
                        .put("valueContainsNull", map.valueContainsNull());
            case DeltaStruct struct -> {
                ObjectNode node = nodes.objectNode().put("type", "struct");
                ArrayNode fields = node.putArray("fields");
                struct.fields().forEach(field -> fields.add(toNode(field)));
                yield node;
            }
        };
    }

    static ObjectNode toNode(DeltaField field) {
        ObjectNode node = LogJson.newObject()
                .put("name", field.name())
                .<ObjectNode>set("type", toNode(field.type()))
                .put("nullable", field.nullable());
        node.putObject("metadata").setAll(field.metadata());
        return node;
    }

    static TrinoException tooDeep() {
        return new TrinoException(
                SLUICE_LIMIT_EXCEEDED, "The schema nests deeper than the limit of %s levels".formatted(MAX_DEPTH));
    }

    private static TrinoException invalid(String reason) {
        return new TrinoException(SLUICE_INVALID_SCHEMA, "The schema is invalid: " + reason);
    }
}
