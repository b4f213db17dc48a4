package dev.sluice.datafile.text.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.trino.spi.block.BlockBuilder;
import java.io.IOException;

/** Appends JSON values to a block as values of one type. */
interface ValueReader {
    /** Consumes the value at the current token, which is not null, and appends exactly one position. */
    void read(JsonParser parser, BlockBuilder output) throws IOException;

    default void readNullable(JsonParser parser, BlockBuilder output) throws IOException {
        if (parser.hasToken(JsonToken.VALUE_NULL)) {
            output.appendNull();
        } else {
            read(parser, output);
        }
    }
}
