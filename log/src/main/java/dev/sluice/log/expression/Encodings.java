package dev.sluice.log.expression;

import static dev.sluice.log.expression.FunctionTable.ANY;
import static dev.sluice.log.expression.Operand.BIGINT;
import static dev.sluice.log.expression.Operand.BYTES;
import static dev.sluice.log.expression.Operand.TEXT;
import static dev.sluice.log.schema.DeltaPrimitive.BINARY;
import static dev.sluice.log.schema.DeltaPrimitive.DOUBLE;
import static dev.sluice.log.schema.DeltaPrimitive.INTEGER;
import static dev.sluice.log.schema.DeltaPrimitive.LONG;
import static dev.sluice.log.schema.DeltaPrimitive.STRING;
import static io.airlift.slice.Slices.wrappedBuffer;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Locale.ENGLISH;

import com.google.common.base.CharMatcher;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceUtf8;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.HexFormat;
import java.util.IllegalFormatException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Bytes and numbers as text, and back. */
final class Encodings {
    private static final HexFormat HEX = HexFormat.of().withUpperCase();
    private static final Pattern PLAIN_FORMAT =
            Pattern.compile("(?:[^%]|%%|%(?:[1-9]\\d?\\$)?[-+0,]*+\\d{0,3}(?:\\.\\d\\d?)?[sdf])*+");

    private Encodings() {}

    static void define(FunctionTable table) {
        table.unary(
                "hex",
                term -> SparkTypes.isWhole(term.type())
                        ? term.map(STRING, value -> digits((Long) value, 16))
                        : Casts.implicit(term, BINARY).map(STRING, value -> HEX.formatHex(((Slice) value).getBytes())));
        table.strict("unhex", BINARY, TEXT, Encodings::unhex);
        table.strict("bin", STRING, BIGINT, value -> digits(value, 2));
        table.define("conv", 3, terms -> {
            int from = radix(terms.get(1));
            int to = radix(terms.get(2));
            return Casts.implicit(terms.get(0), STRING).map(STRING, value -> convert((String) value, from, to));
        });
        table.strict("base64", STRING, BYTES, bytes -> Base64.getMimeEncoder().encodeToString(bytes.getBytes()));
        table.strict("unbase64", BINARY, TEXT, text -> {
            try {
                return wrappedBuffer(Base64.getMimeDecoder().decode(text));
            } catch (IllegalArgumentException e) {
                throw Errors.invalidArgument("the text is not Base64: " + e.getMessage());
            }
        });
        table.binary("encode", (text, charset) -> {
            requireUtf8(charset);
            return Casts.cast(Casts.implicit(text, STRING), BINARY);
        });
        table.binary("decode", (bytes, charset) -> {
            requireUtf8(charset);
            return Casts.cast(Casts.implicit(bytes, BINARY), STRING);
        });
        table.strict("url_encode", STRING, TEXT, text -> URLEncoder.encode(text, UTF_8));
        table.define(
                "format_string printf",
                1,
                ANY,
                terms -> format(Patterns.text(terms.getFirst(), "the format"), terms.subList(1, terms.size())));
    }

    /** Null if the text is not hexadecimal. */
    static Slice unhex(String text) {
        return text.chars().allMatch(HexFormat::isHexDigit)
                ? wrappedBuffer(HEX.parseHex("0".repeat(text.length() % 2) + text))
                : null;
    }

    /** Spark would keep other bytes in a string as they are, which Java's strings cannot. */
    static String utf8(Slice bytes) {
        if (!SliceUtf8.fixInvalidUtf8(bytes).equals(bytes)) {
            throw Errors.unsupported("bytes that are not UTF-8 cannot be read as a string");
        }
        return bytes.toStringUtf8();
    }

    private static void requireUtf8(Term charset) {
        String name = Patterns.text(charset, "the character set");
        if (!name.equalsIgnoreCase("UTF-8")) {
            throw Errors.unsupported("the character set '%s' is not supported".formatted(name));
        }
    }

    private static String digits(long unsigned, int radix) {
        return Long.toUnsignedString(unsigned, radix).toUpperCase(ENGLISH);
    }

    private static int radix(Term term) {
        long radix = (Long) Casts.implicit(term, INTEGER).requireConstant("the base of conv");
        if (radix < Character.MIN_RADIX || radix > Character.MAX_RADIX) {
            throw Errors.unsupported("conv with the base %s is not supported".formatted(radix));
        }
        return (int) radix;
    }

    /** The number ends at the first character that is no digit, and has 64 bits without a sign. */
    private static String convert(String written, int from, int to) {
        String text = CharMatcher.is(' ').trimFrom(written);
        if (text.isEmpty()) {
            return null;
        }
        int start = text.startsWith("-") ? 1 : 0;
        int end = start;
        while (end < text.length()
                && CharMatcher.ascii().matches(text.charAt(end))
                && Character.digit(text.charAt(end), from) >= 0) {
            end++;
        }
        try {
            long value = end == start ? 0 : Long.parseUnsignedLong(text, start, end, from);
            if (start == 0) {
                return digits(value, to);
            }
            return digits(value < 0 ? -1 : -value, to);
        } catch (NumberFormatException _) {
            throw Errors.overflow(text, LONG);
        }
    }

    private static Term format(String format, List<Term> terms) {
        if (!PLAIN_FORMAT.matcher(format).matches()) {
            throw Errors.unsupported(
                    "the format '%s' is not supported: it may use only %%s, %%d and %%f".formatted(format));
        }
        for (Term term : terms) {
            if (!SparkTypes.isWhole(term.type()) && term.type() != STRING && term.type() != DOUBLE) {
                throw Errors.unsupported(
                        "formatting %s is not supported".formatted(term.type().shortName()));
            }
        }
        return Term.of(STRING, terms, row -> {
            try {
                return String.format(
                        Locale.US,
                        format,
                        terms.stream().map(term -> term.evaluate(row)).toArray());
            } catch (IllegalFormatException e) {
                throw Errors.invalidArgument(
                        "the format '%s' does not fit its arguments: %s".formatted(format, e.getMessage()));
            }
        });
    }
}
