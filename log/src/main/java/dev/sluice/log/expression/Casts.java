package dev.sluice.log.expression;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static dev.sluice.log.schema.DeltaPrimitive.BINARY;
import static dev.sluice.log.schema.DeltaPrimitive.BOOLEAN;
import static dev.sluice.log.schema.DeltaPrimitive.DATE;
import static dev.sluice.log.schema.DeltaPrimitive.DOUBLE;
import static dev.sluice.log.schema.DeltaPrimitive.FLOAT;
import static dev.sluice.log.schema.DeltaPrimitive.LONG;
import static dev.sluice.log.schema.DeltaPrimitive.STRING;
import static dev.sluice.log.schema.DeltaPrimitive.TIMESTAMP;
import static dev.sluice.log.schema.DeltaPrimitive.VOID;
import static io.airlift.slice.Slices.utf8Slice;
import static java.util.Locale.ENGLISH;

import com.google.common.base.CharMatcher;
import dev.sluice.log.schema.DeltaArray;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import io.airlift.slice.Slice;
import io.trino.spi.TrinoException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Spark's casts in ANSI mode: a value that does not fit is an error. */
final class Casts {
    private static final CharMatcher BLANK = CharMatcher.inRange('\0', ' ');
    private static final Pattern WHOLE = Pattern.compile("[+-]?\\d+");
    private static final long MICROS_PER_SECOND = 1_000_000;

    private Casts() {}

    /** The casts that are written as functions. */
    static void define(FunctionTable table) {
        for (String name : List.of(
                "boolean",
                "tinyint",
                "smallint",
                "int",
                "bigint",
                "float",
                "double",
                "decimal",
                "string",
                "binary",
                "date",
                "timestamp")) {
            table.unary(name, term -> cast(term, SparkTypes.named(name)));
        }
    }

    static Term cast(Term term, DeltaType to) {
        return term.type().equals(to) ? term : convert(term, to, conversion(term.type(), to));
    }

    static List<Term> castAll(List<Term> terms, DeltaType to) {
        return terms.stream().map(term -> cast(term, to)).toList();
    }

    static Term tryCast(Term term, DeltaType to) {
        BiFunction<Object, ZoneId, Object> conversion = conversion(term.type(), to);
        return convert(term, to, (value, zone) -> {
            try {
                return conversion.apply(value, zone);
            } catch (TrinoException e) {
                if (e.getErrorCode().equals(SLUICE_UNSUPPORTED_FEATURE.toErrorCode())) {
                    throw e;
                }
                return null;
            }
        });
    }

    /** The cast that Spark adds to a function's argument. */
    static Term implicit(Term term, DeltaType to) {
        DeltaType from = term.type();
        if (from.equals(to)
                || from == VOID
                || from == STRING
                || to == STRING
                || (SparkTypes.isNumber(from) && SparkTypes.isNumber(to))
                || (SparkTypes.isTime(from) && SparkTypes.isTime(to))) {
            return cast(term, to);
        }
        throw Errors.unsupported("%s is given where %s is needed".formatted(from.shortName(), to.shortName()));
    }

    static List<Term> implicitAll(List<Term> terms, DeltaType to) {
        return terms.stream().map(term -> implicit(term, to)).toList();
    }

    private static Term convert(Term term, DeltaType to, BiFunction<Object, ZoneId, Object> conversion) {
        return usesZone(term.type(), to) && !namesZone(term)
                ? term.mapInZone(to, conversion)
                : term.map(to, value -> conversion.apply(value, ZoneOffset.UTC));
    }

    /** Whether the cast goes between an instant and what clocks and calendars show. */
    private static boolean usesZone(DeltaType from, DeltaType to) {
        if (from instanceof DeltaArray source && to instanceof DeltaArray target) {
            return usesZone(source.elementType(), target.elementType());
        }
        DeltaType other = from == TIMESTAMP ? to : from;
        return (from == TIMESTAMP) != (to == TIMESTAMP) && (other == STRING || SparkTypes.isTime(other));
    }

    private static boolean namesZone(Term term) {
        try {
            return term.constant()
                    && term.evaluate(null) instanceof String text
                    && TimeValues.parseTimestamp(BLANK.trimFrom(text)).zone().isPresent();
        } catch (TrinoException | ArithmeticException | DateTimeException _) {
            // The cast itself reports it, if a row gets there.
            return false;
        }
    }

    private static BiFunction<Object, ZoneId, Object> conversion(DeltaType from, DeltaType to) {
        if (from instanceof DeltaArray source && to instanceof DeltaArray target) {
            BiFunction<Object, ZoneId, Object> elements = conversion(source.elementType(), target.elementType());
            return (value, zone) -> ((List<?>) value)
                    .stream()
                            .map(element -> element == null ? null : elements.apply(element, zone))
                            .toList();
        }
        if (from == STRING && (SparkTypes.isNumber(to) || SparkTypes.isTime(to) || to == BOOLEAN || to == BINARY)) {
            return (value, zone) -> parse((String) value, to, zone);
        }
        UnaryOperator<Object> plain = plainConversion(from, to);
        if (!usesZone(from, to)) {
            return (value, _) -> plain.apply(value);
        }
        return from == TIMESTAMP
                ? (value, zone) -> plain.apply(
                        TimeValues.inZone((LocalDateTime) value, zone).toLocalDateTime())
                : (value, zone) -> TimeValues.toUtc((LocalDateTime) plain.apply(value), zone);
    }

