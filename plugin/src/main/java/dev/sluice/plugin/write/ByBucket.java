package dev.sluice.plugin.write;

import static io.trino.spi.type.BigintType.BIGINT;
import static java.lang.Math.floorMod;

import dev.sluice.plugin.handle.ExactRow;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import io.trino.spi.connector.BucketFunction;
import io.trino.spi.connector.ConnectorPartitioningHandle;

/** Sends the rows of a bucket to one writer. The only column is the {@link ExactRow}. */
public enum ByBucket implements ConnectorPartitioningHandle {
    INSTANCE;

    public BucketFunction function(int bucketCount) {
        return (page, position) -> {
            Block rows = page.getBlock(0);
            Block buckets = ((RowBlock) rows.getUnderlyingValueBlock()).getFieldBlock(ExactRow.BUCKET);
            return floorMod(BIGINT.getLong(buckets, rows.getUnderlyingValuePosition(position)), bucketCount);
        };
    }
}
