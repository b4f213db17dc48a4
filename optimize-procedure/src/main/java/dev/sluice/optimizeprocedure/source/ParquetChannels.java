package dev.sluice.optimizeprocedure.source;

import static io.trino.spi.type.VarcharType.VARCHAR;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.TypeMapping;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** What to read from a Parquet file, and how the table's columns follow from those pages. The misfits come first. */
final class ParquetChannels {
    private final List<DeltaField> toRead = new ArrayList<>();
    private final List<Misfit> misfits = new ArrayList<>();
    private final Map<String, Function<Page, Block>> byColumn = new HashMap<>();

    ParquetChannels(ColumnMatch match, DeltaStruct table, List<DeltaField> wanted, TypeMapping types) {
        List<DeltaField> stored = Lists.transform(match.stored(), table.fields()::get);
        for (DeltaField field : match.misfits().fields()) {
            int channel = toRead.size();
            Optional<DeltaField> column = table.field(field.name());
            Misfit misfit =
                    misfit(field, column, column.filter(stored::contains).isPresent(), types);
            toRead.add(field);
            misfits.add(misfit);
            column.ifPresent(known -> byColumn.put(known.name(), page -> misfit.fitting(page.getBlock(channel))));
        }
        Set<String> names = new HashSet<>(Lists.transform(wanted, DeltaField::name));
        for (DeltaField column : stored) {
            if (names.contains(column.name()) && !byColumn.containsKey(column.name())) {
                int channel = toRead.size();
                toRead.add(column);
                byColumn.put(column.name(), page -> page.getBlock(channel));
            }
        }
        for (DeltaField column : Lists.transform(match.nulls(), table.fields()::get)) {
            Block value = types.toTrino(column.type()).createNullBlock();
            byColumn.putIfAbsent(column.name(), page -> RunLengthEncodedBlock.create(value, page.getPositionCount()));
        }
    }

    private static Misfit misfit(DeltaField field, Optional<DeltaField> column, boolean isStored, TypeMapping types) {
        Type file = types.toTrino(field.type());
        Type table = types.toTrino(column.orElse(field).type());
        if (isStored) {
            return new Misfit.ExtraFields(file, table);
        }
        return Misfit.mayOverflow(field.type(), column.orElse(field).type())
                ? new Misfit.Numbers(file, table)
                : new Misfit.Whole(file, table);
    }

    List<ColumnRef> toRead() {
        return toRead.stream()
                .map(column -> ColumnRef.of(column, ColumnMappingMode.NONE))
                .toList();
    }

    /** Only the columns that the file has. */
    Map<String, Function<Page, Block>> byColumn() {
        return byColumn;
    }

    Block rescued(Page page) {
        if (misfits.isEmpty()) {
            return RunLengthEncodedBlock.create(VARCHAR, null, page.getPositionCount());
        }
        BlockBuilder output = VARCHAR.createBlockBuilder(null, page.getPositionCount());
        for (int position = 0; position < page.getPositionCount(); position++) {
            ObjectNode row = JsonNodeFactory.instance.objectNode();
            for (int channel = 0; channel < misfits.size(); channel++) {
                JsonNode rest = misfits.get(channel).rest(page.getBlock(channel), position);
                if (!rest.isNull()) {
                    row.set(toRead.get(channel).name(), rest);
                }
            }
            if (row.isEmpty()) {
                output.appendNull();
            } else {
                VARCHAR.writeString(output, row.toString());
            }
        }
        return output.build();
    }
}
