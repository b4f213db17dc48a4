package dev.sluice.log.expression;

import static dev.sluice.log.schema.DeltaPrimitive.BOOLEAN;
import static dev.sluice.log.schema.DeltaPrimitive.BYTE;
import static dev.sluice.log.schema.DeltaPrimitive.DATE;
import static dev.sluice.log.schema.DeltaPrimitive.DOUBLE;
import static dev.sluice.log.schema.DeltaPrimitive.FLOAT;
import static dev.sluice.log.schema.DeltaPrimitive.INTEGER;
import static dev.sluice.log.schema.DeltaPrimitive.LONG;
import static dev.sluice.log.schema.DeltaPrimitive.SHORT;
import static dev.sluice.log.schema.DeltaPrimitive.STRING;
import static dev.sluice.log.schema.DeltaPrimitive.TIMESTAMP;
import static dev.sluice.log.schema.DeltaPrimitive.TIMESTAMP_NTZ;
import static dev.sluice.log.schema.DeltaPrimitive.VOID;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaType;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What delta-rs stores in a constraint, where Spark does not know it or gives it another meaning. */
final class DeltaRsFunctions {
    /** How delta-rs spells a struct's field. */
    static final String GET_FIELD = "get_field";

    /** The parser's name for {@code decode(text, 'hex')}. */
    static final String DECODE_HEX = "decode(text,'hex')";

    /** The parser's name for the operator {@code ~}. */
    static final String MATCHES = "~";

    /** What to write for Spark in place of each. */
    static final ImmutableMap<String, String> SPARK_SPELLINGS = ImmutableMap.<String, String>builder()
            .put(GET_FIELD, "column.field")
            .put(DECODE_HEX, "unhex")
            .put(MATCHES, "RLIKE")
            .put("arrow_cast", "CAST")
            .put("strpos", "instr")
            .put("starts_with", "startswith")
            .put("ends_with", "endswith")
            .put("array_length", "size")
            .put("array_has", "array_contains")
            .put("array_element", "try_element_at")
            .buildOrThrow();

    private static final String OWN = "delta-rs:";
    private static final ImmutableSet<String> WITH_OTHER_MEANING = ImmutableSet.of(
            "/", "log", "concat", "substr", "left", "right", "ltrim", "rtrim", "date_part", "regexp_replace");
    /** A quotient of decimals has this many more than the dividend. */
    private static final int QUOTIENT_DIGITS = 4;

    private static final Pattern TIMESTAMP_TYPE =
            Pattern.compile("Timestamp\\((?:Microsecond|µs|us)(?:, None|, (Some\\(\"UTC\"\\)|\"UTC\"))?\\)");
    private static final Pattern DECIMAL_TYPE = Pattern.compile("Decimal128(\\(\\d+, ?\\d+\\))");
    /** The parts of a regular expression that Rust and Java read alike, but for the $ that is the group. */
    private static final Pattern REGEX_PART;

    static {
        String escape = "\\\\[dDwWsSnrt!-/:;=?@\\[-^`{-~]";
        String set = "\\[\\^?+(?:(?!&&|--|~~)[^\\[\\]\\\\]|" + escape + ")++]";
        String repeat = "(?:[*+?]|\\{\\d+(?:,\\d*)?})\\??+(?![*+?{])";
        REGEX_PART =
                Pattern.compile("(\\$)|\\(\\?:|\\((?!\\?)|[^$(\\[\\\\*+?{]|" + String.join("|", escape, set, repeat));
    }

    private DeltaRsFunctions() {}

    /** The name under which a function has the meaning that delta-rs gives it. One that is not defined is refused. */
    static String ownName(String function) {
        return WITH_OTHER_MEANING.contains(function) ? OWN + function : function;
    }

    static void define(FunctionTable table) {
        defineOtherMeanings(table);
        for (String synonym : List.of("array_has", "strpos", "starts_with", "ends_with")) {
            table.define(synonym, 2, terms -> table.call(SPARK_SPELLINGS.get(synonym), terms));
        }
        table.binary("arrow_cast", (value, type) -> cast(value, Patterns.text(type, "the type")));

        table.unary("array_length", term -> table.call("size", term));
        table.binary(
                "array_element",
                (array, index) -> table.call("try_element_at", array, table.call("nullifzero", index)));
        table.unary(DECODE_HEX, term -> Literals.typed("x", Patterns.text(term, "the text to decode")));
        table.binary(
                MATCHES,
                (text, pattern) -> table.call(
                        "rlike", text, Term.literal(STRING, javaRegex(Patterns.text(pattern, "the pattern")))));
    }

