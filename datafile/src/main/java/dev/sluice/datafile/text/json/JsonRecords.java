package dev.sluice.datafile.text.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.ContentReference;
import dev.sluice.datafile.text.source.TextReader;
import java.io.IOException;

/** Leads a parser from one record to the next. */
final class JsonRecords {
    enum Found {
        /** The parser is at the start of a value, which the caller must consume. */
        VALUE,
        BROKEN_LINE,
        END
    }

    private final TextReader text;
    private final boolean lineByLine;
    private JsonParser parser;
    private String line = "";

    /** @param lineByLine whether to check each line first, since a parser cannot go on after an error */
    JsonRecords(TextReader text, boolean oneEachLine, boolean lineByLine) throws IOException {
        this.text = text;
        this.lineByLine = lineByLine;
        this.parser = lineByLine ? JsonText.FACTORY.createParser("") : JsonText.FACTORY.createParser(text);
        text.countLinesBy(() -> lineByLine ? 0 : parsedLine(oneEachLine));
    }

    /** A line that ends too early shows only on the next one. */
    private long parsedLine(boolean oneEachLine) {
        JsonStreamContext context = parser.getParsingContext();
        if (!oneEachLine || context.inRoot()) {
            return parser.currentLocation().getLineNr();
        }
        while (!context.getParent().inRoot()) {
            context = context.getParent();
        }
        return context.startLocation(ContentReference.unknown()).getLineNr();
    }

    Found next() throws IOException {
        text.startRecord();
        while (true) {
            JsonToken token = parser.nextToken();
            if (token == null) {
                parser.close();
                String next = lineByLine ? text.readLine() : null;
                if (next == null) {
                    return Found.END;
                }
                line = next;
                char[] characters = line.toCharArray();
                if (JsonText.countValues(characters, 0, characters.length) < 0) {
                    return Found.BROKEN_LINE;
                }
                parser = JsonText.FACTORY.createParser(characters);
            } else if (token != JsonToken.END_ARRAY
                    && (token != JsonToken.START_ARRAY
                            || !parser.getParsingContext().getParent().inRoot())) {
                return Found.VALUE;
            }
        }
    }

    JsonParser parser() {
        return parser;
    }

    String brokenLine() {
        return line;
    }
}
