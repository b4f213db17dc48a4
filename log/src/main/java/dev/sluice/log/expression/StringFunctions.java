package dev.sluice.log.expression;

import static dev.sluice.log.expression.FunctionTable.ANY;
import static dev.sluice.log.expression.Operand.BYTES;
import static dev.sluice.log.expression.Operand.CHARS;
import static dev.sluice.log.expression.Operand.INT;
import static dev.sluice.log.expression.Operand.TEXT;
import static dev.sluice.log.schema.DeltaPrimitive.BINARY;
import static dev.sluice.log.schema.DeltaPrimitive.BOOLEAN;
import static dev.sluice.log.schema.DeltaPrimitive.INTEGER;
import static dev.sluice.log.schema.DeltaPrimitive.STRING;
import static io.airlift.slice.Slices.wrappedBuffer;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.primitives.Bytes;
import dev.sluice.log.schema.DeltaArray;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lengths and positions count code points, from 1. */
final class StringFunctions {
    private static final int MAX_LENGTH = 16 << 20;
    private static final long REST = Integer.MAX_VALUE;
    private static final Operand<String> FILLER = TEXT.orElse(" ");
    private static final Splitter COMMA = Splitter.on(',');

    private StringFunctions() {}

    static void define(FunctionTable table) {
        table.unary(
                "length len char_length character_length",
                term -> term.type() == BINARY
                        ? table.call("octet_length", term)
                        : Casts.implicit(term, STRING).map(INTEGER, value -> (long) length((String) value)));
        table.strict("octet_length", INTEGER, BYTES, bytes -> (long) bytes.length());
        table.strict("upper ucase", STRING, TEXT, text -> text.toUpperCase(Locale.ROOT));
        table.strict("lower lcase", STRING, TEXT, text -> text.toLowerCase(Locale.ROOT));
        trim(table, "trim", true, true);
        trim(table, "ltrim", true, false);
        trim(table, "rtrim", false, true);
        table.strict("substring substr", STRING, CHARS, INT, INT.orElse(REST), StringFunctions::substring);
        table.strict("left", STRING, CHARS, INT, StringFunctions::left);
        table.strict("right", STRING, TEXT, INT, (text, count) -> count <= 0 ? "" : substring(text, -count, REST));
        table.strict(
                "lpad", STRING, CHARS, INT, FILLER, (text, size, fill) -> padding(text, size, fill) + left(text, size));
        table.strict(
                "rpad", STRING, CHARS, INT, FILLER, (text, size, fill) -> left(text, size) + padding(text, size, fill));
        table.strict("replace", STRING, TEXT, TEXT, TEXT.orElse(""), StringFunctions::replace);
        table.unary("bit_length", term -> table.call("*", table.call("octet_length", term), Term.literal(INTEGER, 8L)));
        table.define("btrim", 1, 2, terms -> table.call("trim", terms.reversed()));
        table.unary("reverse", term -> {
            if (term.type() instanceof DeltaArray array) {
                return term.map(array, value -> ((List<?>) value).reversed());
            }
            return Casts.implicit(term, STRING)
                    .map(STRING, text -> String.valueOf(new StringBuilder((String) text).reverse()));
        });
        defineSearches(table);
        defineJoins(table);
    }

    private static void defineSearches(FunctionTable table) {
        table.strict("instr", INTEGER, TEXT, TEXT, (text, sought) -> position(text, sought, 1));
        table.strict("contains", BOOLEAN, CHARS, TEXT, String::contains);
        table.strict("startswith", BOOLEAN, CHARS, TEXT, String::startsWith);
        table.strict("endswith", BOOLEAN, CHARS, TEXT, String::endsWith);
        table.strict("split_part", STRING, TEXT, TEXT, INT, StringFunctions::splitPart);
        table.strict("substring_index", STRING, TEXT, TEXT, INT, StringFunctions::upToDelimiter);
        table.strict(
                "find_in_set",
                INTEGER,
                TEXT,
                TEXT,
                (item, set) -> COMMA.splitToList(set).indexOf(item) + 1L);
        table.define("locate position", 2, 3, terms -> {
            Term start = terms.size() == 3 ? Casts.implicit(terms.get(2), INTEGER) : Term.literal(INTEGER, 1L);
            Term found = Term.strict(
                    INTEGER,
                    List.of(Casts.implicit(terms.get(1), STRING), Casts.implicit(terms.get(0), STRING), start),
                    values -> position(values.text(0), values.text(1), values.whole(2)));
            return table.call("if", table.call("isnull", start), Term.literal(INTEGER, 0L), found);
        });
    }

