package dev.sluice.datafile.shred;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarbinaryType.VARBINARY;
import static io.trino.spi.type.VarcharType.VARCHAR;

import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.Int128ArrayBlockBuilder;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.RealType;
import io.trino.spi.variant.Header;
import io.trino.spi.variant.Variant;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** The variant values that a typed column gives back as they were, but for the width of a number. */
final class Scalars {
    private Scalars() {}

    /** Null for what no column holds. Spark reads no file that has a column of times, nanoseconds or UUIDs. */
    static @Nullable DeltaType typeOf(Variant value) {
        if (value.basicType() != Header.BasicType.PRIMITIVE) {
            return value.basicType() == Header.BasicType.SHORT_STRING ? DeltaPrimitive.STRING : null;
        }
        return switch (value.primitiveType()) {
            case BOOLEAN_TRUE, BOOLEAN_FALSE -> DeltaPrimitive.BOOLEAN;
            case INT8, INT16, INT32, INT64 -> DeltaPrimitive.LONG;
            case FLOAT -> DeltaPrimitive.FLOAT;
            case DOUBLE -> DeltaPrimitive.DOUBLE;
            case DECIMAL4, DECIMAL8, DECIMAL16 -> {
                BigDecimal number = value.getDecimal();
                int digits = Math.max(number.precision(), number.scale());
                yield digits <= Decimals.MAX_PRECISION ? new DeltaDecimal(digits, number.scale()) : null;
            }
            case DATE -> DeltaPrimitive.DATE;
            case TIMESTAMP_UTC_MICROS -> DeltaPrimitive.TIMESTAMP;
            case TIMESTAMP_NTZ_MICROS -> DeltaPrimitive.TIMESTAMP_NTZ;
            case STRING -> DeltaPrimitive.STRING;
            case BINARY -> DeltaPrimitive.BINARY;
            case NULL, TIME_NTZ_MICROS, TIMESTAMP_UTC_NANOS, TIMESTAMP_NTZ_NANOS, UUID -> null;
        };
    }

    /** A decimal's scale shows in its text, so it is never changed. */
    static boolean fits(Variant value, DeltaType column) {
        DeltaType type = typeOf(value);
        return (type instanceof DeltaDecimal decimal && column instanceof DeltaDecimal room)
                ? decimal.scale() == room.scale() && decimal.precision() <= room.precision()
                : column.equals(type);
    }

    /** Appends a value that {@link #fits}. */
    static void append(Variant value, DeltaType column, BlockBuilder output) {
        switch (column) {
            case DeltaPrimitive.BOOLEAN -> BooleanType.BOOLEAN.writeBoolean(output, value.getBoolean());
            case DeltaPrimitive.LONG -> BIGINT.writeLong(output, integer(value));
            case DeltaPrimitive.FLOAT -> RealType.REAL.writeFloat(output, value.getFloat());
            case DeltaPrimitive.DOUBLE -> DoubleType.DOUBLE.writeDouble(output, value.getDouble());
            case DeltaPrimitive.DATE -> DateType.DATE.writeLong(output, value.getDate());
            case DeltaPrimitive.TIMESTAMP, DeltaPrimitive.TIMESTAMP_NTZ ->
                BIGINT.writeLong(output, value.getTimestampMicros());
            case DeltaPrimitive.STRING -> VARCHAR.writeSlice(output, value.getString());
            case DeltaPrimitive.BINARY -> VARBINARY.writeSlice(output, value.getBinary());
            case DeltaDecimal decimal -> {
                Int128 unscaled = Int128.valueOf(value.getDecimal().unscaledValue());
                if (decimal.isShort()) {
                    BIGINT.writeLong(output, unscaled.toLongExact());
                } else {
                    ((Int128ArrayBlockBuilder) output).writeInt128(unscaled.getHigh(), unscaled.getLow());
                }
            }
            default -> throw new IllegalArgumentException("No variant is shredded as " + column);
        }
    }

    private static long integer(Variant value) {
        return switch (value.primitiveType()) {
            case INT8 -> value.getByte();
            case INT16 -> value.getShort();
            case INT32 -> value.getInt();
            default -> value.getLong();
        };
    }
}
