package dev.sluice.datafile.read;

import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.PartitionValues;
import dev.sluice.log.schema.StoredValues;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;

/**
 * Puts the columns that have one value in a whole file among those that were read from it.
 *
 * @param values for each column, its one value, or empty for the file's next channel
 */
public record ConstantColumns(List<Optional<Block>> values) {
    /** The file's partition values, for those of the columns that partition the table. */
    public static ConstantColumns ofPartition(
            TableSchema schema, List<DeltaField> columns, TypeMapping types, Map<String, String> logged, String path) {
        List<Optional<Block>> values = new ArrayList<>();
        for (DeltaField column : columns) {
            if (schema.isPartitionColumn(column)) {
                Type type = types.toTrino(column.type());
                Object stored = PartitionValues.of(schema.ref(column), logged, path);
                values.add(Optional.of(TypeUtils.writeNativeValue(type, StoredValues.toTrino(type, stored))));
            } else {
                values.add(Optional.empty());
            }
        }
        return new ConstantColumns(values);
    }

    public Page fill(int rows, IntFunction<Block> fileChannels) {
        Block[] blocks = new Block[values.size()];
        int channel = 0;
        for (int column = 0; column < blocks.length; column++) {
            Optional<Block> value = values.get(column);
            blocks[column] =
                    value.isPresent() ? RunLengthEncodedBlock.create(value.get(), rows) : fileChannels.apply(channel++);
        }
        return new Page(rows, blocks);
    }
}
