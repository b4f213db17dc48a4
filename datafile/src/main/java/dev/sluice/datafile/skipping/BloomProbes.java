package dev.sluice.datafile.skipping;

import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_DAY;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_MICROSECOND;
import static java.lang.Math.floorDiv;

import io.airlift.slice.Slice;
import io.trino.spi.predicate.ValueSet;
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
import io.trino.spi.type.VarbinaryType;
import io.trino.spi.type.VarcharType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;

/**
 * A domain's values as the file would have stored them, since a Bloom filter hashes the stored bytes. A value that the
 * stored type cannot hold is in no row, so it does no harm that it is cut to fit.
 */
record BloomProbes(List<Object> physicalValues) {
    /** Empty if the stored values that match cannot be listed. */
    static Optional<BloomProbes> of(LeafFilter filter, int rangeExpansionLimit) {
        ValueSet set = filter.domain().getValues();
        Optional<Collection<Object>> values =
                set.isDiscreteSet() ? Optional.of(set.getDiscreteSet()) : set.tryExpandRanges(rangeExpansionLimit);
        if (values.isEmpty()) {
            return Optional.empty();
        }
        List<Object> probes = new ArrayList<>();
        for (Object value : values.get()) {
            List<Object> stored = toPhysical(filter, value);
            if (stored.isEmpty()) {
                return Optional.empty();
            }
            probes.addAll(stored);
        }
        return Optional.of(new BloomProbes(probes));
    }

    boolean mayBeIn(BloomFilter filter) {
        return physicalValues.stream().anyMatch(value -> filter.findHash(filter.hash(value)));
    }

    private static List<Object> toPhysical(LeafFilter filter, Object value) {
        PrimitiveType stored = filter.column().getPrimitiveType();
        if (stored.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation
                && !(filter.domain().getType() instanceof DecimalType)) {
            return List.of();
        }
        return switch (filter.domain().getType()) {
            case VarcharType _, VarbinaryType _ -> List.of(Binary.fromConstantByteArray(((Slice) value).getBytes()));
            // Many doubles read as one float.
            case RealType _
            when stored.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.FLOAT ->
                ofFloatingPoint(stored, Float.intBitsToFloat(((Long) value).intValue()));
            case DoubleType _ -> ofFloatingPoint(stored, (Double) value);
            case TinyintType _, SmallintType _, IntegerType _, BigintType _ -> ofInteger(stored, (Long) value);
            case DecimalType decimal ->
                ofDecimal(
                        stored,
                        new BigDecimal(
                                value instanceof Int128 wide ? wide.toBigInteger() : BigInteger.valueOf((Long) value),
                                decimal.getScale()));
            case DateType _
            when stored.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT32 -> ofTime(filter, (Long) value);
            case TimestampType _ -> ofMicros(filter, (Long) value);
            case TimestampWithTimeZoneType _
            when value instanceof LongTimestampWithTimeZone instant ->
                ofMicros(
                        filter,
                        instant.getEpochMillis() * MICROSECONDS_PER_MILLISECOND
                                + instant.getPicosOfMilli() / PICOSECONDS_PER_MICROSECOND);
            // At precision 3, a thousand stored microseconds read as the same value.
            case TimestampWithTimeZoneType _
            when hasUnit(stored, TimeUnit.MILLIS) -> ofTime(filter, DateTimeEncoding.unpackMillisUtc((Long) value));
            default -> List.of();
        };
    }

    private static List<Object> ofFloatingPoint(PrimitiveType stored, double value) {
        // The two zeros are equal, but hash differently.
        return switch (stored.getPrimitiveTypeName()) {
            case FLOAT -> value == 0 ? List.of(0.0f, -0.0f) : List.of((float) value);
            case DOUBLE -> value == 0 ? List.of(0.0, -0.0) : List.of(value);
            // From there on, several integers read as one double.
            default -> Math.abs(value) < 0x1p53 ? ofInteger(stored, (long) value) : List.of();
        };
    }

    private static List<Object> ofDecimal(PrimitiveType stored, BigDecimal value) {
        int scale = stored.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal
                ? decimal.getScale()
                : 0;
        BigInteger unscaled = value.movePointRight(scale).toBigInteger();
        if (stored.getPrimitiveTypeName() != PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY) {
            return ofInteger(stored, unscaled.longValue());
        }
        byte[] bytes = new byte[stored.getTypeLength()];
        for (int index = 0; index < bytes.length; index++) {
            bytes[index] =
                    unscaled.shiftRight((bytes.length - 1 - index) * Byte.SIZE).byteValue();
        }
        return List.of(Binary.fromConstantByteArray(bytes));
    }

    private static List<Object> ofMicros(LeafFilter filter, long micros) {
        PrimitiveType stored = filter.column().getPrimitiveType();
        if (stored.getLogicalTypeAnnotation() instanceof DateLogicalTypeAnnotation) {
            return ofTime(filter, floorDiv(micros, MICROSECONDS_PER_DAY));
        }
        if (hasUnit(stored, TimeUnit.MILLIS)) {
            return ofTime(filter, floorDiv(micros, MICROSECONDS_PER_MILLISECOND));
        }
        return hasUnit(stored, TimeUnit.MICROS) ? ofTime(filter, micros) : List.of();
    }

    /** A change of calendar moves old values, some of them past its limit, so only those since 1970 are probed. */
    private static List<Object> ofTime(LeafFilter filter, long value) {
        return filter.read().changesCalendar() && value < 0
                ? List.of()
                : ofInteger(filter.column().getPrimitiveType(), value);
    }

    private static List<Object> ofInteger(PrimitiveType stored, long value) {
        return switch (stored.getPrimitiveTypeName()) {
            case INT32 -> List.of((int) value);
            case INT64 -> List.of(value);
            default -> List.of();
        };
    }

    private static boolean hasUnit(PrimitiveType stored, TimeUnit unit) {
        return stored.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation timestamp
                && timestamp.getUnit() == unit;
    }
}
