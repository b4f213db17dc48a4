package dev.sluice.datafile.sort;

import com.google.common.collect.ImmutableList;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import io.trino.spi.connector.SortOrder;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import java.util.List;

/**
 * One key of a sort over pages.
 *
 * @param path the channel, then the field's place in each row on the way down
 */
public record SortKey(List<Integer> path, SortOrder order) {
    public SortKey {
        path = ImmutableList.copyOf(path);
    }

    public static SortKey ascending(int channel) {
        return new SortKey(List.of(channel), SortOrder.ASC_NULLS_LAST);
    }

    Type type(List<Type> channels) {
        Type type = channels.get(path.getFirst());
        for (int field : path.subList(1, path.size())) {
            type = ((RowType) type).getFields().get(field).getType();
        }
        return type;
    }

    Block values(Page page) {
        Block block = page.getBlock(path.getFirst());
        for (int field : path.subList(1, path.size())) {
            block = RowBlock.getRowFieldsFromBlock(block).get(field);
        }
        return block;
    }
}
