package dev.sluice.log.parquet.encode;

import static com.google.common.base.Preconditions.checkArgument;

import io.trino.spi.block.Block;
import io.trino.spi.block.ValueBlock;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The entries that a batch of rows has at one field: one for each value, and one for each null or empty list above it. */
final class Entries {
    /** A value's position in the field's block, or the complement of the definition level at which the entry ended. */
    private final int[] positions;
    /** Null outside of lists, where all are zero. */
    private final int @Nullable [] repetitions;

    private final boolean allPresent;

    private Entries(int[] positions, int @Nullable [] repetitions, boolean allPresent) {
        this.positions = positions;
        this.repetitions = repetitions;
        this.allPresent = allPresent;
    }

    static Entries ofRows(int count) {
        int[] positions = new int[count];
        for (int row = 0; row < count; row++) {
            positions[row] = row;
        }
        return new Entries(positions, null, true);
    }

    /** The same entries, by their positions in the block's {@link Block#getUnderlyingValueBlock values}. Nulls end here. */
    Entries in(Block block, Field field) {
        ValueBlock values = block.getUnderlyingValueBlock();
        boolean mayHaveNull = values.mayHaveNull();
        if (block instanceof ValueBlock && !mayHaveNull) {
            return this;
        }
        int[] found = new int[positions.length];
        boolean hasNull = false;
        for (int entry = 0; entry < found.length; entry++) {
            int position = positions[entry];
            if (position >= 0) {
                position = block.getUnderlyingValuePosition(position);
                if (mayHaveNull && values.isNull(position)) {
                    position = ~(field.definition() - 1);
                    hasNull = true;
                }
            }
            found[entry] = position;
        }
        checkArgument(
                field.isOptional() || !hasNull,
                "The required field %s is null",
                field.type().getName());
        return new Entries(found, repetitions, allPresent && !hasNull);
    }

    /** The entries of the elements of lists or maps, whose ranges are given by the offsets from a base on. */
    Entries elements(int[] offsets, int base, Field list) {
        int count = 0;
        for (int position : positions) {
            count += position < 0 ? 1 : Math.max(1, offsets[base + position + 1] - offsets[base + position]);
        }
        int[] elements = new int[count];
        int[] repeated = new int[count];
        Arrays.fill(repeated, list.repetition() + 1);
        boolean allHaveElements = allPresent;
        int next = 0;
        for (int entry = 0; entry < positions.length; entry++) {
            int position = positions[entry];
            repeated[next] = repetition(entry);
            if (position < 0) {
                elements[next++] = position;
            } else if (offsets[base + position] == offsets[base + position + 1]) {
                elements[next++] = ~list.definition();
                allHaveElements = false;
            } else {
                for (int element = offsets[base + position]; element < offsets[base + position + 1]; element++) {
                    elements[next++] = element;
                }
            }
        }
        return new Entries(elements, repeated, allHaveElements);
    }

    int count() {
        return positions.length;
    }

    int definition(int entry, Field leaf) {
        return positions[entry] < 0 ? ~positions[entry] : leaf.definition();
    }

    int repetition(int entry) {
        return repetitions == null ? 0 : repetitions[entry];
    }

    /** The positions of the entries that have a value. */
    int[] present() {
        if (allPresent) {
            return positions;
        }
        int[] present = new int[positions.length];
        int count = 0;
        for (int position : positions) {
            if (position >= 0) {
                present[count++] = position;
            }
        }
        return Arrays.copyOf(present, count);
    }
}
