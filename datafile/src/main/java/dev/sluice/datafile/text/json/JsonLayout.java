package dev.sluice.datafile.text.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.sluice.datafile.text.format.BadTextException;
import dev.sluice.datafile.text.format.TextFormat;
import dev.sluice.datafile.text.format.TextRequest;
import dev.sluice.datafile.text.sample.Sample;
import dev.sluice.datafile.text.sample.Shape;
import dev.sluice.datafile.text.scan.Layout;
import dev.sluice.datafile.text.scan.Misfits;
import dev.sluice.datafile.text.scan.RowReader;
import dev.sluice.datafile.text.source.TextReader;
import dev.sluice.datafile.text.value.NullValues;
import io.trino.spi.block.BlockBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/**
 * @param array whether the records lie in one array
 * @param oneEachLine whether the first records each take one line
 * @param rescue whether the sample should pass over what is not a record
 */
public record JsonLayout(TextFormat format, boolean array, boolean oneEachLine, boolean rescue) implements Layout {
    private static final int HEAD_CHARACTERS = 8 << 10;
    private static final int BUFFER_BYTES = 8 << 10;

    public static JsonLayout find(TextReader text, TextFormat format, boolean rescue) throws IOException {
        text.skipPreamble(format.options());
        String head = text.peek(HEAD_CHARACTERS).strip();
        boolean array = head.startsWith("[");
        // The first line may be the broken one, or longer than the head.
        boolean oneEachLine = !array
                && head.lines()
                        .limit(2)
                        .anyMatch(line -> line.startsWith("{")
                                && (line.strip().endsWith("}") || line.length() > HEAD_CHARACTERS / 4))
                && head.lines().skip(1).limit(1).noneMatch(line -> line.strip().matches("[\",}\\]].*"));
        return new JsonLayout(format, array, oneEachLine, rescue);
    }

    @Override
    public String dialect() {
        return TextFormat.JSON_DIALECT;
    }

    @Override
    public boolean canBeCut() {
        return !array;
    }

    /** No string holds a line break, and inside a value a comma parts two objects. */
    @Override
    public OptionalLong findCut(InputStream bytes, long window) throws IOException {
        byte[] buffer = new byte[BUFFER_BYTES];
        long position = 0;
        boolean closed = false;
        boolean newLine = false;
        for (int count = bytes.read(buffer); count > 0 && position <= window; count = bytes.read(buffer)) {
            for (int index = 0; index < count && position <= window; index++, position++) {
                byte next = buffer[index];
                if (next == '{' && closed && newLine) {
                    return OptionalLong.of(position);
                }
                if (next == '\n' || next == '\r') {
                    newLine = true;
                } else if (next != ' ' && next != '\t') {
                    closed = next == '}';
                    newLine = false;
                }
            }
        }
        return OptionalLong.empty();
    }

    @Override
    public RowReader rows(TextReader text, TextRequest request, Misfits misfits) throws IOException {
        JsonRecords records = new JsonRecords(text, oneEachLine, oneEachLine && rescue);
        ObjectReader object = new JsonValues(format, request, misfits).record();
        return (columns, absent) -> {
            try {
                JsonRecords.Found found = records.next();
                if (found == JsonRecords.Found.END) {
                    return RowReader.Step.END;
                }
                if (found == JsonRecords.Found.VALUE && records.parser().isExpectedStartObjectToken()) {
                    object.read(records.parser(), columns, absent);
                } else {
                    String json = found == JsonRecords.Found.VALUE
                            ? JsonText.copy(records.parser())
                            : Misfits.quote(records.brokenLine());
                    misfits.record(json, notAnObject(json));
                    columns.forEach(BlockBuilder::appendNull);
                    IntStream.range(0, columns.size()).forEach(absent);
                }
                return RowReader.Step.ROW;
            } catch (JsonProcessingException e) {
                throw JsonText.explain(e);
            }
        };
    }

    private static String notAnObject(String json) {
        return "the record %s is not a JSON object, whose keys would name the columns. If the file is CSV, set format => 'csv'"
                .formatted(BadTextException.show(json));
    }

    @Override
    public void sample(TextReader text, long characters, Sample sample) throws IOException {
        JsonRecords records = new JsonRecords(text, oneEachLine, oneEachLine && rescue);
        NullValues nulls = new NullValues(format.options());
        long end = text.consumedCharacters() + characters;
        try {
            for (JsonRecords.Found found = records.next(); found != JsonRecords.Found.END; found = records.next()) {
                if (found == JsonRecords.Found.VALUE) {
                    JsonParser parser = records.parser();
                    if (parser.isExpectedStartObjectToken()) {
                        sampleValue(parser, sample.root(), sample, nulls);
                    } else if (rescue) {
                        parser.skipChildren();
                    } else {
                        throw new BadTextException(notAnObject(JsonText.copy(parser)));
                    }
                }
                if (text.consumedCharacters() > end) {
                    return;
                }
            }
        } catch (JsonProcessingException e) {
            throw JsonText.explain(e);
        }
    }

    private static void sampleValue(JsonParser parser, Shape shape, Sample sample, NullValues nulls)
            throws IOException {
        JsonToken token = parser.currentToken();
        if (shape.isIrregular() || token == JsonToken.VALUE_NULL) {
            parser.skipChildren();
        } else if (token == JsonToken.START_OBJECT) {
            shape.startObject();
            for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                parser.nextToken();
                sampleValue(parser, shape.isIrregular() ? shape : shape.field(key), sample, nulls);
            }
        } else if (token == JsonToken.START_ARRAY) {
            Shape element = shape.element();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                sampleValue(parser, shape.isIrregular() ? shape : element, sample, nulls);
            }
        } else {
            char[] text = parser.getTextCharacters();
            int from = parser.getTextOffset();
            int to = from + parser.getTextLength();
            if (token != JsonToken.VALUE_STRING) {
                sample.addLiteral(shape, text, from, to);
            } else if (!nulls.contains(text, from, to)) {
                sample.addString(shape, text, from, to);
            }
        }
    }
}
