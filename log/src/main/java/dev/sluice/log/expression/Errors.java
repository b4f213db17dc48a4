package dev.sluice.log.expression;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;

import dev.sluice.log.schema.DeltaType;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;

final class Errors {
    private Errors() {}

    static TrinoException unsupported(String reason) {
        return new TrinoException(SLUICE_UNSUPPORTED_FEATURE, reason);
    }

    static TrinoException overflow(Object value, DeltaType type) {
        return new TrinoException(
                StandardErrorCode.NUMERIC_VALUE_OUT_OF_RANGE,
                "%s is out of range for %s".formatted(value, type.shortName()));
    }

    static TrinoException invalidCast(String text, DeltaType type) {
        return new TrinoException(
                StandardErrorCode.INVALID_CAST_ARGUMENT, "'%s' is not a valid %s".formatted(text, type.shortName()));
    }

    static TrinoException invalidArgument(String reason) {
        return new TrinoException(StandardErrorCode.INVALID_FUNCTION_ARGUMENT, reason);
    }
}
