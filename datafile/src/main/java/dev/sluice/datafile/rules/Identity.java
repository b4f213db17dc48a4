package dev.sluice.datafile.rules;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_SCHEMA;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.google.common.primitives.Longs;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.math.BigInteger;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;

/** An identity column. Its values are the start plus a whole number of steps. */
public record Identity(String column, long start, long step, OptionalLong highWaterMark, boolean allowsExplicit) {
    static final String HIGH_WATER_MARK = "delta.identity.highWaterMark";
    private static final String STEP = "delta.identity.step";
    private static final String ALLOWS_EXPLICIT = "delta.identity.allowExplicitInsert";

    /** The column as one that gives out these values. */
    public DeltaField declare(DeltaField field) {
        return field.withMetadata(DeltaField.IDENTITY_START, LongNode.valueOf(start))
                .withMetadata(STEP, LongNode.valueOf(step))
                .withMetadata(ALLOWS_EXPLICIT, BooleanNode.valueOf(allowsExplicit));
    }

    public static Identity of(DeltaField field) {
        OptionalLong start = number(field, DeltaField.IDENTITY_START);
        long step = number(field, STEP).orElse(0);
        if (start.isEmpty() || step == 0 || field.type() != DeltaPrimitive.LONG) {
            throw new TrinoException(
                    SLUICE_UNSUPPORTED_FEATURE,
                    "The identity column %s must be a long with a start and a step other than 0"
                            .formatted(field.name()));
        }
        JsonNode explicit = field.metadata().get(ALLOWS_EXPLICIT);
        return new Identity(
                field.name(),
                start.getAsLong(),
                step,
                number(field, HIGH_WATER_MARK),
                explicit != null && explicit.asBoolean());
    }

    private static OptionalLong number(DeltaField field, String key) {
        JsonNode stored = field.metadata().get(key);
        if (stored == null) {
            return OptionalLong.empty();
        }
        Long value = Longs.tryParse(stored.asText());
        if (value == null) {
            throw new TrinoException(
                    SLUICE_INVALID_SCHEMA, "%s of column %s is not a long: %s".formatted(key, field.name(), stored));
        }
        return OptionalLong.of(value);
    }

    /** The values past the mark, in order. */
    LongSupplier sequence() {
        return new LongSupplier() {
            private OptionalLong last =
                    highWaterMark.isPresent() ? reachedBy(highWaterMark.getAsLong()) : OptionalLong.empty();

            @Override
            public long getAsLong() {
                try {
                    last = OptionalLong.of(last.isPresent() ? Math.addExact(last.getAsLong(), step) : start);
                } catch (ArithmeticException e) {
                    throw new TrinoException(
                            StandardErrorCode.NUMERIC_VALUE_OUT_OF_RANGE,
                            "The identity column %s has run out of values".formatted(column),
                            e);
                }
                return last.getAsLong();
            }
        };
    }

    /** The new mark, if one of the values lies past the old one. */
    OptionalLong markAfter(LongStream values) {
        OptionalLong furthest = step > 0 ? values.max() : values.min();
        OptionalLong mark = furthest.isPresent() ? reachedBy(furthest.getAsLong()) : furthest;
        return mark.isPresent() && (highWaterMark.isEmpty() || isPast(mark.getAsLong(), highWaterMark.getAsLong()))
                ? mark
                : OptionalLong.empty();
    }

    /** The last value of the sequence that is not past this one. */
    private OptionalLong reachedBy(long value) {
        if (isPast(start, value)) {
            return OptionalLong.empty();
        }
        BigInteger beyond =
                BigInteger.valueOf(value).subtract(BigInteger.valueOf(start)).remainder(BigInteger.valueOf(step));
        return OptionalLong.of(value - beyond.longValueExact());
    }

    private boolean isPast(long value, long other) {
        return step > 0 ? value > other : value < other;
    }
}
