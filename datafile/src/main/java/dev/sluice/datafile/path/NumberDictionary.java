package dev.sluice.datafile.path;

import static io.trino.spi.type.BooleanType.BOOLEAN;

import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.type.Type;
import io.trino.spi.variant.Variant;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import jakarta.annotation.Nullable;
import java.util.Optional;
import java.util.function.IntFunction;

/**
 * Prints each distinct number of a leaf once. Trino's reader keeps no dictionary of numbers, and grouping by their
 * texts is fast only with one.
 */
final class NumberDictionary {
    private static final int MAX_ENTRIES = 8192;
    private static final int NULL_ID = 0;

    private final PathOutput output;
    private final Long2IntOpenHashMap ids = new Long2IntOpenHashMap();
    private final BlockBuilder entries;
    private @Nullable Block dictionary;

    NumberDictionary(PathOutput output) {
        this.output = output;
        this.entries = output.type().createBlockBuilder(null, 16).appendNull();
    }

    static boolean takes(Block block, Type type) {
        return type.equals(BOOLEAN) || block.getUnderlyingValueBlock() instanceof LongArrayBlock;
    }

    /** Empty once there are too many distinct values. */
    Optional<Block> encode(Block block, Type type, IntFunction<Variant> values) {
        boolean flags = type.equals(BOOLEAN);
        int[] encoded = new int[block.getPositionCount()];
        for (int position = 0; position < encoded.length; position++) {
            if (block.isNull(position)) {
                continue;
            }
            long bits = flags
                    ? (BOOLEAN.getBoolean(block, position) ? 1 : 0)
                    : ((LongArrayBlock) block.getUnderlyingValueBlock())
                            .getLong(block.getUnderlyingValuePosition(position));
            encoded[position] = ids.get(bits);
            if (encoded[position] == NULL_ID) {
                if (ids.size() == MAX_ENTRIES) {
                    return Optional.empty();
                }
                output.append(values.apply(position), entries);
                encoded[position] = ids.size() + 1;
                ids.put(bits, encoded[position]);
                dictionary = null;
            }
        }
        if (dictionary == null) {
            dictionary = entries.build();
        }
        return Optional.of(DictionaryBlock.create(encoded.length, dictionary, encoded));
    }
}
