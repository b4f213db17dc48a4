package dev.sluice.datafile.column;

import io.trino.spi.block.ArrayBlock;
import io.trino.spi.block.Bitmap;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.ColumnarMap;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.MapBlock;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.type.MapType;
import io.trino.spi.type.Type;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;

/** Turns a block of a file's values into a block of the table's, position by position. Nulls stay nulls. */
public interface Conversion {
    Conversion NONE = block -> block;

    Block apply(Block block);

    default Conversion then(Conversion next) {
        if (this == NONE || next == NONE) {
            return this == NONE ? next : this;
        }
        return block -> next.apply(apply(block));
    }

    /** Spares a conversion from knowing about encodings, and from converting rows that were filtered out. */
    static <B extends ValueBlock> Conversion of(Class<B> blockType, Function<B, Block> conversion) {
        return block -> switch (block) {
            case ValueBlock values -> conversion.apply(blockType.cast(values));
            case RunLengthEncodedBlock run ->
                RunLengthEncodedBlock.create(conversion.apply(blockType.cast(run.getValue())), run.getPositionCount());
            case DictionaryBlock selection ->
                conversion.apply(blockType.cast(selection
                        .getDictionary()
                        .copyPositions(
                                selection.getRawIds(), selection.getRawIdsOffset(), selection.getPositionCount())));
        };
    }

    /** Between two types that are both held as 64 bits. */
    static Conversion ofLongs(LongUnaryOperator function) {
        return of(LongArrayBlock.class, block -> {
            long[] values = new long[block.getPositionCount()];
            for (int position = 0; position < values.length; position++) {
                if (!block.isNull(position)) {
                    values[position] = function.applyAsLong(block.getLong(position));
                }
            }
            return new LongArrayBlock(values.length, validity(block), values);
        });
    }

    /** The general, slower form: the writer appends the converted value of each position that is not null. */
    static Conversion ofValues(Type target, ValueWriter writer) {
        return of(ValueBlock.class, block -> {
            BlockBuilder output = target.createBlockBuilder(null, block.getPositionCount());
            for (int position = 0; position < block.getPositionCount(); position++) {
                if (block.isNull(position)) {
                    output.appendNull();
                } else {
                    writer.write(block, position, output);
                }
            }
            return output.build();
        });
    }

    static Conversion ofElements(Conversion elements) {
        return elements == NONE
                ? NONE
                : of(ArrayBlock.class, block -> block.createProjection(elements.apply(block.getElementsBlock())));
    }

    /** The new map does not look for keys that have become equal. */
    static Conversion ofEntries(MapType target, Conversion keys, Conversion values) {
        if (keys == NONE && values == NONE) {
            return NONE;
        }
        return of(MapBlock.class, block -> {
            ColumnarMap entries = ColumnarMap.toColumnarMap(block);
            int[] offsets = new int[block.getPositionCount() + 1];
            for (int position = 0; position < block.getPositionCount(); position++) {
                offsets[position + 1] = offsets[position] + entries.getEntryCount(position);
            }
            return target.createBlockFromKeyValue(
                    validity(block),
                    offsets,
                    keys.apply(entries.getKeysBlock()),
                    values.apply(entries.getValuesBlock()));
        });
    }

    static Conversion toNulls(Type target) {
        return block -> RunLengthEncodedBlock.create(target, null, block.getPositionCount());
    }

    /** A row's field, which is null where the row is. */
    static Conversion toField(int index) {
        return block -> RowBlock.getRowFieldsFromBlock(block).get(index);
    }

    /** The mask of non-null positions, for a new block that is null where this one is. */
    static Optional<long[]> validity(Block block) {
        Bitmap values = block.getUnderlyingValueBlock().getValidityBitmap().orElse(null);
        if (values == null) {
            return Optional.empty();
        }
        int count = block.getPositionCount();
        long[] valid = new long[Bitmap.wordsForBits(count)];
        switch (block) {
            case ValueBlock _ -> Bitmap.copyBits(values.getRawWords(), values.getRawBitOffset(), valid, 0, count);
            case DictionaryBlock encoded ->
                Bitmap.copyBits(
                        values.getRawWords(),
                        values.getRawBitOffset(),
                        encoded.getRawIds(),
                        encoded.getRawIdsOffset(),
                        valid,
                        0,
                        count);
            case RunLengthEncodedBlock _ -> Bitmap.setBits(valid, 0, 0, values.isSet(0) ? count : 0);
        }
        return Bitmap.hasUnsetBit(valid, 0, count) ? Optional.of(valid) : Optional.empty();
    }

    interface ValueWriter {
        void write(Block block, int position, BlockBuilder output);
    }
}
