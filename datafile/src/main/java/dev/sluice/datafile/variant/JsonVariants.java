package dev.sluice.datafile.variant;

import static io.airlift.slice.Slices.utf8Slice;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.base.Ascii;
import dev.sluice.log.error.Failures;
import dev.sluice.log.json.LogJson;
import io.airlift.slice.Slice;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.type.Decimals;
import io.trino.spi.variant.Variant;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** JSON text as a variant. Numbers keep all their digits, or the value is refused. */
public final class JsonVariants {
    private static final int MAX_DOUBLE_DIGITS = 17;

    private JsonVariants() {}

    public static Variant parse(String column, Slice json) {
        try (JsonParser parser = LogJson.MAPPER.createParser(json.byteArray(), json.byteArrayOffset(), json.length())) {
            if (parser.nextToken() == null) {
                throw new JsonParseException(parser, "it is empty");
            }
            return read(parser);
        } catch (IOException | IllegalArgumentException e) {
            throw new TrinoException(
                    StandardErrorCode.INVALID_CAST_ARGUMENT,
                    "Cannot store a JSON value in the variant column %s: %s".formatted(column, Failures.reason(e)),
                    e);
        }
    }

    private static Variant read(JsonParser parser) throws IOException {
        return switch (parser.currentToken()) {
            case START_OBJECT -> {
                Map<Slice, Variant> fields = new HashMap<>();
                while (parser.nextToken() != JsonToken.END_OBJECT) {
                    Slice name = utf8Slice(parser.currentName());
                    parser.nextToken();
                    fields.put(name, read(parser));
                }
                yield Variant.ofObject(fields);
            }
            case START_ARRAY -> {
                List<Variant> elements = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    elements.add(read(parser));
                }
                yield Variant.ofArray(elements);
            }
            case VALUE_STRING -> Variant.ofString(parser.getText());
            case VALUE_NUMBER_INT ->
                parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
                        ? number(parser.getText())
                        : integer(parser.getLongValue());
            case VALUE_NUMBER_FLOAT -> number(parser.getText());
            case VALUE_TRUE, VALUE_FALSE -> Variant.ofBoolean(parser.getBooleanValue());
            case VALUE_NULL -> Variant.NULL_VALUE;
            default -> throw new JsonParseException(parser, "unexpected " + parser.currentToken());
        };
    }

    private static Variant integer(long value) {
        if (value == (byte) value) {
            return Variant.ofByte((byte) value);
        }
        if (value == (short) value) {
            return Variant.ofShort((short) value);
        }
        return value == (int) value ? Variant.ofInt((int) value) : Variant.ofLong(value);
    }

    /** An exponent asks for a double, and plain digits for a decimal. Either gives way when only the other fits. */
    private static Variant number(String text) {
        BigDecimal exact = new BigDecimal(text);
        double approximate = exact.doubleValue();
        boolean hasExponent = text.indexOf('e') >= 0 || text.indexOf('E') >= 0;
        if (hasExponent
                && Double.isFinite(approximate)
                && BigDecimal.valueOf(approximate).compareTo(exact) == 0) {
            return Variant.ofDouble(approximate);
        }
        if (VariantDecimals.digits(exact) <= Decimals.MAX_PRECISION) {
            return VariantDecimals.encode(exact);
        }
        BigDecimal shortest = exact.stripTrailingZeros();
        if (VariantDecimals.digits(shortest) <= Decimals.MAX_PRECISION) {
            return VariantDecimals.encode(shortest);
        }
        if (shortest.precision() <= MAX_DOUBLE_DIGITS && Double.isFinite(approximate) && approximate != 0) {
            return Variant.ofDouble(approximate);
        }
        throw new IllegalArgumentException("the number %s fits neither a decimal of 38 digits nor a double"
                .formatted(Ascii.truncate(text, 60, "...")));
    }
}
