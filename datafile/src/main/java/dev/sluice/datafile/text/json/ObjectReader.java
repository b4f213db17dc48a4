package dev.sluice.datafile.text.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.sluice.datafile.text.format.TextColumn;
import dev.sluice.datafile.text.scan.Misfits;
import io.trino.spi.block.BlockBuilder;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Deals the members of JSON objects out to columns or fields. */
final class ObjectReader {
    private static final int SKIPPED = -1;
    private static final int UNKNOWN = -2;

    /** A key as the file spells it. Most objects repeat an order, so each key knows the one that followed it last. */
    private static final class Key {
        private final SerializedString name;
        private final int slot;
        private @Nullable Key next;

        Key(String name, int slot) {
            this.name = new SerializedString(name);
            this.slot = slot;
        }
    }

    private final Map<String, Integer> slots = new HashMap<>();
    private final Map<String, Key> keys = new HashMap<>();
    private final Key start = new Key("", SKIPPED);
    private final ValueReader[] readers;
    private final long[] filledIn;
    private final Misfits misfits;
    private final Function<JsonParser, String> place;
    private long object;

    /** @param skipped in normal form */
    ObjectReader(
            List<String> names,
            List<ValueReader> readers,
            Set<String> skipped,
            Misfits misfits,
            Function<JsonParser, String> place) {
        skipped.forEach(name -> slots.put(name, SKIPPED));
        for (int slot = 0; slot < names.size(); slot++) {
            slots.put(TextColumn.normalize(names.get(slot)), slot);
        }
        this.readers = readers.toArray(ValueReader[]::new);
        this.filledIn = new long[names.size()];
        this.misfits = misfits;
        this.place = place;
    }

    /** Consumes the object that starts at the current token, and appends one position to each output. */
    void read(JsonParser parser, List<BlockBuilder> outputs, IntConsumer absent) throws IOException {
        object++;
        int filled = 0;
        for (Key key = nextKey(parser, start); key != null; key = nextKey(parser, key)) {
            JsonToken token = parser.nextToken();
            int slot = key.slot;

            if (slot >= 0 && filledIn[slot] != object) {
                filledIn[slot] = object;
                filled++;
                readers[slot].readNullable(parser, outputs.get(slot));
            } else if (slot >= 0) {
                misfits.repeated(place.apply(parser), JsonText.copy(parser));
            } else if (slot == SKIPPED || token == JsonToken.VALUE_NULL || misfits.ignoresUnknown()) {
                parser.skipChildren();
            } else {
                misfits.unknown(place.apply(parser), JsonText.copy(parser), "");
            }
        }
        for (int slot = 0; filled < readers.length; slot++) {
            if (filledIn[slot] != object) {
                outputs.get(slot).appendNull();
                absent.accept(slot);
                filled++;
            }
        }
    }

    /** Returns null at the end of the object. */
    private @Nullable Key nextKey(JsonParser parser, Key previous) throws IOException {
        Key expected = previous.next;
        if (expected == null) {
            parser.nextToken();
        } else if (parser.nextFieldName(expected.name)) {
            return expected;
        }
        if (!parser.hasToken(JsonToken.FIELD_NAME)) {
            return null;
        }
        String name = parser.currentName();
        Key key = keys.get(name);
        if (key == null) {
            key = new Key(name, slots.getOrDefault(TextColumn.normalize(name), UNKNOWN));
            // A file can have any number of different keys.
            if (keys.size() > 2 * slots.size() + 100) {
                return key;
            }
            keys.put(name, key);
        }
        previous.next = key;
        return key;
    }
}
