package dev.sluice.log.schema;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Locale.ENGLISH;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The spellings of numbers and times that writers use in partition values and statistics. */
public final class ValueText {
    private static final Pattern TIME = Pattern.compile(
            "([+-]?\\d{1,9})-(\\d\\d?)-(\\d\\d?)(?:[T ](\\d\\d?):(\\d\\d?)(?::(\\d\\d?)(?:\\.(\\d{1,9}))?)?)? ?(Z|UTC|[+-]\\d\\d(?::?\\d\\d){0,2})?");
    private static final int MAX_DECIMAL_EXPONENT = 400;

    private ValueText() {}

    /**
     * Whether a quoted bound is one of a column of numbers that delta-rs stored as strings, and ordered as such. Other
     * writers quote only decimals and infinities.
     */
    public static boolean isNumberAsText(DeltaType type, String text) {
        return switch (type) {
            case DeltaPrimitive.BYTE,
                    DeltaPrimitive.SHORT,
                    DeltaPrimitive.INTEGER,
                    DeltaPrimitive.LONG,
                    DeltaPrimitive.FLOAT,
                    DeltaPrimitive.DOUBLE -> CharMatcher.inRange('0', '9').matchesAnyOf(text);
            default -> false;
        };
    }

    /** A date or a time of day, with the offset if the text has one. */
    public record Time(LocalDateTime local, Optional<ZoneOffset> offset) {
        public long localMicros() {
            return micros(ZoneOffset.UTC);
        }

        public long utcMicros() {
            return micros(offset.orElse(ZoneOffset.UTC));
        }

        /** @param zone counts if the text has no offset */
        public long epochMicros(ZoneId zone) {
            if (offset.isPresent()) {
                return micros(offset.get());
            }
            // A time that the zone skips has the offset from before the gap, and one that it repeats the earlier one.
            return micros(zone.getRules().getOffset(local));
        }

        private long micros(ZoneOffset at) {
            return Math.addExact(
                    Math.multiplyExact(local.toEpochSecond(at), 1_000_000L),
                    local.getLong(ChronoField.MICRO_OF_SECOND));
        }
    }

    public static Time parseTime(String text) {
        Matcher time = TIME.matcher(text);
        checkArgument(time.matches(), "not a date or time: %s", text);
        int nanos = time.group(7) == null ? 0 : Integer.parseInt(Strings.padEnd(time.group(7), 9, '0'));
        LocalDateTime local = LocalDateTime.of(
                part(time, 1), part(time, 2), part(time, 3), part(time, 4), part(time, 5), part(time, 6), nanos);
        return new Time(
                local,
                Optional.ofNullable(time.group(8))
                        .map(zone -> zone.equals("UTC") ? ZoneOffset.UTC : ZoneOffset.of(zone)));
    }

    private static int part(Matcher time, int group) {
        return time.group(group) == null ? 0 : Integer.parseInt(time.group(group));
    }

    /** Refuses an exponent so large that rescaling would exhaust memory. */
    public static BigDecimal parseDecimal(String text) {
        BigDecimal value = new BigDecimal(text);
        checkArgument(Math.abs((long) value.scale()) <= MAX_DECIMAL_EXPONENT, "exponent out of range: %s", text);
        return value;
    }

    /** Rust and Python spell the special values differently from Java. */
    public static String javaFloatingPoint(String text) {
        if (!text.isEmpty() && Character.isDigit(text.charAt(text.length() - 1))) {
            return text;
        }
        return switch (text.toLowerCase(ENGLISH)) {
            case "inf", "+inf", "infinity", "+infinity" -> "Infinity";
            case "-inf", "-infinity" -> "-Infinity";
            case "nan" -> "NaN";
            default -> text;
        };
    }
}
