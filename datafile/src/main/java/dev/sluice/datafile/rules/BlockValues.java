package dev.sluice.datafile.rules;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static io.airlift.slice.Slices.utf8Slice;

import dev.sluice.log.expression.TimeValues;
import dev.sluice.log.schema.StoredValues;
import io.trino.spi.TrinoException;
import io.trino.spi.block.ArrayBlockBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.MapBlockBuilder;
import io.trino.spi.block.RowBlockBuilder;
import io.trino.spi.block.SqlMap;
import io.trino.spi.block.SqlRow;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.CharType;
import io.trino.spi.type.Chars;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.LongTimestamp;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Timestamps;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import io.trino.spi.type.VarcharType;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Between Trino's blocks and the values of a {@link Row}. */
final class BlockValues {
    private BlockValues() {}

    static Object read(Type type, Block block, int position) {
        if (block.isNull(position)) {
            return null;
        }
        return switch (type) {
            case RealType real -> (double) real.getFloat(block, position);
            case DecimalType decimal -> Decimals.readBigDecimal(decimal, block, position);
            case VarcharType _ -> type.getSlice(block, position).toStringUtf8();
            case CharType fixed ->
                Chars.padSpaces(type.getSlice(block, position), fixed).toStringUtf8();
            case DateType _ -> LocalDate.ofEpochDay(type.getLong(block, position));
            case TimestampType _, TimestampWithTimeZoneType _ ->
                TimeValues.ofMicros(micros(type, TypeUtils.readNativeValue(type, block, position)));
            case ArrayType array -> {
                Block elements = array.getObject(block, position);
                yield IntStream.range(0, elements.getPositionCount())
                        .mapToObj(index -> read(array.getElementType(), elements, index))
                        .toList();
            }
            case MapType map -> {
                SqlMap entries = map.getObject(block, position);
                Map<Object, Object> values = new LinkedHashMap<>();
                for (int index = entries.getRawOffset(); index < entries.getRawOffset() + entries.getSize(); index++) {
                    values.put(
                            read(map.getKeyType(), entries.getRawKeyBlock(), index),
                            read(map.getValueType(), entries.getRawValueBlock(), index));
                }
                yield values;
            }
            case RowType row -> {
                SqlRow fields = row.getObject(block, position);
                yield IntStream.range(0, fields.getFieldCount())
                        .mapToObj(index -> read(
                                row.getFields().get(index).getType(),
                                fields.getRawFieldBlock(index),
                                fields.getRawIndex()))
                        .toList();
            }
            default -> TypeUtils.readNativeValue(type, block, position);
        };
    }

    private static long micros(Type type, Object value) {
        return switch (value) {
            case LongTimestamp time ->
                time.getEpochMicros()
                        + Timestamps.roundDiv(time.getPicosOfMicro(), Timestamps.PICOSECONDS_PER_MICROSECOND);
            case LongTimestampWithTimeZone time ->
                time.getEpochMillis() * 1000
                        + Timestamps.roundDiv(time.getPicosOfMilli(), Timestamps.PICOSECONDS_PER_MICROSECOND);
            default ->
                type instanceof TimestampType ? (Long) value : DateTimeEncoding.unpackMillisUtc((Long) value) * 1000;
        };
    }

    static void write(Type type, BlockBuilder builder, Object value) {
        if (value == null) {
            builder.appendNull();
            return;
        }
        switch (type) {
            case RealType real -> real.writeFloat(builder, ((Double) value).floatValue());
            case DecimalType decimal
            when decimal.isShort() ->
                decimal.writeLong(builder, Decimals.encodeShortScaledValue((BigDecimal) value, decimal.getScale()));
            case DecimalType decimal -> Decimals.writeBigDecimal(decimal, builder, (BigDecimal) value);
            case VarcharType _ -> type.writeSlice(builder, utf8Slice((String) value));
            case DateType _ -> type.writeLong(builder, ((LocalDate) value).toEpochDay());
            case TimestampType _ -> type.writeLong(builder, TimeValues.toMicros((LocalDateTime) value));
            case TimestampWithTimeZoneType instant ->
                writeInstant(instant, builder, TimeValues.toMicros((LocalDateTime) value));
            case ArrayType array ->
                ((ArrayBlockBuilder) builder)
                        .buildEntry(elements ->
                                ((List<?>) value).forEach(element -> write(array.getElementType(), elements, element)));
            case MapType map ->
                ((MapBlockBuilder) builder)
                        .buildEntry((keys, values) -> ((Map<?, ?>) value).forEach((key, entry) -> {
                            write(map.getKeyType(), keys, key);
                            write(map.getValueType(), values, entry);
                        }));
            case RowType row ->
                ((RowBlockBuilder) builder).buildEntry(fields -> {
                    for (int index = 0; index < fields.size(); index++) {
                        write(row.getFields().get(index).getType(), fields.get(index), ((List<?>) value).get(index));
                    }
                });
            default -> TypeUtils.writeNativeValue(type, builder, value);
        }
    }

    private static void writeInstant(TimestampWithTimeZoneType type, BlockBuilder builder, long micros) {
        if (type.isShort() && micros % 1000 != 0) {
            throw new TrinoException(
                    SLUICE_UNSUPPORTED_FEATURE,
                    "A computed timestamp has microseconds, which needs delta.timestamp-precision=6");
        }
        TypeUtils.writeNativeValue(type, builder, StoredValues.toTrino(type, micros));
    }
}
