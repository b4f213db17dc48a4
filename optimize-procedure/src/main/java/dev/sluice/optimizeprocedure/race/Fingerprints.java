package dev.sluice.optimizeprocedure.race;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.airlift.slice.Slice;
import io.trino.spi.block.ArrayBlock;
import io.trino.spi.block.Block;
import io.trino.spi.block.ByteArrayBlock;
import io.trino.spi.block.Fixed12Block;
import io.trino.spi.block.Int128ArrayBlock;
import io.trino.spi.block.IntArrayBlock;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.MapBlock;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.ShortArrayBlock;
import io.trino.spi.block.SqlMap;
import io.trino.spi.block.SqlRow;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.block.VariantBlock;
import io.trino.spi.type.VariantType;
import io.trino.spi.variant.Variant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Hashes of values bit for bit. SQL's equality would not do: it takes 0.0 for -0.0, and some types have none. */
final class Fingerprints {
    private Fingerprints() {}

    static HashCode of(List<Block> columns, int row) {
        Hasher hasher = Hashing.murmur3_128().newHasher();
        columns.forEach(column -> put(hasher, column, row));
        return hasher.hash();
    }

    private static void put(Hasher hasher, Block block, int row) {
        hasher.putBoolean(block.isNull(row));
        if (block.isNull(row)) {
            return;
        }
        int position = block.getUnderlyingValuePosition(row);
        switch (block.getUnderlyingValueBlock()) {
            case ByteArrayBlock values -> hasher.putByte(values.getByte(position));
            case ShortArrayBlock values -> hasher.putShort(values.getShort(position));
            case IntArrayBlock values -> hasher.putInt(values.getInt(position));
            case LongArrayBlock values -> hasher.putLong(values.getLong(position));
            case Fixed12Block values ->
                hasher.putLong(values.getFixed12First(position)).putInt(values.getFixed12Second(position));
            case Int128ArrayBlock values ->
                hasher.putLong(values.getInt128High(position)).putLong(values.getInt128Low(position));
            case VariableWidthBlock values -> put(hasher, values.getSlice(position));
            case ArrayBlock values -> {
                Block elements = values.getArray(position);
                putAll(hasher, elements, 0, elements.getPositionCount());
            }
            case MapBlock values -> {
                SqlMap map = values.getMap(position);
                putAll(hasher, map.getRawKeyBlock(), map.getRawOffset(), map.getSize());
                putAll(hasher, map.getRawValueBlock(), map.getRawOffset(), map.getSize());
            }
            case RowBlock values -> {
                SqlRow struct = values.getRow(position);
                struct.getRawFieldBlocks().forEach(field -> put(hasher, field, struct.getRawIndex()));
            }
            case VariantBlock values -> put(hasher, VariantType.VARIANT.getObject(values, position));
            default -> throw new IllegalArgumentException("Unknown kind of block: " + block);
        }
    }

    /** By what shredding keeps: not the dictionary of keys, the order of the fields' bytes, or the width of a value. */
    private static void put(Hasher hasher, Variant variant) {
        switch (variant.basicType()) {
            case OBJECT -> {
                Map<Slice, Variant> fields = new TreeMap<>();
                variant.objectFields()
                        .forEach(field -> fields.put(variant.metadata().get(field.fieldId()), field.value()));
                hasher.putChar('{').putInt(fields.size());
                fields.forEach((key, value) -> {
                    put(hasher, key);
                    put(hasher, value);
                });
            }
            case ARRAY -> {
                hasher.putChar('[').putInt(variant.getArrayLength());
                variant.arrayElements().forEach(element -> put(hasher, element));
            }
            case PRIMITIVE, SHORT_STRING ->
                put(hasher.putChar('='), inOneWidth(variant).data());
        }
    }

    private static Variant inOneWidth(Variant scalar) {
        return switch (scalar.primitiveType()) {
            case INT8 -> Variant.ofLong(scalar.getByte());
            case INT16 -> Variant.ofLong(scalar.getShort());
            case INT32 -> Variant.ofLong(scalar.getInt());
            case DECIMAL4, DECIMAL8, DECIMAL16 -> Variant.ofDecimal(scalar.getDecimal());
            case STRING -> Variant.ofString(scalar.getString());
            case null, default -> scalar;
        };
    }

    private static void put(Hasher hasher, Slice bytes) {
        hasher.putInt(bytes.length()).putBytes(bytes.byteArray(), bytes.byteArrayOffset(), bytes.length());
    }

    private static void putAll(Hasher hasher, Block block, int first, int count) {
        hasher.putInt(count);
        for (int row = first; row < first + count; row++) {
            put(hasher, block, row);
        }
    }
}
