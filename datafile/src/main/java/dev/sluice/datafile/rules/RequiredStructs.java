package dev.sluice.datafile.rules;

import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;

import dev.sluice.datafile.write.Nulls;
import dev.sluice.log.lists.MoreLists;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaStruct;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The fields of a NULL struct read as NULL, so a NOT NULL field needs all the structs around it. As in Spark, that ends
 * at an array or a map. Only new rows are held to it: other writers store such rows, and a rewrite must keep them.
 */
final class RequiredStructs {
    private RequiredStructs() {}

    /** The check for a column's blocks, if it is a struct with such a field. */
    static Optional<Consumer<Block>> of(DeltaField column) {
        List<Consumer<Block>> checks = new ArrayList<>();
        collect(column, column.name(), List.of(), checks);
        return checks.stream().reduce(Consumer::andThen);
    }

    private static void collect(DeltaField field, String name, List<Integer> path, List<Consumer<Block>> checks) {
        if (!(field.type() instanceof DeltaStruct struct)) {
            return;
        }
        for (int index = 0; index < struct.fields().size(); index++) {
            DeltaField inner = struct.fields().get(index);
            String innerName = name + "." + inner.name();
            List<Integer> innerPath = MoreLists.append(path, index);
            // Spark does not look inside a user-defined type, whose value may be NULL.
            if (!inner.nullable() && !inner.isInUserDefinedType()) {
                checks.add(block -> requirePresent(innerName, block, innerPath));
            }
            collect(inner, innerName, innerPath, checks);
        }
    }

    private static void requirePresent(String name, Block column, List<Integer> path) {
        Block struct = column;
        for (int index : path) {
            if (Nulls.count(struct) > 0) {
                throw new TrinoException(
                        CONSTRAINT_VIOLATION,
                        "NULL value not allowed for NOT NULL column: %s, so the row that holds it cannot be NULL either"
                                .formatted(name));
            }
            struct = RowBlock.getRowFieldsFromBlock(struct).get(index);
        }
    }
}
