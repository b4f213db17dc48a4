package dev.sluice.datafile.text.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.sluice.datafile.text.format.BadTextException;
import dev.sluice.datafile.text.format.TextLimits;
import java.io.IOException;
import java.io.StringWriter;
import java.util.regex.Pattern;

/** The parser's settings, and JSON values as text. */
final class JsonText {
    /** The reader limits a record, and with it any string. */
    static final JsonFactory FACTORY = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNumberLength(TextLimits.MAX_NUMBER_LENGTH)
                    .maxNestingDepth(TextLimits.MAX_NESTING)
                    .build())
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .enable(JsonReadFeature.ALLOW_TRAILING_COMMA)
            .build();

    /** Where Jackson's messages go on to speak of its own settings. */
    private static final Pattern INTERNALS = Pattern.compile(
            ", from `[^`]*`| \\(not recognized as one.*| \\((for \\w+ starting|start marker) at .*|: enable `.*",
            Pattern.DOTALL);

    private JsonText() {}

    /** Consumes the value at the current token. Numbers keep their spelling. */
    static String copy(JsonParser parser) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator generator = FACTORY.createGenerator(text)) {
            int depth = 0;
            do {
                JsonToken token = parser.currentToken();
                if (token.isNumeric() && parser.isNaN()) {
                    generator.writeString(parser.getText());
                } else if (token.isNumeric()) {
                    generator.writeNumber(parser.getText());
                } else {
                    generator.copyCurrentEvent(parser);
                }
                depth += token.isStructStart() ? 1 : 0;
                depth -= token.isStructEnd() ? 1 : 0;
            } while (depth > 0 && parser.nextToken() != null);
        }
        return text.toString();
    }

    /** How many values the text holds, or -1 if it is not JSON. */
    static int countValues(char[] text, int from, int to) throws IOException {
        try (JsonParser parser = FACTORY.createParser(text, from, to - from)) {
            int count = 0;
            while (parser.nextToken() != null) {
                parser.skipChildren();
                count++;
            }
            return count;
        } catch (StreamConstraintsException e) {
            throw explain(e);
        } catch (JsonProcessingException _) {
            return -1;
        }
    }

    static BadTextException explain(JsonProcessingException failure) {
        String reason = INTERNALS.matcher(failure.getOriginalMessage()).replaceAll("");
        return failure instanceof StreamConstraintsException
                ? BadTextException.pastLimit("a record is past a limit: " + reason)
                : new BadTextException(
                        "it is not valid JSON: %s. Skip lines above the data with skip_rows. In a file with one record on each line, set broken lines aside with on_error => 'rescue'"
                                .formatted(reason));
    }
}
