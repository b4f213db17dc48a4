package dev.sluice.optimizeprocedure.load;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import dev.sluice.datafile.rules.RowEnforcer;
import dev.sluice.datafile.rules.RowRules;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.type.Type;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;

/** The values of the columns that a file lacks. A default such as {@code uuid()} differs from row to row. */
public final class ColumnDefaults {
    private ColumnDefaults() {}

    /** By the name of each column that has a default, gives so many values. */
    public static Map<String, IntFunction<Block>> of(TableSchema schema, long nowMillis, TypeMapping exact) {
        return schema.struct().fields().stream()
                .filter(column -> column.text(DeltaField.DEFAULT).isPresent())
                .collect(toImmutableMap(DeltaField::name, column -> of(column, schema.zone(), nowMillis, exact)));
    }

    private static IntFunction<Block> of(DeltaField column, ZoneId zone, long nowMillis, TypeMapping exact) {
        Type type = exact.toTrino(column.type());
        // The other rules are the writer's, which alone sees all rows.
        RowEnforcer enforcer = new RowEnforcer(
                new RowRules(List.of(), Map.of(), List.of(), nowMillis),
                new TableSchema(new DeltaStruct(List.of(column)), ColumnMappingMode.NONE, List.of(), zone),
                List.of(type),
                exact);
        return count -> enforcer.inserted(new Page(RunLengthEncodedBlock.create(type, null, count)), Set.of(0))
                .getBlock(0);
    }
}
