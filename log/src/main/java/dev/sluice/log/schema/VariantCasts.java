package dev.sluice.log.schema;

import com.google.common.base.Utf8;
import io.airlift.slice.Slice;
import io.trino.spi.variant.Header.BasicType;
import io.trino.spi.variant.Variant;
import jakarta.annotation.Nullable;

/**
 * The casts of a variant that cannot fail, keep the order of values, and give the same whether Trino starts from the
 * variant, from its JSON or from its text.
 */
public final class VariantCasts {
    private VariantCasts() {}

    /** A stored value; null for any other cast, which is left to Trino. */
    public static @Nullable Object cast(Variant value, DeltaType type) {
        if (value.basicType() == BasicType.SHORT_STRING) {
            return string(value, type);
        }
        return switch (value.primitiveType()) {
            case STRING -> string(value, type);
            case BOOLEAN_TRUE, BOOLEAN_FALSE -> type == DeltaPrimitive.BOOLEAN ? value.getBoolean() : null;
            case INT8 -> integer(value.getByte(), type);
            case INT16 -> integer(value.getShort(), type);
            case INT32 -> integer(value.getInt(), type);
            case INT64 -> integer(value.getLong(), type);
            case DECIMAL4, DECIMAL8, DECIMAL16 ->
                type == DeltaPrimitive.DOUBLE ? value.getDecimal().doubleValue() : null;
            case DOUBLE -> type == DeltaPrimitive.DOUBLE ? value.getDouble() : null;
            case null, default -> null;
        };
    }

    /** Whether it is a type of integers, and holds the value. */
    public static boolean fits(long value, DeltaType type) {
        return type == DeltaPrimitive.LONG
                || (type == DeltaPrimitive.INTEGER && value == (int) value)
                || (type == DeltaPrimitive.SHORT && value == (short) value)
                || (type == DeltaPrimitive.BYTE && value == (byte) value);
    }

    /** Other bytes change when they are printed as JSON. */
    public static boolean isUtf8(Slice text) {
        return Utf8.isWellFormed(text.byteArray(), text.byteArrayOffset(), text.length());
    }

    private static @Nullable Object integer(long value, DeltaType type) {
        if (type == DeltaPrimitive.DOUBLE) {
            return (double) value;
        }
        return fits(value, type) ? value : null;
    }

    private static @Nullable Slice string(Variant value, DeltaType type) {
        return type == DeltaPrimitive.STRING && isUtf8(value.getString()) ? value.getString() : null;
    }
}
