package dev.sluice.log.bounds;

import static io.airlift.slice.Slices.wrappedBuffer;
import static java.lang.Math.toIntExact;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.StoredValues;
import dev.sluice.log.schema.ValueText;
import io.airlift.slice.Slice;
import jakarta.annotation.Nullable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;

/**
 * One bound of the statistics, as a stored value that is safe to prune by. Writers cut and round what they record, so
 * each rule here widens the bound by what a known writer may have lost.
 */
public final class BoundParser {
    private static final int STRING_PREFIX_LENGTH = 32;
    private static final int DIGITS_OF_A_DOUBLE = 15;
    private static final long MICROS_PER_MINUTE = 60_000_000L;
    private static final long WIDEST_OFFSET_MICROS = 18 * 60 * MICROS_PER_MINUTE;
    /** The last zone with seconds in its offset dropped them in 1972. */
    private static final LocalDateTime WHOLE_MINUTE_OFFSETS_SINCE = LocalDateTime.of(1973, 1, 1, 0, 0);

    /** Before this, writers differ in their calendars. */
    private static final LocalDateTime CALENDARS_AGREE_SINCE = LocalDateTime.of(1900, 1, 2, 0, 0);

    /** A double holds the powers of ten up to this one exactly. */
    private static final int MAX_EXACT_SCALE = 22;

    /** A bound that is safe to prune by, but that may lie far from every value. */
    record Doubtful(Object bound) {}

    private BoundParser() {}

    /** A stored value, or a {@link Doubtful} one; null if the text gives no bound. */
    static @Nullable Object parse(ColumnRef column, String text, boolean quoted, boolean upper) {
        if (quoted ? ValueText.isNumberAsText(column.type(), text) : text.equals("null")) {
            return null;
        }
        try {
            return switch (column.type()) {
                case DeltaPrimitive.BOOLEAN ->
                    (text.equals("true") || text.equals("false")) ? text.equals("true") : null;
                case DeltaPrimitive.BYTE, DeltaPrimitive.SHORT, DeltaPrimitive.INTEGER, DeltaPrimitive.LONG ->
                    integer(column.type(), text);
                case DeltaPrimitive.FLOAT -> real(text, upper);
                case DeltaPrimitive.DOUBLE -> floatingPoint(text, column.widenedFromFloat(), upper);
                case DeltaPrimitive.STRING -> quoted ? string(text, upper) : null;
                case DeltaPrimitive.DATE -> date(ValueText.parseTime(text).local());
                case DeltaPrimitive.TIMESTAMP -> timestamp(ValueText.parseTime(text), upper);
                case DeltaPrimitive.TIMESTAMP_NTZ -> localTimestamp(ValueText.parseTime(text), upper);
                case DeltaDecimal decimal -> decimal(decimal, ValueText.parseDecimal(text), upper);
                default -> null;
            };
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException _) {
            return null;
        }
    }

    private static Object doubtIf(boolean doubtful, Object bound) {
        return doubtful ? new Doubtful(bound) : bound;
    }

    private static Object date(LocalDateTime day) {
        return doubtIf(day.isBefore(CALENDARS_AGREE_SINCE), (long)
                toIntExact(day.toLocalDate().toEpochDay()));
    }

    private static @Nullable Long integer(DeltaType type, String text) {
        long value = Long.parseLong(text);
        boolean fits =
                switch ((DeltaPrimitive) type) {
                    case BYTE -> value == (byte) value;
                    case SHORT -> value == (short) value;
                    case INTEGER -> value == (int) value;
                    default -> true;
                };
        return fits ? value : null;
    }

    private static @Nullable Object real(String text, boolean upper) {
        String number = ValueText.javaFloatingPoint(text);
        float value = Float.parseFloat(number);
        if (Float.isNaN(value)) {
            return null;
        }
        // The file may hold doubles. One that lies halfway between two floats can round the other way than its digits.
        float fromDouble = (float) Double.parseDouble(number);
        return doubtIf(
                Float.isInfinite(value) || value != fromDouble,
                StoredValues.ofFloat(upper ? Math.max(value, fromDouble) : Math.min(value, fromDouble)));
    }

