package dev.sluice.optimizeprocedure.load;

import dev.sluice.datafile.rules.RowEnforcer;
import dev.sluice.datafile.rules.RowRules;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.ColumnRef;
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
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns the columns read from a file into all of the table's, in its exact types. What the file lacks gets its default. */
public final class LoadedRows {
    private final List<DeltaField> columns;
    private final List<Integer> stored;
    private final Block[] constants;
    private final Set<Integer> leftOut = new HashSet<>();
    private final RowEnforcer defaults;

    public LoadedRows(TableSchema schema, ColumnMatch match, long nowMillis, TypeMapping exact) {
        this.columns = schema.struct().fields();
        this.stored = match.stored();
        List<Type> types =
                columns.stream().map(column -> exact.toTrino(column.type())).toList();
        this.constants = new Block[columns.size()];
        for (int position = 0; position < constants.length; position++) {
            Object value = PartitionValues.parse(
                    columns.get(position).type(), match.constants().get(position));
            constants[position] =
                    TypeUtils.writeNativeValue(types.get(position), StoredValues.toTrino(types.get(position), value));
            if (!stored.contains(position) && !match.constants().containsKey(position)) {
                leftOut.add(position);
            }
        }
        // The other rules are the writer's, which alone sees all rows.
        this.defaults = new RowEnforcer(new RowRules(List.of(), Map.of(), List.of(), nowMillis), schema, types, exact);
    }

    /** By their names in the table, whatever column mapping it has. */
    public List<ColumnRef> columnsToRead() {
        return stored.stream()
                .map(position -> ColumnRef.of(columns.get(position), ColumnMappingMode.NONE))
                .toList();
    }

    public Page complete(Page read) {
        Block[] blocks = new Block[constants.length];
        Arrays.setAll(blocks, position -> RunLengthEncodedBlock.create(constants[position], read.getPositionCount()));
        for (int channel = 0; channel < stored.size(); channel++) {
            blocks[stored.get(channel)] = read.getBlock(channel);
        }
        Page page = new Page(read.getPositionCount(), blocks);
        return leftOut.isEmpty() ? page : defaults.inserted(page, leftOut);
    }
}
