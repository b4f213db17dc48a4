package dev.sluice.plugin.write;

import static java.lang.Math.floorMod;

import com.google.common.base.Throwables;
import io.trino.spi.block.Block;
import io.trino.spi.connector.BucketFunction;
import io.trino.spi.connector.ConnectorPartitioningHandle;
import io.trino.spi.function.InvocationConvention;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeOperators;
import java.lang.invoke.MethodHandle;
import java.util.List;

/**
 * The layout of an optimized write, which holds whatever the session prefers. A partition starts on one writer, and
 * Trino gives it more as it grows. Without columns, the table is one partition.
 */
public enum ByPartition implements ConnectorPartitioningHandle {
    INSTANCE;

    public BucketFunction function(List<Type> types, TypeOperators operators, int bucketCount) {
        List<MethodHandle> hashes = types.stream()
                .map(type -> operators.getXxHash64Operator(
                        type,
                        InvocationConvention.simpleConvention(
                                InvocationConvention.InvocationReturnConvention.FAIL_ON_NULL,
                                InvocationConvention.InvocationArgumentConvention.BLOCK_POSITION_NOT_NULL)))
                .toList();
        return (page, position) -> {
            long hash = 0;
            for (int channel = 0; channel < hashes.size(); channel++) {
                hash = 31 * hash + hash(hashes.get(channel), page.getBlock(channel), position);
            }
            return floorMod(hash, bucketCount);
        };
    }

    private static long hash(MethodHandle operator, Block block, int position) {
        try {
            return block.isNull(position) ? 0 : (long) operator.invokeExact(block, position);
        } catch (Throwable e) {
            Throwables.throwIfUnchecked(e);
            throw new IllegalStateException(e);
        }
    }
}
