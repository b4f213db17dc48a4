package dev.sluice.plugin.write.merge;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableBiMap;
import dev.sluice.datafile.column.Conversion;
import dev.sluice.datafile.column.TypeViews;
import dev.sluice.datafile.rules.RowEnforcer;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.write.Destination;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Makes the rows that Trino hands over into rows to store, in the exact types and under the table's rules. */
final class IncomingRows {
    private final Merge merge;
    private final List<SluiceColumn> columns;
    private final List<Conversion> toExact;
    private final Map<SluiceColumn, Integer> carriedFields;
    private final Supplier<RowEnforcer> enforcer;

    IncomingRows(Merge merge, TypeMapping types) {
        this.merge = merge;
        this.columns = SluiceColumn.visible(merge.destination().target().schema(), types.exact());
        this.toExact = columns.stream()
                .map(column -> TypeViews.between(
                        column.name(), types.toTrino(column.ref().type()), column.type()))
                .toList();
        this.carriedFields =
                ImmutableBiMap.copyOf(merge.target().rowId().carried()).inverse();
        Destination destination = merge.destination();
        // A DELETE never asks for it.
        this.enforcer = Suppliers.memoize(() -> new RowEnforcer(
                destination.rules(), destination.target().schema(), destination.inputTypes(), types.exact()));
    }

    Page inserted(Page page) {
        Block[] blocks = new Block[columns.size()];
        Arrays.setAll(blocks, channel -> toExact.get(channel).apply(page.getBlock(channel)));
        return enforcer.get().inserted(new Page(page.getPositionCount(), blocks));
    }

    /** The physical names of the timestamp partition columns that a clause leaves alone. Their text may name no zone. */
    List<String> keptTimePartitions(int clause) {
        TableSchema schema = merge.destination().target().schema();
        List<DeltaField> fields = schema.struct().fields();
        return schema.partitionColumns().stream()
                .filter(column -> column.type() == DeltaPrimitive.TIMESTAMP
                        && enforcer.get()
                                .keeps(
                                        fields.indexOf(column),
                                        merge.assignments().get(clause)))
                .map(column -> column.physicalName(schema.mappingMode()))
                .toList();
    }

    /** What the clause did not assign keeps the value that the row id carries, not the one that Trino was shown. */
    Page updated(Page page, List<Block> rowIdFields, int clause) {
        Set<String> assigned = merge.assignments().get(clause);
        Block[] blocks = new Block[columns.size()];
        for (int channel = 0; channel < blocks.length; channel++) {
            SluiceColumn column = columns.get(channel);
            Conversion conversion = toExact.get(channel);
            blocks[channel] = conversion == Conversion.NONE || assigned.contains(column.name())
                    ? conversion.apply(page.getBlock(channel))
                    : rowIdFields.get(carriedFields.get(column));
        }
        return enforcer.get().updated(new Page(page.getPositionCount(), blocks), assigned);
    }
}
