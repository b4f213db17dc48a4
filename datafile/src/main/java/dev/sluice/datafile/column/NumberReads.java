package dev.sluice.datafile.column;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.DoubleType.DOUBLE;
import static io.trino.spi.type.VarbinaryType.VARBINARY;

import com.google.common.primitives.UnsignedLong;
import dev.sluice.datafile.footer.FileField;
import dev.sluice.datafile.footer.SchemaMismatchException;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.SmallintType;
import io.trino.spi.type.TinyintType;
import io.trino.spi.type.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Optional;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Reads numbers as the table's type. It may have been widened since they were written, or their writer may have stored
 * the wider type of an expression, and then each value must fit.
 */
final class NumberReads {
    /** Past this, a double's digits as the statistics print them are not those of its value. */
    private static final double FIRST_INEXACT_DOUBLE = 0x1p53;

    private NumberReads() {}

    static Optional<LeafRead> of(FileField field, Type target) {
        PrimitiveType stored = field.primitiveType();
        PrimitiveTypeName physical = stored.getPrimitiveTypeName();
        return switch (stored.getLogicalTypeAnnotation()) {
            case DecimalLogicalTypeAnnotation decimal -> ofDecimal(field, decimal, target);
            case Float16LogicalTypeAnnotation _ -> ofHalf(field, target);
            case IntLogicalTypeAnnotation integer ->
                ofInteger(field, integer.getBitWidth(), integer.isSigned(), target);
            case null ->
                switch (physical) {
                    case INT32 -> ofInteger(field, Integer.SIZE, true, target);
                    case INT64 -> ofInteger(field, Long.SIZE, true, target);
                    case FLOAT ->
                        isFloatingPoint(target) ? Optional.of(LeafRead.unchanged(target)) : ofDouble(field, target);
                    case DOUBLE -> ofDouble(field, target);
                    default -> Optional.empty();
                };
            default -> Optional.empty();
        };
    }

    private static Optional<LeafRead> ofHalf(FileField field, Type target) {
        Conversion widen = Conversion.ofValues(target, (block, position, output) -> {
            float value =
                    Float.float16ToFloat(VARBINARY.getSlice(block, position).getShort(0));
            writeNearest(field, value, target, output);
        });
        return when(isFloatingPoint(target), new LeafRead(VARBINARY, widen));
    }

    private static Optional<LeafRead> ofDouble(FileField field, Type target) {
        if (target instanceof DoubleType) {
            return Optional.of(LeafRead.unchanged(target));
        }
        Conversion narrow = Conversion.ofValues(target, (block, position, output) -> {
            double value = DOUBLE.getDouble(block, position);
            if (target instanceof RealType) {
                writeNearest(field, value, target, output);
            } else if (Math.abs(value) < FIRST_INEXACT_DOUBLE) {
                write(field, BigDecimal.valueOf(value), target, output);
            } else {
                throw Double.isFinite(value) ? inexact(field, value, target) : outOfRange(field, value, target);
            }
        });
        return when(target instanceof RealType || isExact(target), new LeafRead(DOUBLE, narrow));
    }

    private static Optional<LeafRead> ofInteger(FileField field, int bits, boolean signed, Type target) {
        Conversion toSigned = signed || bits != Integer.SIZE
                ? Conversion.NONE
                : Conversion.ofLongs(value -> Integer.toUnsignedLong((int) value));
        boolean unsignedLong = !signed && bits == Long.SIZE;
        if (target instanceof DecimalType decimal) {
            int digits = BigInteger.ONE
                    .shiftLeft(signed ? bits - 1 : bits)
                    .toString()
                    .length();
            Conversion scale = unsignedLong || decimal.getPrecision() - decimal.getScale() < digits
                    ? Conversion.ofValues(decimal, (block, position, output) -> {
                        long value = BIGINT.getLong(block, position);
                        write(
                                field,
                                signed ? BigDecimal.valueOf(value) : new BigDecimal(Long.toUnsignedString(value)),
                                decimal,
                                output);
                    })
                    : rescale(field, DecimalType.createDecimalType(Decimals.MAX_SHORT_PRECISION, 0), decimal);
            return Optional.of(new LeafRead(BIGINT, toSigned.then(scale)));
        }
        if (isFloatingPoint(target)) {
            Conversion nearest = target instanceof DoubleType && !unsignedLong
                    ? Conversion.ofLongs(value -> Double.doubleToLongBits((double) value))
                    : Conversion.ofValues(target, (block, position, output) -> {
                        long value = BIGINT.getLong(block, position);
                        writeNearest(
                                field,
                                signed
                                        ? (double) value
                                        : UnsignedLong.fromLongBits(value).doubleValue(),
                                target,
                                output);
                    });
            return Optional.of(new LeafRead(BIGINT, toSigned.then(nearest)));
        }
        int targetBits = bitsOf(target);
        if (targetBits == 0) {
            return Optional.empty();
        }
        if (signed ? bits <= targetBits : bits < targetBits) {
            return Optional.of(new LeafRead(target, toSigned));
        }
        long maximum = Long.MAX_VALUE >> (Long.SIZE - targetBits);
        long minimum = signed ? -maximum - 1 : 0;
        return Optional.of(new LeafRead(BIGINT, toSigned.then(Conversion.ofValues(target, (block, position, output) -> {
            long value = BIGINT.getLong(block, position);
            if (value < minimum || value > maximum) {
                throw outOfRange(field, signed ? value : Long.toUnsignedString(value), target);
            }
            target.writeLong(output, value);
        }))));
    }

