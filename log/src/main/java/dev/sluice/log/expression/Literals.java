package dev.sluice.log.expression;

import static com.google.common.base.Verify.verify;
import static java.util.Locale.ENGLISH;

import com.google.common.primitives.Longs;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import io.airlift.slice.Slice;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

final class Literals {
    private static final Pattern NUMBER = Pattern.compile("(.*[\\d.])([a-z]*)");

    private Literals() {}

    static Term number(String text) {
        Matcher parts = NUMBER.matcher(text.toLowerCase(ENGLISH));
        verify(parts.matches());
        String digits = parts.group(1);
        try {
            return switch (parts.group(2)) {
                case "y" -> Term.literal(DeltaPrimitive.BYTE, (long) Byte.parseByte(digits));
                case "s" -> Term.literal(DeltaPrimitive.SHORT, (long) Short.parseShort(digits));
                case "l" -> Term.literal(DeltaPrimitive.LONG, Long.parseLong(digits));
                case "f" -> Term.literal(DeltaPrimitive.FLOAT, (double) Float.parseFloat(digits));
                case "d" -> Term.literal(DeltaPrimitive.DOUBLE, Double.parseDouble(digits));
                case "bd" -> decimal(new BigDecimal(digits));
                default -> plain(digits);
            };
        } catch (IllegalArgumentException | ArithmeticException _) {
            throw Errors.unsupported("the number %s is out of range".formatted(text));
        }
    }

    private static Term plain(String digits) {
        if (digits.contains("e")) {
            return Term.literal(DeltaPrimitive.DOUBLE, Double.parseDouble(digits));
        }
        Long whole = Longs.tryParse(digits);
        if (whole == null) {
            return decimal(new BigDecimal(digits));
        }
        return Term.literal(whole == whole.intValue() ? DeltaPrimitive.INTEGER : DeltaPrimitive.LONG, whole);
    }

    private static Term decimal(BigDecimal value) {
        int scale = Math.max(0, value.scale());
        DeltaDecimal type = new DeltaDecimal(Math.max(0, value.precision() - value.scale()) + scale, scale);
        return Term.literal(type, value.setScale(scale));
    }

    /** A string as every release of Spark reads it. */
    static String quote(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
    }

    static Term typed(String type, String text) {
        if (type.equals("x")) {
            Slice bytes = Encodings.unhex(text);
            if (bytes == null) {
                throw Errors.invalidCast(text, DeltaPrimitive.BINARY);
            }
            return Term.literal(DeltaPrimitive.BINARY, bytes);
        }
        DeltaType target = SparkTypes.named(type);
        Term value = Casts.cast(Term.literal(DeltaPrimitive.STRING, text), target);
        // A malformed literal is refused at once.
        value.evaluate(Row.empty(ZoneOffset.UTC));
        return value;
    }

    /** What follows INTERVAL: amounts with units, each amount quoted or not, or all of it in one string. */
    static Syntax.Interval interval(Tokens tokens) {
        if (tokens.peek().kind() == Token.Kind.STRING && !isAmount(tokens.peek().text())) {
            Tokens inner = new Tokens(tokens.next().text(), Dialect.SPARK);
            inner.accept("interval");
            Syntax.Interval interval = interval(inner);
            inner.expectEnd();
            return interval;
        }
        long months = 0;
        Duration time = Duration.ZERO;
        boolean keepsDates = true;
        do {
            int sign = tokens.accept("-") ? -1 : 1;
            if (!isAmount(tokens.peek().text())) {
                throw tokens.unexpected();
            }
            long amount = sign * Long.parseLong(tokens.next().text());
            String unit = tokens.name().toLowerCase(ENGLISH).replaceFirst("s$", "");
            switch (unit) {
                case "year" -> months += 12 * amount;
                case "month" -> months += amount;
                case "week" -> time = time.plusDays(7 * amount);
                case "day" -> time = time.plusDays(amount);
                case "hour" -> time = time.plusHours(amount);
                case "minute" -> time = time.plusMinutes(amount);
                case "second" -> time = time.plusSeconds(amount);
                case "millisecond" -> time = time.plusMillis(amount);
                case "microsecond" -> time = time.plusNanos(1000 * amount);
                default -> throw Errors.unsupported("the interval unit %s is not supported".formatted(unit));
            }
            keepsDates &= Set.of("year", "month", "week", "day").contains(unit);
        } while (tokens.peek().kind() == Token.Kind.NUMBER || tokens.peek().kind() == Token.Kind.STRING);
        return new Syntax.Interval(months, time, keepsDates);
    }

    private static boolean isAmount(String text) {
        return text.matches("[+-]?\\d{1,12}");
    }
}
