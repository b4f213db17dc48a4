package dev.sluice.log.expression;

import static dev.sluice.log.schema.DeltaPrimitive.STRING;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads JSON only as far as Spark does, so that the same malformed texts give NULL. */
final class JsonFunctions {
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
            .build();
    private static final Pattern STEP =
            Pattern.compile("\\.([^.\\[*\\s][^.\\[]*)|\\['([^'?*\\s][^'?]*)']|\\[(\\d{1,9})]");

    private JsonFunctions() {}

    private sealed interface Step {
        record Key(String name) implements Step {}

        record Index(int position) implements Step {}
    }

    static void define(FunctionTable table) {
        table.binary("get_json_object", (json, steps) -> {
            List<Step> path = path(Patterns.text(steps, "the JSON path"));
            return Casts.implicit(json, STRING).map(STRING, value -> extract((String) value, path));
        });
    }

    private static List<Step> path(String text) {
        List<Step> steps = new ArrayList<>();
        Matcher step = STEP.matcher(text);
        int end = 1;
        while (end < text.length() && step.region(end, text.length()).lookingAt()) {
            steps.add(
                    step.group(3) == null
                            ? new Step.Key(Objects.requireNonNullElse(step.group(1), step.group(2)))
                            : new Step.Index(Integer.parseInt(step.group(3))));
            end = step.end();
        }
        if (!text.startsWith("$") || end < text.length()) {
            throw Errors.unsupported(
                    "the JSON path '%s' is not supported: it may use only $, .name, ['name'] and [0]".formatted(text));
        }
        return steps;
    }

    private static String extract(String json, List<Step> path) {
        try (JsonParser parser = JSON.createParser(json)) {
            return parser.nextToken() == null ? null : find(parser, path);
        } catch (IOException _) {
            return null;
        }
    }

    /** Moves from the first token of a value to its last. */
    private static String find(JsonParser parser, List<Step> path) throws IOException {
        if (path.isEmpty()) {
            return print(parser);
        }
        List<Step> rest = path.subList(1, path.size());
        String found = null;
        if (path.getFirst() instanceof Step.Key(String name) && parser.isExpectedStartObjectToken()) {
            while (parser.nextToken() == JsonToken.FIELD_NAME) {
                boolean wanted = found == null && parser.currentName().equals(name);
                if (parser.nextToken() != JsonToken.VALUE_NULL && wanted) {
                    found = find(parser, rest);
                }
                parser.skipChildren();
            }
        } else if (path.getFirst() instanceof Step.Index(int position) && parser.isExpectedStartArrayToken()) {
            for (int index = 0; parser.nextToken() != JsonToken.END_ARRAY; index++) {
                if (index == position) {
                    found = find(parser, rest);
                }
                parser.skipChildren();
            }
        }
        parser.skipChildren();
        return found;
    }

    private static String print(JsonParser parser) throws IOException {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try (JsonGenerator generator = JSON.createGenerator(text)) {
            if (parser.hasToken(JsonToken.VALUE_STRING)) {
                generator.writeRaw(parser.getText());
            } else {
                generator.copyCurrentStructure(parser);
            }
        }
        return text.toString(UTF_8);
    }
}