    private static @Nullable Object floatingPoint(String text, boolean widenedFromFloat, boolean upper) {
        String number = ValueText.javaFloatingPoint(text);
        double value = Double.parseDouble(number);
        if (Double.isNaN(value)) {
            return null;
        }
        if (!widenedFromFloat) {
            return doubtIf(Double.isInfinite(value), value);
        }
        // "0.1" in an older file means the float nearest to it. And a float in an older checkpoint may be a rounded
        // double.
        float asFloat = Float.parseFloat(number);
        double rounding = Float.isFinite(asFloat) ? Math.ulp(asFloat) / 2.0 : 0;
        return new Doubtful(upper ? Math.max(value, asFloat + rounding) : Math.min(value, asFloat - rounding));
    }

    private static @Nullable Object decimal(DeltaDecimal type, BigDecimal recorded, boolean upper) {
        // delta-rs clamps a whole number to 64 bits.
        if (recorded.doubleValue() == (upper ? 0x1p63 : -0x1p63)) {
            return null;
        }
        RoundingMode outwards = upper ? RoundingMode.CEILING : RoundingMode.FLOOR;
        BigDecimal value = recorded.setScale(type.scale(), outwards);
        if (value.precision() > DIGITS_OF_A_DOUBLE) {
            // delta-rs passes decimals through a double.
            BigDecimal error = value.abs().movePointLeft(DIGITS_OF_A_DOUBLE);
            value = (upper ? value.add(error) : value.subtract(error)).setScale(type.scale(), outwards);
        }
        return doubtIf(
                value.compareTo(recorded) != 0 || type.scale() > MAX_EXACT_SCALE, StoredValues.ofDecimal(type, value));
    }

    private static Object timestamp(ValueText.Time time, boolean upper) {
        long slack = 0;
        if (time.offset().isEmpty()) {
            slack = WIDEST_OFFSET_MICROS;
        } else if (time.local().isBefore(WHOLE_MINUTE_OFFSETS_SINCE)
                && !time.offset().get().equals(ZoneOffset.UTC)) {
            // Spark has printed such offsets without their seconds.
            slack = MICROS_PER_MINUTE;
        }
        return doubtIf(
                slack > 0 || time.local().isBefore(CALENDARS_AGREE_SINCE), widen(time.utcMicros(), slack, upper));
    }

    private static Object localTimestamp(ValueText.Time time, boolean upper) {
        boolean shifted =
                time.offset().filter(offset -> !offset.equals(ZoneOffset.UTC)).isPresent();
        return doubtIf(
                shifted || time.local().isBefore(CALENDARS_AGREE_SINCE),
                widen(time.localMicros(), shifted ? WIDEST_OFFSET_MICROS : 0, upper));
    }

    /** Times are cut to milliseconds: downwards by the protocol, but towards 1970 by some writers. */
    private static long widen(long micros, long slack, boolean upper) {
        if (upper) {
            return Math.addExact(micros, slack + 999);
        }
        return Math.subtractExact(micros, slack + (micros < 0 ? 999 : 0));
    }

    /** An upper bound that may be a prefix ends in 0xFF, which sorts after every continuation in UTF-8. */
    public static Slice string(String text, boolean upper) {
        int end = wellFormedLength(text);
        if (upper && end > 0 && text.charAt(end - 1) == '\uFFFD') {
            // Older Spark marks a cut with U+FFFD, which sorts below emoji, and may have halved the character before
            // it.
            end = text.offsetByCodePoints(end, -Math.min(2, text.codePointCount(0, end)));
        }
        byte[] bytes = text.substring(0, end).getBytes(UTF_8);
        if (upper && (end < text.length() || bytes.length >= STRING_PREFIX_LENGTH - 3)) {
            bytes = Arrays.copyOf(bytes, bytes.length + 1);
            bytes[bytes.length - 1] = (byte) 0xFF;
        }
        return wrappedBuffer(bytes);
    }

    private static int wellFormedLength(String text) {
        int index = 0;
        while (index < text.length()) {
            int codePoint = text.codePointAt(index);
            if (codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE) {
                break;
            }
            index += Character.charCount(codePoint);
        }
        return index;
    }
}