    private static UnaryOperator<Object> plainConversion(DeltaType from, DeltaType to) {
        if (from.equals(to) || from == VOID) {
            return value -> value;
        }
        if (TimeDistances.isDistance(from)) {
            return TimeDistances.conversion(from, to);
        }
        if (to == STRING
                && (SparkTypes.isNumber(from) || SparkTypes.isTime(from) || from == BOOLEAN || from == BINARY)) {
            return value -> print(value, from);
        }
        if (SparkTypes.isNumber(to) && (SparkTypes.isNumber(from) || from == BOOLEAN)) {
            return value -> number(value instanceof Boolean truth ? (Number) (truth ? 1L : 0L) : (Number) value, to);
        }
        if (SparkTypes.isNumber(from) && to == BOOLEAN) {
            return value -> ((Number) value).doubleValue() != 0;
        }
        if (SparkTypes.isTime(from) && SparkTypes.isTime(to)) {
            if (from == DATE) {
                return value -> ((LocalDate) value).atStartOfDay();
            }
            return value -> to == DATE ? ((LocalDateTime) value).toLocalDate() : value;
        }
        if (from == TIMESTAMP && SparkTypes.isWhole(to)) {
            return value -> fit(((LocalDateTime) value).toEpochSecond(ZoneOffset.UTC), to);
        }
        if (from == TIMESTAMP && SparkTypes.isNumber(to)) {
            return value -> number(TimeValues.toMicros((LocalDateTime) value) / (double) MICROS_PER_SECOND, to);
        }
        if (SparkTypes.isWhole(from) && to == TIMESTAMP) {
            return value -> TimeValues.ofMicros(Math.multiplyExact((long) (Long) value, MICROS_PER_SECOND));
        }
        if (SparkTypes.isFloating(from) && to == TIMESTAMP) {
            return value -> TimeValues.ofMicros((Long) number((Double) value * MICROS_PER_SECOND, LONG));
        }
        throw Errors.unsupported("a cast from %s to %s is not supported".formatted(from.shortName(), to.shortName()));
    }

    static Object number(Number value, DeltaType to) {
        if (to == DOUBLE) {
            return value.doubleValue();
        }
        if (to == FLOAT) {
            return (double) value.floatValue();
        }
        if (value instanceof Double real && !Double.isFinite(real)) {
            if (to instanceof DeltaDecimal) {
                return null;
            }
            throw Errors.overflow(value, to);
        }
        if (to instanceof DeltaDecimal decimal) {
            return fit(exact(value), decimal);
        }
        if (value instanceof Long whole) {
            return fit(whole, to);
        }
        BigInteger whole = (value instanceof Double real ? new BigDecimal(real) : (BigDecimal) value).toBigInteger();
        if (whole.bitLength() >= SparkTypes.bits(to)) {
            throw Errors.overflow(value, to);
        }
        return whole.longValue();
    }

    /** A floating-point number counts as the digits that it prints as. */
    static BigDecimal exact(Number value) {
        return switch (value) {
            case BigDecimal decimal -> decimal;
            case Double real -> BigDecimal.valueOf(real);
            default -> BigDecimal.valueOf(value.longValue());
        };
    }

    static long fit(long value, DeltaType type) {
        int spare = Long.SIZE - SparkTypes.bits(type);
        if (((value << spare) >> spare) != value) {
            throw Errors.overflow(value, type);
        }
        return value;
    }

    static BigDecimal fit(BigDecimal value, DeltaDecimal type) {
        // Judged first by the exponent, since rescaling 1e999999999 would not end.
        long wholeDigits = (long) value.precision() - value.scale();
        if (value.signum() == 0 || wholeDigits < -SparkTypes.MAX_PRECISION) {
            return BigDecimal.valueOf(0, type.scale());
        }
        if (wholeDigits <= SparkTypes.MAX_PRECISION) {
            BigDecimal rounded = value.setScale(type.scale(), RoundingMode.HALF_UP);
            if (rounded.precision() <= type.precision()) {
                return rounded;
            }
        }
        throw Errors.overflow(value, type);
    }

    private static Object parse(String original, DeltaType to, ZoneId zone) {
        String text = BLANK.trimFrom(original);
        try {
            return switch (to) {
                case DeltaPrimitive.BINARY -> utf8Slice(original);
                case DeltaPrimitive.DATE -> TimeValues.parseDate(text);
                case DeltaPrimitive.TIMESTAMP -> TimeValues.parseTimestamp(text).instant(zone);
                case DeltaPrimitive.TIMESTAMP_NTZ ->
                    TimeValues.parseTimestamp(text).local();
                case DeltaPrimitive.BOOLEAN ->
                    switch (text.toLowerCase(ENGLISH)) {
                        case "t", "true", "y", "yes", "1" -> true;
                        case "f", "false", "n", "no", "0" -> false;
                        default -> throw Errors.invalidCast(original, to);
                    };
                case DeltaPrimitive.FLOAT, DeltaPrimitive.DOUBLE ->
                    switch (text.toLowerCase(ENGLISH)) {
                        case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
                        case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
                        case "nan" -> Double.NaN;
                        default -> to == FLOAT ? Float.parseFloat(text) : Double.parseDouble(text);
                    };
                case DeltaDecimal decimal -> fit(new BigDecimal(text), decimal);
                default -> {
                    if (!WHOLE.matcher(text).matches()) {
                        throw Errors.invalidCast(original, to);
                    }
                    yield fit(Long.parseLong(text), to);
                }
            };
        } catch (NumberFormatException | DateTimeException _) {
            throw Errors.invalidCast(original, to);
        }
    }

    static String print(Object value, DeltaType type) {
        return switch (value) {
            case Double real when type == FLOAT -> Float.toString(real.floatValue());
            case BigDecimal decimal -> decimal.toPlainString();
            case LocalDateTime time -> TimeValues.print(time);
            case Slice bytes -> Encodings.utf8(bytes);
            default -> value.toString();
        };
    }
}
