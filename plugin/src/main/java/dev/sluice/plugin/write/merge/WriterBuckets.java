package dev.sluice.plugin.write.merge;

import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.lang.Math.floorMod;

import dev.sluice.plugin.handle.RowId;
import dev.sluice.plugin.write.ByBucket;
import dev.sluice.plugin.write.ByPartition;
import dev.sluice.plugin.write.SingleWriter;
import io.airlift.slice.Slice;
import io.airlift.slice.XxHash64;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.SqlRow;
import io.trino.spi.connector.BucketFunction;
import io.trino.spi.connector.ConnectorNodePartitioningProvider;
import io.trino.spi.connector.ConnectorPartitioningHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeManager;
import java.util.List;

/** No layout names its nodes, since Trino insists that a statement's insert and update layouts name the same. */
record WriterBuckets(TypeManager types) implements ConnectorNodePartitioningProvider {
    @Override
    public BucketFunction getBucketFunction(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorPartitioningHandle layout,
            List<Type> channelTypes,
            int bucketCount) {
        return switch (layout) {
            case SingleWriter _ -> (_, _) -> 0;
            case ByFile _ -> (page, position) -> floorMod(XxHash64.hash(path(page.getBlock(0), position)), bucketCount);
            case ByPartition partitions -> partitions.function(channelTypes, types.getTypeOperators(), bucketCount);
            case ByBucket buckets -> buckets.function(bucketCount);
            default -> throw new IllegalArgumentException("Unknown layout: " + layout);
        };
    }

    private static Slice path(Block rowIds, int position) {
        SqlRow id = ((RowBlock) rowIds.getUnderlyingValueBlock()).getRow(rowIds.getUnderlyingValuePosition(position));
        return VARCHAR.getSlice(id.getRawFieldBlock(RowId.PATH), id.getRawIndex());
    }
}