    private static void defineJoins(FunctionTable table) {
        table.define("concat ||", 1, ANY, terms -> {
            if (terms.getFirst().type() instanceof DeltaArray) {
                return ArrayFunctions.concat(terms);
            }
            if (terms.stream().allMatch(term -> term.type() == BINARY)) {
                return Term.strict(
                        BINARY,
                        terms,
                        values -> wrappedBuffer(Bytes.concat(IntStream.range(0, values.count())
                                .mapToObj(values::bytes)
                                .toArray(byte[][]::new))));
            }
            return Term.strict(
                    STRING,
                    Casts.castAll(terms, STRING),
                    values -> IntStream.range(0, values.count())
                            .mapToObj(values::text)
                            .collect(joining()));
        });
        table.define("concat_ws", 2, ANY, arguments -> {
            List<Term> terms = arguments.stream()
                    .map(term ->
                            Casts.cast(term, term.type() instanceof DeltaArray ? new DeltaArray(STRING, true) : STRING))
                    .toList();
            return Term.of(
                    STRING,
                    terms,
                    row -> terms.getFirst().evaluate(row) instanceof String separator
                            ? terms.stream()
                                    .skip(1)
                                    .map(term -> term.evaluate(row))
                                    .flatMap(value ->
                                            value instanceof List<?> elements ? elements.stream() : Stream.of(value))
                                    .filter(Objects::nonNull)
                                    .map(String.class::cast)
                                    .collect(joining(separator))
                            : null);
        });
        table.strict("repeat", STRING, TEXT, INT, StringFunctions::repeat);
        table.strict("space", STRING, INT, count -> repeat(" ", count));
        table.strict("overlay", STRING, List.of(CHARS, TEXT, INT, INT.orElse(-1L)), values -> {
            long replaced = values.count() == 4 && values.whole(3) >= 0 ? values.whole(3) : length(values.text(1));
            return substring(values.text(0), 1, values.whole(2) - 1)
                    + values.text(1)
                    + substring(values.text(0), Casts.fit(values.whole(2) + replaced, INTEGER), REST);
        });
        table.define("elt", 2, ANY, terms -> {
            if (terms.stream().anyMatch(term -> term.type() == BINARY)) {
                throw Errors.unsupported("elt of binary values is not supported");
            }
            List<Term> choices = Casts.castAll(terms.subList(1, terms.size()), STRING);
            Term number = Casts.implicit(terms.getFirst(), INTEGER);
            return Term.of(
                    STRING, Stream.concat(Stream.of(number), choices.stream()).toList(), row -> {
                        if (!(number.evaluate(row) instanceof Long chosen)) {
                            return null;
                        }
                        if (chosen < 1 || chosen > choices.size()) {
                            throw Errors.invalidArgument("elt has no value number " + chosen);
                        }
                        return choices.get(chosen.intValue() - 1).evaluate(row);
                    });
        });
        table.define("uuid", 0, _ -> Term.varying(STRING, _ -> UUID.randomUUID().toString()));
    }

    /** The characters to remove, if given, come first. */
    private static void trim(FunctionTable table, String name, boolean leading, boolean trailing) {
        table.strict(name, STRING, List.of(TEXT, FILLER), values -> {
            String removed = values.count() == 2 ? values.text(0) : " ";
            String text = values.text(values.count() - 1);
            int start = 0;
            int end = text.length();
            while (leading && start < end && removed.indexOf(text.codePointAt(start)) >= 0) {
                start = text.offsetByCodePoints(start, 1);
            }
            while (trailing && start < end && removed.indexOf(text.codePointBefore(end)) >= 0) {
                end = text.offsetByCodePoints(end, -1);
            }
            return text.substring(start, end);
        });
    }

    private static String left(String text, long count) {
        return substring(text, 1, count);
    }

    private static String replace(String text, String old, String replacement) {
        return old.isEmpty() ? text : text.replace(old, replacement);
    }

    private static int length(String text) {
        return text.codePointCount(0, text.length());
    }

    private static long position(String text, String sought, long start) {
        if (start < 1 || sought.isEmpty()) {
            return start < 1 ? 0 : 1;
        }
        int index = text.indexOf(sought, substring(text, 1, start - 1).length());
        return index < 0 ? 0 : text.codePointCount(0, index) + 1L;
    }

    private static String substring(String text, long position, long count) {
        int length = length(text);
        long start = position < 0 ? length + position : Math.max(0, position - 1);
        int from = Math.clamp(start, 0, length);
        int to = Math.clamp(start + count, from, length);
        return text.substring(text.offsetByCodePoints(0, from), text.offsetByCodePoints(0, to));
    }

    /** What lies before the given occurrence of the delimiter, or after it if it is counted from the end. */
    private static String upToDelimiter(String text, String delimiter, long count) {
        if (count == 0 || delimiter.isEmpty()) {
            return "";
        }
        int index = count > 0 ? -1 : text.length();
        for (long seen = 0; seen < Math.abs(count); seen++) {
            index = count > 0 ? text.indexOf(delimiter, index + 1) : text.lastIndexOf(delimiter, index - 1);
            if (index < 0) {
                return text;
            }
        }
        return count > 0 ? text.substring(0, index) : text.substring(index + delimiter.length());
    }

    private static String repeat(String text, long count) {
        if (count * text.length() > MAX_LENGTH) {
            throw Errors.invalidArgument("the repeated string is too long");
        }
        return text.repeat((int) Math.max(0, count));
    }

    private static String padding(String text, long size, String filler) {
        long missing = size - length(text);
        if (missing > MAX_LENGTH) {
            throw Errors.invalidArgument("the padded string is too long");
        }
        return missing <= 0 || filler.isEmpty()
                ? ""
                : substring(filler.repeat((int) missing / length(filler) + 1), 1, missing);
    }

    private static Object splitPart(String text, String delimiter, long number) {
        List<String> parts =
                delimiter.isEmpty() ? List.of(text) : Splitter.on(delimiter).splitToList(text);
        if (number == 0) {
            throw Errors.invalidArgument("the parts of split_part are counted from 1");
        }
        return Math.abs(number) > parts.size()
                ? ""
                : parts.get((int) (number > 0 ? number - 1 : parts.size() + number));
    }
}
