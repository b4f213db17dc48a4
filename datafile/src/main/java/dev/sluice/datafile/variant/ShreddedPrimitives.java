package dev.sluice.datafile.variant;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarbinaryType.VARBINARY;
import static java.lang.Math.toIntExact;

import com.google.common.primitives.Shorts;
import com.google.common.primitives.SignedBytes;
import dev.sluice.datafile.footer.FileField;
import dev.sluice.datafile.footer.Int96;
import io.airlift.slice.Slice;
import io.trino.parquet.Field;
import io.trino.spi.block.Block;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.RealType;
import io.trino.spi.variant.Variant;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;

/** The variant type that each Parquet type of a typed_value stands for. */
final class ShreddedPrimitives {
    private ShreddedPrimitives() {}

    static Shredding of(FileField field) {
        return switch (field.primitiveType().getLogicalTypeAnnotation()) {
            case null -> ofPlain(field);
            case IntLogicalTypeAnnotation integer
            when integer.isSigned() ->
                switch (integer.getBitWidth()) {
                    case Byte.SIZE -> ofLongs(field, value -> Variant.ofByte(SignedBytes.checkedCast(value)));
                    case Short.SIZE -> ofLongs(field, value -> Variant.ofShort(Shorts.checkedCast(value)));
                    default -> ofPlain(field);
                };
            case DecimalLogicalTypeAnnotation decimal -> {
                DecimalType type = DecimalType.createDecimalType(decimal.getPrecision(), decimal.getScale());
                yield leaf(
                        field.asLeaf(type),
                        (block, position) -> Variant.ofDecimal(Decimals.readBigDecimal(type, block, position)));
            }
            case DateLogicalTypeAnnotation _ -> ofLongs(field, day -> Variant.ofDate(toIntExact(day)));
            case TimeLogicalTypeAnnotation time
            when time.getUnit() == TimeUnit.MICROS -> ofLongs(field, Variant::ofTimeMicrosNtz);
            case TimestampLogicalTypeAnnotation timestamp -> ofTimestamp(field, timestamp);
            case StringLogicalTypeAnnotation _ -> ofBytes(field, Variant::ofString);
            case UUIDLogicalTypeAnnotation _ -> ofBytes(field, Variant::ofUuid);
            default -> throw field.mismatch("a shredded variant value");
        };
    }

    private static Shredding ofPlain(FileField field) {
        Field plain = field.asPlainLeaf();
        return switch (field.primitiveType().getPrimitiveTypeName()) {
            case BOOLEAN ->
                leaf(plain, (block, position) -> Variant.ofBoolean(BooleanType.BOOLEAN.getBoolean(block, position)));
            case INT32 -> ofLongs(field, value -> Variant.ofInt(toIntExact(value)));
            case INT64 -> ofLongs(field, Variant::ofLong);
            case FLOAT -> leaf(plain, (block, position) -> Variant.ofFloat(RealType.REAL.getFloat(block, position)));
            case DOUBLE ->
                leaf(plain, (block, position) -> Variant.ofDouble(DoubleType.DOUBLE.getDouble(block, position)));
            case BINARY -> ofBytes(field, Variant::ofBinary);
            // Not in the specification, but Spark writes it when that is its timestamp format.
            case INT96 ->
                leaf(
                        plain,
                        (block, position) -> Variant.ofTimestampMicrosUtc(Int96.micros(field.name(), block, position)));
            case FIXED_LEN_BYTE_ARRAY -> throw field.mismatch("a shredded variant value");
        };
    }

    private static Shredding ofTimestamp(FileField field, TimestampLogicalTypeAnnotation timestamp) {
        boolean instant = timestamp.isAdjustedToUTC();
        return switch (timestamp.getUnit()) {
            case MICROS -> ofLongs(field, instant ? Variant::ofTimestampMicrosUtc : Variant::ofTimestampMicrosNtz);
            case NANOS -> ofLongs(field, instant ? Variant::ofTimestampNanosUtc : Variant::ofTimestampNanosNtz);
            case MILLIS -> throw field.mismatch("a shredded variant value");
        };
    }

    private static Shredding ofLongs(FileField field, LongFunction<Variant> toVariant) {
        return leaf(field.asPlainLeaf(), (block, position) -> toVariant.apply(BIGINT.getLong(block, position)));
    }

    private static Shredding ofBytes(FileField field, Function<Slice, Variant> toVariant) {
        return leaf(field.asPlainLeaf(), (block, position) -> toVariant.apply(VARBINARY.getSlice(block, position)));
    }

    private static Shredding leaf(Field field, Decoder decoder) {
        return new Shredding(
                field, block -> (position, _) -> block.isNull(position) ? null : decoder.decode(block, position));
    }

    private interface Decoder {
        Variant decode(Block block, int position);
    }
}
