package dev.sluice.datafile.sort;

import com.google.common.collect.ImmutableList;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.connector.SortOrder;
import io.trino.spi.type.Type;
import java.util.List;
import java.util.Optional;

/** Turns the keys of a row into one string of bytes, so that rows of any types are ordered by comparing bytes. */
public final class KeyEncoder {
    private final List<SortKey> keys;
    private final List<OrderedBytes.Writer> writers;

    /** @param types one for each channel of the pages */
    public KeyEncoder(List<Type> types, List<SortKey> keys) {
        this.keys = ImmutableList.copyOf(keys);
        this.writers =
                keys.stream().map(key -> OrderedBytes.of(key.type(types))).toList();
    }

    /** No row's key is the start of another's, unless they are equal. */
    public VariableWidthBlock encode(Page page) {
        int count = page.getPositionCount();
        Block[] values = keys.stream().map(key -> key.values(page)).toArray(Block[]::new);
        DynamicSliceOutput output = new DynamicSliceOutput(count * keys.size() * (1 + Long.BYTES));
        int[] offsets = new int[count + 1];
        for (int position = 0; position < count; position++) {
            for (int key = 0; key < values.length; key++) {
                write(key, values[key], position, output);
            }
            offsets[position + 1] = output.size();
        }
        return new VariableWidthBlock(count, output.slice(), offsets, Optional.empty());
    }

    private void write(int key, Block values, int position, DynamicSliceOutput output) {
        SortOrder order = keys.get(key).order();
        if (values.isNull(position)) {
            output.writeByte(order.isNullsFirst() ? OrderedBytes.NULL_FIRST : OrderedBytes.NULL_LAST);
            return;
        }
        output.writeByte(OrderedBytes.PRESENT);
        int start = output.size();
        writers.get(key).write(values, position, output);
        if (!order.isAscending()) {
            Slice written = output.getUnderlyingSlice();
            for (int index = start; index < output.size(); index++) {
                written.setByte(index, ~written.getByte(index));
            }
        }
    }
}