    private static void defineOtherMeanings(FunctionTable table) {
        Term zero = Term.literal(INTEGER, 0L);
        Term one = Term.literal(INTEGER, 1L);
        table.define(OWN + "/", 2, terms -> divide(table, terms));
        table.define(OWN + "log", 1, 2, terms -> table.call(terms.size() == 1 ? "log10" : "log", terms));
        table.define(OWN + "concat", 1, FunctionTable.ANY, arguments -> {
            List<Term> terms = new ArrayList<>(Casts.implicitAll(arguments, STRING));
            terms.addFirst(Term.literal(STRING, ""));
            return table.call("concat_ws", terms);
        });
        // The positions before the first are empty, but count towards the length.
        table.define(OWN + "substr", 2, 3, terms -> {
            Term start = table.call("if", table.call("<", terms.get(1), one), one, terms.get(1));
            if (terms.size() == 2) {
                return table.call("substr", terms.get(0), start);
            }
            Term length = table.call("-", terms.get(2), table.call("-", start, terms.get(1)));
            return table.call("substr", terms.get(0), start, length);
        });
        for (String end : List.of("left", "right")) {
            // A negative count is that of the characters to leave out.
            table.binary(OWN + end, (text, count) -> {
                Term whole = table.call("if", table.call("<", count, zero), table.call("length", text), zero);
                return table.call(end, text, table.call("+", count, whole));
            });
        }
        for (String trim : List.of("ltrim", "rtrim")) {
            table.define(OWN + trim, 1, 2, terms -> table.call(trim, terms.reversed()));
        }
        table.define(OWN + "date_part", 2, terms -> switch (Patterns.text(terms.get(0), "the part")
                .toLowerCase(ENGLISH)) {
            case "dow" -> table.call("-", table.call("dayofweek", terms.get(1)), one);
            case "second" -> table.call("second", terms.get(1));
            default -> table.call("date_part", terms);
        });
    }

    /** Whole numbers and decimals are cut towards zero. */
    private static Term divide(FunctionTable table, List<Term> terms) {
        DeltaType type = SparkTypes.common(terms);
        if (SparkTypes.isWhole(type)) {
            return table.call("div", terms);
        }
        if (!(type instanceof DeltaDecimal)
                || terms.stream().anyMatch(term -> term.constant() && !SparkTypes.isWhole(term.type()))) {
            // To delta-rs a literal with a point is a double.
            return table.call("/", Casts.castAll(terms, DOUBLE));
        }
        int scale = SparkTypes.asDecimal(terms.getFirst().type()).scale() + QUOTIENT_DIGITS;
        DeltaDecimal result = new DeltaDecimal(SparkTypes.MAX_PRECISION, Math.min(scale, SparkTypes.MAX_PRECISION));
        return Term.strict(
                result,
                terms,
                values -> Casts.fit(
                        values.decimal(0).divide(values.decimal(1), result.scale(), RoundingMode.DOWN), result));
    }

    /** Only the casts on which Arrow and Spark agree, and those of times, which Arrow does in UTC. */
    private static Term cast(Term value, String name) {
        DeltaType from = value.type();
        DeltaType to = type(name);
        if (from == STRING && SparkTypes.isTime(to) && value.constant()) {
            String text = Patterns.text(value, "a time");
            return Term.literal(
                    to,
                    to == DATE
                            ? LocalDate.parse(text)
                            : TimeValues.parseTimestamp(text).instant(ZoneOffset.UTC));
        }
        if (SparkTypes.isTime(from) && SparkTypes.isTime(to)) {
            Term local = from == TIMESTAMP ? value.map(TIMESTAMP_NTZ, time -> time) : value;
            return Casts.cast(local, to == DATE ? DATE : TIMESTAMP_NTZ).map(to, time -> time);
        }
        if (from == STRING && SparkTypes.isWhole(to)) {
            return Casts.cast(
                    value.map(STRING, text -> {
                        if (!text.equals(((String) text).trim())) {
                            throw Errors.invalidCast((String) text, to);
                        }
                        return text;
                    }),
                    to);
        }
        if (from.equals(to)
                || from == VOID
                || (SparkTypes.isWhole(from) && !SparkTypes.isTime(to))
                || (SparkTypes.isFloating(from) && SparkTypes.isFloating(to))
                || (SparkTypes.isNumber(from) && SparkTypes.isNumber(to) && value.constant())) {
            return Casts.cast(value, to);
        }
        throw Errors.unsupported("arrow_cast from %s to %s is not supported".formatted(from.shortName(), name));
    }

    private static DeltaType type(String name) {
        Matcher timestamp = TIMESTAMP_TYPE.matcher(name);
        if (timestamp.matches()) {
            return timestamp.group(1) == null ? TIMESTAMP_NTZ : TIMESTAMP;
        }
        Matcher decimal = DECIMAL_TYPE.matcher(name);
        if (decimal.matches()) {
            return SparkTypes.named("decimal" + decimal.group(1));
        }
        return switch (name) {
            case "Boolean" -> BOOLEAN;
            case "Int8" -> BYTE;
            case "Int16" -> SHORT;
            case "Int32" -> INTEGER;
            case "Int64" -> LONG;
            case "Float32" -> FLOAT;
            case "Float64" -> DOUBLE;
            case "Utf8", "LargeUtf8", "Utf8View" -> STRING;
            case "Date32" -> DATE;
            default -> throw Errors.unsupported("arrow_cast to %s is not supported".formatted(name));
        };
    }

    /** In Rust, classes such as {@code \d} cover Unicode, only a line feed ends a line, and $ is the very end. */
    private static String javaRegex(String pattern) {
        StringBuilder regex = new StringBuilder("(?Ud)");
        Matcher part = REGEX_PART.matcher(pattern);
        for (int start = 0; start < pattern.length(); start = part.end()) {
            if (!part.region(start, pattern.length()).lookingAt()) {
                throw Errors.unsupported(
                        "the pattern '%s' is not supported at '%s'".formatted(pattern, pattern.substring(start)));
            }
            regex.append(part.group(1) == null ? part.group() : "\\z");
        }
        return regex.toString();
    }
}
