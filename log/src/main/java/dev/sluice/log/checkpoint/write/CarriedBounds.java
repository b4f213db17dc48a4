package dev.sluice.log.checkpoint.write;

import static io.airlift.slice.Slices.utf8Slice;

import com.fasterxml.jackson.core.JsonToken;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.PartitionValues;
import dev.sluice.log.schema.StoredValues;
import dev.sluice.log.schema.ValueText;
import dev.sluice.log.variant.VariantBounds;
import io.airlift.slice.Slice;
import io.trino.spi.TrinoException;
import jakarta.annotation.Nullable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.stream.Stream;

/**
 * A bound of the JSON statistics as a stored value. A typed bound no longer shows what its writer may have lost, and
 * some engines answer {@code min} and {@code max} from it. So a doubtful one is neither kept nor widened: it is null.
 */
final class CarriedBounds {
    private static final int DIGITS_A_DOUBLE_KEEPS = 15;
    private static final int DIGITS_OF_A_FLOAT = 9;
    /** The last zone with seconds in its offset dropped them in 1972. */
    private static final int FIRST_YEAR_OF_WHOLE_MINUTE_OFFSETS = 1973;

    private CarriedBounds() {}

    static @Nullable Object parse(ColumnRef column, JsonToken token, String text, boolean upper) {
        if (token == JsonToken.VALUE_STRING && ValueText.isNumberAsText(column.type(), text)) {
            return null;
        }
        try {
            return switch (column.type()) {
                case DeltaPrimitive.STRING -> token == JsonToken.VALUE_STRING ? string(text) : null;
                case DeltaPrimitive.VARIANT -> VariantBounds.decode(text).orElse(null);
                case DeltaPrimitive.FLOAT -> {
                    float value = Float.parseFloat(ValueText.javaFloatingPoint(text));
                    // The file may hold doubles, and one halfway between two floats can round the other way than its
                    // digits.
                    boolean certain = value == (float) Double.parseDouble(ValueText.javaFloatingPoint(text));
                    yield certain ? StoredValues.ofFloat(value) : null;
                }
                case DeltaPrimitive.DOUBLE -> floatingPoint(text, column.widenedFromFloat());
                case DeltaPrimitive.TIMESTAMP -> instant(ValueText.parseTime(text), upper);
                case DeltaPrimitive.TIMESTAMP_NTZ -> localTime(ValueText.parseTime(text), upper);
                case DeltaDecimal decimal ->
                    decimal(decimal, ValueText.parseDecimal(text), token == JsonToken.VALUE_STRING);
                // Booleans, integers and dates have one spelling, the same as in partition values.
                default -> PartitionValues.parse(column.type(), text);
            };
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException | TrinoException _) {
            return null;
        }
    }

    /** Half a surrogate pair, left by a careless cut, would be stored as a question mark. */
    private static @Nullable Slice string(String text) {
        Slice bytes = utf8Slice(text);
        return bytes.toStringUtf8().equals(text) ? bytes : null;
    }

    private static @Nullable Double floatingPoint(String text, boolean widenedFromFloat) {
        double value = Double.parseDouble(ValueText.javaFloatingPoint(text));
        if (Double.isNaN(value)) {
            return null;
        }
        // In a file from before the widening, 0.1 means the nearest float, which is another double.
        boolean ambiguous = widenedFromFloat
                && (float) value != value
                && BigDecimal.valueOf(value).stripTrailingZeros().precision() <= DIGITS_OF_A_FLOAT;
        return ambiguous ? null : value;
    }

    private static @Nullable Long instant(ValueText.Time time, boolean upper) {
        // Without an offset the writer's zone is unknown, and Spark has printed old offsets without their seconds.
        boolean exact = time.offset()
                .filter(offset ->
                        offset.equals(ZoneOffset.UTC) || time.local().getYear() >= FIRST_YEAR_OF_WHOLE_MINUTE_OFFSETS)
                .isPresent();
        return exact ? roundOutwards(time.utcMicros(), time, upper) : null;
    }

    private static @Nullable Long localTime(ValueText.Time time, boolean upper) {
        return time.offset().orElse(ZoneOffset.UTC).equals(ZoneOffset.UTC)
                ? roundOutwards(time.localMicros(), time, upper)
                : null;
    }

    private static long roundOutwards(long micros, ValueText.Time time, boolean upper) {
        return upper && time.local().get(ChronoField.NANO_OF_SECOND) % 1000 != 0 ? Math.incrementExact(micros) : micros;
    }

    private static @Nullable Object decimal(DeltaDecimal type, BigDecimal recorded, boolean quoted) {
        BigDecimal value = recorded.setScale(type.scale(), RoundingMode.UNNECESSARY);
        if (!quoted && value.precision() > DIGITS_A_DOUBLE_KEEPS && mayBeRounded(recorded)) {
            return null;
        }
        return StoredValues.ofDecimal(type, value);
    }

    /** Whether delta-rs, which passes decimals through a double and whole ones on into a long, could have written it. */
    private static boolean mayBeRounded(BigDecimal recorded) {
        if (recorded.scale() > 1 && recorded.stripTrailingZeros().scale() < recorded.scale()) {
            // No double is printed with padding.
            return false;
        }
        double nearest = recorded.doubleValue();
        return Stream.of(BigDecimal.valueOf(nearest), new BigDecimal(nearest), BigDecimal.valueOf((long) nearest))
                .anyMatch(printed -> printed.compareTo(recorded) == 0);
    }
}
