package dev.sluice.datafile.index;

import static com.google.common.base.Preconditions.checkArgument;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_MICROSECOND;

import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.spi.block.Block;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.RealType;
import io.trino.spi.type.SmallintType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.TinyintType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import io.trino.spi.type.VarbinaryType;
import io.trino.spi.type.VarcharType;
import java.util.Optional;

/** Values as bytes that sort as the values do. Types share a form where widening one to the other keeps the bytes. */
final class Keys {
    private Keys() {}

    /** Empty for a type that cannot be indexed. */
    static Optional<String> form(DeltaType type) {
        return Optional.ofNullable(
                switch (type) {
                    case DeltaPrimitive.BYTE, DeltaPrimitive.SHORT, DeltaPrimitive.INTEGER, DeltaPrimitive.LONG ->
                        "long";
                    case DeltaPrimitive.FLOAT, DeltaPrimitive.DOUBLE -> "double";
                    case DeltaPrimitive.STRING -> "string";
                    case DeltaPrimitive.BINARY -> "binary";
                    case DeltaPrimitive.DATE -> "date";
                    case DeltaPrimitive.TIMESTAMP -> "timestamp";
                    case DeltaPrimitive.TIMESTAMP_NTZ -> "timestamp_ntz";
                    case DeltaDecimal decimal -> "decimal-" + decimal.scale();
                    default -> null;
                });
    }

    /** @param type one that loses nothing of the stored value */
    static Slice of(Type type, Block block, int position) {
        return of(type, TypeUtils.readNativeValue(type, block, position));
    }

    static Slice of(Type type, Object value) {
        return switch (type) {
            case VarcharType _, VarbinaryType _ -> (Slice) value;
            case RealType _ -> ofDouble(Float.intBitsToFloat(((Long) value).intValue()));
            case DoubleType _ -> ofDouble((Double) value);
            case DecimalType _ -> ofDecimal(value instanceof Int128 wide ? wide : Int128.valueOf((Long) value));
            default -> ofLong(first(type, value));
        };
    }

    /** Whether keys are whole numbers, so that those in a range can be listed. */
    static boolean isCountable(Type type) {
        return switch (type) {
            case TinyintType _, SmallintType _, IntegerType _, BigintType _, DateType _ -> true;
            case TimestampType time -> time.getPrecision() == 6;
            case TimestampWithTimeZoneType time -> time.getPrecision() == 3 || time.getPrecision() == 6;
            default -> false;
        };
    }

    /** The lowest stored number that reads as a value of a countable type. */
    static long first(Type type, Object value) {
        checkArgument(isCountable(type), "%s has no keys", type);
        if (value instanceof LongTimestampWithTimeZone instant) {
            return instant.getEpochMillis() * MICROSECONDS_PER_MILLISECOND
                    + instant.getPicosOfMilli() / PICOSECONDS_PER_MICROSECOND;
        }
        return type instanceof TimestampWithTimeZoneType
                ? DateTimeEncoding.unpackMillisUtc((Long) value) * MICROSECONDS_PER_MILLISECOND
                : (Long) value;
    }

    /** The highest: at precision 3, a thousand stored microseconds read as the same value. */
    static long last(Type type, Object value) {
        boolean millis = type instanceof TimestampWithTimeZoneType time && time.isShort();
        return first(type, value) + (millis ? MICROSECONDS_PER_MILLISECOND - 1 : 0);
    }

    static Slice ofLong(long value) {
        Slice key = Slices.allocate(Long.BYTES);
        key.setLong(0, Long.reverseBytes(value ^ Long.MIN_VALUE));
        return key;
    }

    private static Slice ofDouble(double value) {
        // The two zeros are equal, so they share a key.
        long bits = Double.doubleToLongBits(value == 0 ? 0.0 : value);
        return ofLong(bits < 0 ? bits ^ Long.MAX_VALUE : bits);
    }

    private static Slice ofDecimal(Int128 unscaled) {
        Slice key = Slices.allocate(Int128.SIZE);
        key.setLong(0, Long.reverseBytes(unscaled.getHigh() ^ Long.MIN_VALUE));
        key.setLong(Long.BYTES, Long.reverseBytes(unscaled.getLow()));
        return key;
    }
}
