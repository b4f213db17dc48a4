package dev.sluice.datafile.write;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_MICROSECOND;
import static io.trino.spi.type.Timestamps.roundDiv;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.Streams;
import dev.sluice.datafile.column.Conversion;
import dev.sluice.datafile.column.TypeViews;
import dev.sluice.datafile.variant.VariantDecimals;
import dev.sluice.log.parquet.ParquetSchemas;
import dev.sluice.log.schema.DeltaArray;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaMap;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.Intervals;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.ColumnarMap;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.MapBlockBuilder;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.VariantBlock;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.CharType;
import io.trino.spi.type.Chars;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.LongTimestamp;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeOperators;
import io.trino.spi.type.VariantType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Turns blocks of a query's types into blocks of {@link ParquetSchemas#storageType}. Most need no work. */
record StorageConversions(TypeOperators operators) {
    /** @param name the column or field, for errors */
    Conversion of(String name, DeltaType type, Type input) {
        if (!ParquetSchemas.isStored(type)) {
            return block -> requireAllNull(name, block);
        }
        return switch (type) {
            case DeltaPrimitive.TIMESTAMP -> instants((TimestampWithTimeZoneType) input);
            case DeltaPrimitive.TIMESTAMP_NTZ ->
                ((TimestampType) input).isShort()
                        ? Conversion.NONE
                        : longs((block, position) -> {
                            LongTimestamp time = (LongTimestamp) input.getObject(block, position);
                            return Math.addExact(
                                    time.getEpochMicros(),
                                    roundDiv(time.getPicosOfMicro(), PICOSECONDS_PER_MICROSECOND));
                        });
            case DeltaPrimitive.STRING ->
                input instanceof CharType fixed
                        ? Conversion.ofValues(
                                VARCHAR,
                                (block, position, output) -> VARCHAR.writeSlice(
                                        output, Chars.padSpaces(fixed.getSlice(block, position), fixed)))
                        : Conversion.NONE;
            case DeltaPrimitive.VARIANT ->
                input instanceof VariantType
                        ? block -> variants(VariantDecimals.widenNarrow(block))
                        : TypeViews.between(name, input, VariantType.VARIANT).then(StorageConversions::variants);
            case DeltaPrimitive _ when Intervals.isDayTime(input) -> TypeViews.between(name, input, BIGINT);
            case DeltaPrimitive _, DeltaDecimal _ -> Conversion.NONE;
            case DeltaArray array ->
                Conversion.ofElements(of(name + ".element", array.elementType(), ((ArrayType) input).getElementType()));
            case DeltaMap map -> maps(name, map, (MapType) input);
            case DeltaStruct struct -> rows(name, struct, (RowType) input);
        };
    }

    /** What is not stored reads as NULL, so any other value would be lost. */
    private static Block requireAllNull(String name, Block block) {
        if (Nulls.count(block) < block.getPositionCount()) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "Only NULL can be written to %s, because Parquet cannot hold a container of void. Drop the column, or copy the table with another type for it"
                            .formatted(name));
        }
        return block;
    }

    private static Conversion instants(TimestampWithTimeZoneType input) {
        if (input.isShort()) {
            return longs((block, position) ->
                    DateTimeEncoding.unpackMillisUtc(input.getLong(block, position)) * MICROSECONDS_PER_MILLISECOND);
        }
        return longs((block, position) -> {
            LongTimestampWithTimeZone time = (LongTimestampWithTimeZone) input.getObject(block, position);
            return Math.addExact(
                    Math.multiplyExact(time.getEpochMillis(), MICROSECONDS_PER_MILLISECOND),
                    roundDiv(time.getPicosOfMilli(), PICOSECONDS_PER_MICROSECOND));
        });
    }

    private static Conversion longs(LongReader reader) {
        return block -> {
            long[] values = new long[block.getPositionCount()];
            for (int position = 0; position < values.length; position++) {
                if (!block.isNull(position)) {
                    values[position] = reader.read(block, position);
                }
            }
            return new LongArrayBlock(values.length, Conversion.validity(block), values);
        };
    }

    private static Block variants(Block block) {
        VariantBlock.VariantNestedBlocks parts = VariantBlock.getNestedFields(block);
        return RowBlock.fromNotNullSuppressedFieldBlocks(
                block.getPositionCount(),
                Conversion.validity(block),
                new Block[] {parts.valueBlock(), parts.metadataBlock()});
    }

    private Conversion maps(String name, DeltaMap map, MapType input) {
        Conversion keys = of(name + ".key", map.keyType(), input.getKeyType());
        Conversion values = of(name + ".value", map.valueType(), input.getValueType());
        if (keys == Conversion.NONE && values == Conversion.NONE) {
            return Conversion.NONE;
        }
        MapType stored = (MapType) ParquetSchemas.storageType(map, operators);
        return block -> {
            ColumnarMap maps = ColumnarMap.toColumnarMap(block);
            Block keyBlock = keys.apply(maps.getKeysBlock());
            Block valueBlock = values.apply(maps.getValuesBlock());
            // Strict, because two keys can round to the same microsecond.
            MapBlockBuilder result =
                    stored.createBlockBuilder(null, block.getPositionCount()).strict();
            for (int position = 0; position < block.getPositionCount(); position++) {
                if (block.isNull(position)) {
                    result.appendNull();
                    continue;
                }
                int start = maps.getOffset(position);
                int end = start + maps.getEntryCount(position);
                result.buildEntry((keyBuilder, valueBuilder) -> {
                    for (int entry = start; entry < end; entry++) {
                        keyBuilder.append(
                                keyBlock.getUnderlyingValueBlock(), keyBlock.getUnderlyingValuePosition(entry));
                        valueBuilder.append(
                                valueBlock.getUnderlyingValueBlock(), valueBlock.getUnderlyingValuePosition(entry));
                    }
                });
            }
            return result.build();
        };
    }

    private Conversion rows(String name, DeltaStruct struct, RowType input) {
        List<Conversion> conversions = Streams.zip(
                        struct.fields().stream(),
                        input.getFields().stream(),
                        (field, inputField) -> of(name + "." + field.name(), field.type(), inputField.getType()))
                .toList();
        if (conversions.stream().allMatch(Conversion.NONE::equals)) {
            return Conversion.NONE;
        }
        int[] stored = IntStream.range(0, conversions.size())
                .filter(index ->
                        ParquetSchemas.isStored(struct.fields().get(index).type()))
                .toArray();
        return block -> {
            List<Block> fields = Streams.zip(
                            conversions.stream(), RowBlock.getRowFieldsFromBlock(block).stream(), Conversion::apply)
                    .toList();
            return RowBlock.fromNotNullSuppressedFieldBlocks(
                    block.getPositionCount(),
                    Conversion.validity(block),
                    Arrays.stream(stored).mapToObj(fields::get).toArray(Block[]::new));
        };
    }

    private interface LongReader {
        long read(Block block, int position);
    }
}