    private static boolean isFloatingPoint(Type type) {
        return type instanceof RealType || type instanceof DoubleType;
    }

    private static boolean isExact(Type type) {
        return type instanceof DecimalType || bitsOf(type) > 0;
    }

    /** Zero for a type that is no integer. */
    private static int bitsOf(Type type) {
        return switch (type) {
            case TinyintType _ -> Byte.SIZE;
            case SmallintType _ -> Short.SIZE;
            case IntegerType _ -> Integer.SIZE;
            case BigintType _ -> Long.SIZE;
            default -> 0;
        };
    }

    private static Optional<LeafRead> ofDecimal(FileField field, DecimalLogicalTypeAnnotation stored, Type target) {
        Type source = stored.getPrecision() > Decimals.MAX_PRECISION
                ? VARBINARY
                : DecimalType.createDecimalType(stored.getPrecision(), stored.getScale());
        if (source instanceof DecimalType narrow
                && target instanceof DecimalType wide
                && wide.getScale() >= narrow.getScale()
                && wide.getPrecision() - wide.getScale() >= narrow.getPrecision() - narrow.getScale()) {
            return Optional.of(new LeafRead(source, rescale(field, narrow, wide)));
        }
        if (isFloatingPoint(target)) {
            // Two roundings, as in the bounds that delta-rs records for such a file.
            double unit = Math.pow(10, stored.getScale());
            return Optional.of(new LeafRead(
                    source,
                    Conversion.ofValues(
                            target,
                            (block, position, output) -> writeNearest(
                                    field, unscaled(source, block, position).doubleValue() / unit, target, output))));
        }
        Conversion exact = oneByOne(field, source, stored.getScale(), target);
        if (target instanceof BigintType && stored.getScale() == 0) {
            // delta-rs rounds the bounds of such a decimal to a double, and they would pass for the exact ones of a
            // long.
            exact = exact.then(Conversion.ofLongs(value -> {
                if (Math.abs((double) value) >= FIRST_INEXACT_DOUBLE) {
                    throw inexact(field, value, target);
                }
                return value;
            }));
        }
        return when(isExact(target), new LeafRead(source, exact));
    }

    private static Conversion rescale(FileField field, DecimalType source, DecimalType target) {
        int shift = target.getScale() - source.getScale();
        if (shift == 0 && source.isShort() == target.isShort()) {
            return Conversion.NONE;
        }
        if (target.isShort()) {
            long factor = Decimals.longTenToNth(shift);
            return Conversion.ofLongs(value -> Math.multiplyExact(value, factor));
        }
        return oneByOne(field, source, source.getScale(), target);
    }

    private static Conversion oneByOne(FileField field, Type source, int scale, Type target) {
        return Conversion.ofValues(
                target,
                (block, position, output) ->
                        write(field, new BigDecimal(unscaled(source, block, position), scale), target, output));
    }

    /** Trino's own conversion rounds to the type's precision, which a 64-bit integer can exceed. */
    private static BigInteger unscaled(Type type, Block block, int position) {
        if (!(type instanceof DecimalType decimal)) {
            return new BigInteger(type.getSlice(block, position).getBytes());
        }
        return decimal.isShort()
                ? BigInteger.valueOf(type.getLong(block, position))
                : ((Int128) type.getObject(block, position)).toBigInteger();
    }

    private static void writeNearest(FileField field, double value, Type target, BlockBuilder output) {
        if (!(target instanceof RealType real)) {
            target.writeDouble(output, value);
        } else if (Float.isFinite((float) value) == Double.isFinite(value)) {
            real.writeFloat(output, (float) value);
        } else {
            throw outOfRange(field, value, target);
        }
    }

    /** Writes a decimal or an integer, and never rounds. */
    private static void write(FileField field, BigDecimal value, Type target, BlockBuilder output) {
        int scale = target instanceof DecimalType decimal ? decimal.getScale() : 0;
        if (value.scale() > scale && value.stripTrailingZeros().scale() > scale) {
            throw new SchemaMismatchException("%s holds %s, which has more digits after the point than %s"
                    .formatted(field, value.toPlainString(), target));
        }
        BigDecimal scaled = value.setScale(scale, RoundingMode.UNNECESSARY);
        BigInteger unscaled = scaled.unscaledValue();
        if (target instanceof DecimalType decimal
                ? scaled.precision() > decimal.getPrecision()
                : unscaled.bitLength() >= bitsOf(target)) {
            throw outOfRange(field, value.toPlainString(), target);
        }
        if (target instanceof DecimalType decimal && !decimal.isShort()) {
            target.writeObject(output, Int128.valueOf(unscaled));
        } else {
            target.writeLong(output, unscaled.longValue());
        }
    }

    private static SchemaMismatchException outOfRange(FileField field, Object value, Type target) {
        return new SchemaMismatchException("%s holds %s, which is out of range for %s".formatted(field, value, target));
    }

    private static SchemaMismatchException inexact(FileField field, Object value, Type target) {
        return new SchemaMismatchException(
                "%s holds %s in another type than %s, and from 2^53 on its writer may have rounded it or its statistics"
                        .formatted(field, value, target));
    }

    private static Optional<LeafRead> when(boolean possible, LeafRead read) {
        return possible ? Optional.of(read) : Optional.empty();
    }
}
