package dev.sluice.datafile.column;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_LIMIT_EXCEEDED;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MICROS;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;

import com.google.common.collect.Streams;
import dev.sluice.datafile.variant.JsonVariants;
import dev.sluice.datafile.variant.VariantJson;
import dev.sluice.log.schema.Intervals;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.RowBlock;
import io.trino.spi.type.AbstractIntType;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Timestamps;
import io.trino.spi.type.Type;
import io.trino.spi.type.VariantType;
import java.util.List;

/**
 * Converts between the two Trino types of one Delta type: the exact one, and the one that a catalog shows, which may
 * have milliseconds for microseconds, json for variant and intervals for their numbers, at any depth.
 */
public final class TypeViews {
    private TypeViews() {}

    /** @param column for errors */
    public static Conversion between(String column, Type from, Type to) {
        if (from.equals(to)) {
            return Conversion.NONE;
        }
        return switch (to) {
            case Type _ when Intervals.isDayTime(to) -> Conversion.ofLongs(Intervals::toMillis);
            case Type _ when Intervals.isDayTime(from) -> Conversion.ofLongs(millis -> intervalMicros(column, millis));
            // Months are held alike in both types.
            case AbstractIntType _ -> Conversion.NONE;
            case TimestampWithTimeZoneType instant ->
                Conversion.ofValues(to, instant.isShort() ? TypeViews::toMillis : TypeViews::toMicros);
            case ArrayType array ->
                Conversion.ofElements(between(column, ((ArrayType) from).getElementType(), array.getElementType()));
            case MapType map ->
                Conversion.ofEntries(
                        map,
                        between(column, ((MapType) from).getKeyType(), map.getKeyType()),
                        between(column, ((MapType) from).getValueType(), map.getValueType()));
            case RowType row ->
                rows(Streams.zip(
                                ((RowType) from).getFields().stream(),
                                row.getFields().stream(),
                                (source, target) -> between(column, source.getType(), target.getType()))
                        .toList());
            case VariantType _ ->
                Conversion.ofValues(
                        to,
                        (block, position, output) ->
                                to.writeObject(output, JsonVariants.parse(column, from.getSlice(block, position))));
            default ->
                Conversion.ofValues(
                        to,
                        (block, position, output) -> to.writeSlice(
                                output, VariantJson.toJson(VariantType.VARIANT.getObject(block, position))));
        };
    }

    private static long intervalMicros(String column, long millis) {
        try {
            return Math.multiplyExact(millis, Timestamps.MICROSECONDS_PER_MILLISECOND);
        } catch (ArithmeticException e) {
            throw new TrinoException(
                    SLUICE_LIMIT_EXCEEDED,
                    "Cannot write an interval of %s days to %s: Delta Lake's intervals end at about 292,000 years"
                            .formatted(millis / Timestamps.MILLISECONDS_PER_DAY, column),
                    e);
        }
    }

    private static void toMillis(Block block, int position, BlockBuilder output) {
        long millis = ((LongTimestampWithTimeZone) TIMESTAMP_TZ_MICROS.getObject(block, position)).getEpochMillis();
        TIMESTAMP_TZ_MILLIS.writeLong(output, DateTimeEncoding.packDateTimeWithZone(millis, UTC_KEY));
    }

    private static void toMicros(Block block, int position, BlockBuilder output) {
        long millis = DateTimeEncoding.unpackMillisUtc(TIMESTAMP_TZ_MILLIS.getLong(block, position));
        TIMESTAMP_TZ_MICROS.writeObject(
                output, LongTimestampWithTimeZone.fromEpochMillisAndFraction(millis, 0, UTC_KEY));
    }

    private static Conversion rows(List<Conversion> fields) {
        return block -> RowBlock.fromNotNullSuppressedFieldBlocks(
                block.getPositionCount(),
                Conversion.validity(block),
                Streams.zip(fields.stream(), RowBlock.getRowFieldsFromBlock(block).stream(), Conversion::apply)
                        .toArray(Block[]::new));
    }
}
