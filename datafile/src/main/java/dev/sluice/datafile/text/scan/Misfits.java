package dev.sluice.datafile.text.scan;

import static io.trino.spi.type.VarcharType.VARCHAR;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.sluice.datafile.text.format.BadTextException;
import dev.sluice.datafile.text.format.TextLimits;
import dev.sluice.datafile.text.format.TextRequest;
import dev.sluice.datafile.text.source.TextReader;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.spi.block.BlockBuilder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decides what becomes of the parts of a record that do not fit: they fail the read, or are kept as one JSON object. */
public final class Misfits {
    private static final String WHOLE_RECORD = "_record";
    private static final String RESCUE = "set it aside with on_error => 'rescue'";

    private final TextRequest request;
    private final StringBuilder rescued = new StringBuilder();
    private long values;

    Misfits(TextRequest request) {
        this.request = request;
    }

    /** A value that does not fit its column. The reason is worked out only for a failure. */
    public void value(String place, String json, Supplier<String> reason) {
        if (!request.rescue()) {
            throw new BadTextException(reason.get());
        }
        rescued.append(rescued.isEmpty() ? '{' : ',')
                .append(quote(place))
                .append(':')
                .append(json);
        // Each part repeats its place, which can be far longer than the part.
        if (rescued.length() > 4 * TextLimits.MAX_RECORD_SIZE) {
            throw TextReader.recordTooLarge();
        }
    }

    public boolean ignoresUnknown() {
        return request.ignoreUnknown();
    }

    /** A value for which there is no column or field. */
    public void unknown(String place, String json, String advice) {
        value(
                place,
                json,
                () ->
                        ("there is no column or field %s for the value %s. %sIf the sample missed it, declare it in columns. "
                                        + "In copy_into, add it with merge_schema => true, leave it out with ignore_extra_columns => true, or keep it with on_error => 'rescue'")
                                .formatted(
                                        BadTextException.show(place),
                                        BadTextException.show(json.replaceAll("^\"|\"$", "")),
                                        advice));
    }

    public void repeated(String place, String json) {
        value(
                place,
                json,
                () -> "the key %s occurs twice in one object, perhaps in different case. Remove one, or %s"
                        .formatted(BadTextException.show(place), RESCUE));
    }

    /** A record that cannot be matched to the columns. */
    public void record(String json, String reason) {
        value(WHOLE_RECORD, json, () -> advise(reason));
    }

    /** What to say about such a record. */
    public static String advise(String reason) {
        return "%s. Otherwise correct the record, or %s".formatted(reason, RESCUE);
    }

    /** Counts the values that an element of an array or a map adds to the record. */
    public void countValues(int added) {
        values += added;
        if (values > TextLimits.MAX_RECORD_VALUES) {
            throw BadTextException.pastLimit(
                    "a record has more values than the limit of " + TextLimits.MAX_RECORD_VALUES);
        }
    }

    /** @param output the channel for what was rescued, if there is one */
    void endRow(@Nullable BlockBuilder output) {
        values = 0;
        if (output == null) {
            return;
        }
        if (rescued.isEmpty()) {
            output.appendNull();
        } else {
            VARCHAR.writeSlice(output, toUtf8(rescued.append('}').toString()));
            rescued.setLength(0);
        }
    }

    public static String quote(String text) {
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    }

    /** JSON text as UTF-8, which has no form for half a surrogate pair but an escape. */
    public static Slice toUtf8(String json) {
        StringBuilder safe = new StringBuilder(json.length());
        json.codePoints().forEach(point -> {
            if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
                safe.append("\\u").append(Integer.toHexString(point));
            } else {
                safe.appendCodePoint(point);
            }
        });
        return Slices.utf8Slice(safe.toString());
    }
}
