package dev.sluice.plugin.procedure.load;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.primitives.ImmutableIntArray;
import dev.sluice.datafile.column.Conversion;
import dev.sluice.datafile.column.TypeViews;
import dev.sluice.datafile.sort.SpillEncoding;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.plugin.handle.ExactRow;
import dev.sluice.plugin.handle.SluiceColumn;
import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * How a load's rows travel from its readers to its writers: whole in the exact row, which is the last channel, and singly
 * where Trino distributes by a column.
 *
 * <p>Trino fixes the exact row's type before the load is planned. So if the load changes the table's columns, the rows of a
 * page that go to one writer travel encoded, in the note of a single row. A row with a bucket has a {@link PartReport} there.
 */
final class LoadRows {
    private final boolean isEncoded;
    private final SpillEncoding encoding;
    private final List<DeltaField> tableColumns;
    private final TypeMapping exact;

    LoadRows(Load load, TypeMapping exact) {
        this.isEncoded = load.redefinition().isPresent();
        this.encoding = new SpillEncoding(load.insert().destination().inputTypes());
        this.tableColumns = load.schema().struct().fields();
        this.exact = exact;
    }

    /** @param channels those of the scan, in any order */
    Sender sender(List<SluiceColumn> channels) {
        return new Sender(channels);
    }

    /** The writer's side. */
    void receive(Page page, Consumer<Page> rows, Consumer<Slice> reports) {
        List<Block> fields = RowBlock.getRowFieldsFromBlock(page.getBlock(page.getChannelCount() - 1));
        Block buckets = fields.get(ExactRow.BUCKET);
        Block notes = fields.get(ExactRow.NOTE);
        int[] kept = new int[page.getPositionCount()];
        int count = 0;
        for (int position = 0; position < kept.length; position++) {
            if (!buckets.isNull(position)) {
                reports.accept(VARCHAR.getSlice(notes, position).copy());
            } else if (isEncoded) {
                rows.accept(encoding.decode(VARCHAR.getSlice(notes, position)));
            } else {
                kept[count++] = position;
            }
        }
        if (count > 0) {
            Page plain = new Page(
                    kept.length,
                    fields.subList(ExactRow.FIRST_COLUMN, fields.size()).toArray(Block[]::new));
            rows.accept(count == kept.length ? plain : plain.copyPositions(kept, 0, count));
        }
    }

    /** The reader's side. */
    final class Sender {
        private final int rowChannel;
        private final List<Type> fieldTypes;
        private final List<SluiceColumn> keyColumns;
        private final List<Function<Page, Block>> keys;

        private Sender(List<SluiceColumn> channels) {
            this.rowChannel = Iterables.indexOf(channels, column -> column.role() == SluiceColumn.Role.EXACT_ROW);
            this.fieldTypes = ((RowType) channels.get(rowChannel).type()).getFieldTypes();
            this.keyColumns = channels.stream()
                    .filter(column -> column.role() != SluiceColumn.Role.EXACT_ROW)
                    .toList();
            this.keys = keyColumns.stream().map(this::key).toList();
        }

        private Function<Page, Block> key(SluiceColumn column) {
            int position = Iterables.indexOf(
                    tableColumns, field -> field.name().equals(column.ref().displayName()));
            if (!tableColumns.get(position).type().equals(column.ref().type())) {
                // The load widens it, and Trino distributes by the old type.
                return page -> RunLengthEncodedBlock.create(column.type(), null, page.getPositionCount());
            }
            Conversion view =
                    TypeViews.between(column.name(), exact.toTrino(column.ref().type()), column.type());
            return page -> view.apply(page.getBlock(position));
        }

        Page send(Page rows) {
            List<Block> keyBlocks = keys.stream().map(key -> key.apply(rows)).toList();
            if (isEncoded) {
                return encode(rows, keyBlocks);
            }
            Block[] fields = nullFields(rows.getPositionCount());
            for (int channel = 0; channel < rows.getChannelCount(); channel++) {
                fields[ExactRow.FIRST_COLUMN + channel] = rows.getBlock(channel);
            }
            return page(keyBlocks, fields);
        }

        Page send(PartReport report) {
            Block[] fields = nullFields(1);
            fields[ExactRow.BUCKET] = TypeUtils.writeNativeValue(BIGINT, (long) report.file());
            fields[ExactRow.NOTE] = TypeUtils.writeNativeValue(VARCHAR, report.fragment());
            return page(
                    keyColumns.stream()
                            .<Block>map(column -> column.type().createNullBlock())
                            .toList(),
                    fields);
        }

        private Page encode(Page rows, List<Block> keyBlocks) {
            List<int[]> groups = groups(keyBlocks, rows.getPositionCount());
            BlockBuilder notes = VARCHAR.createBlockBuilder(null, groups.size());
            for (int[] group : groups) {
                VARCHAR.writeSlice(
                        notes, encoding.encode(groups.size() == 1 ? rows : rows.copyPositions(group, 0, group.length)));
            }
            Block[] fields = nullFields(groups.size());
            fields[ExactRow.NOTE] = notes.build();
            int[] firsts = groups.stream().mapToInt(group -> group[0]).toArray();
            return page(
                    keyBlocks.stream()
                            .map(key -> key.copyPositions(firsts, 0, firsts.length))
                            .toList(),
                    fields);
        }

        /** The positions of the rows with equal keys. */
        private List<int[]> groups(List<Block> keyBlocks, int count) {
            if (keyBlocks.isEmpty()) {
                return List.of(IntStream.range(0, count).toArray());
            }
            Map<List<Object>, ImmutableIntArray.Builder> groups = new HashMap<>();
            for (int position = 0; position < count; position++) {
                List<Object> key = new ArrayList<>(keyBlocks.size());
                for (int channel = 0; channel < keyBlocks.size(); channel++) {
                    key.add(TypeUtils.readNativeValue(
                            keyColumns.get(channel).type(), keyBlocks.get(channel), position));
                }
                groups.computeIfAbsent(key, _ -> ImmutableIntArray.builder()).add(position);
            }
            return groups.values().stream()
                    .map(group -> group.build().toArray())
                    .toList();
        }

        private Block[] nullFields(int count) {
            Block[] fields = new Block[fieldTypes.size()];
            Arrays.setAll(fields, field -> RunLengthEncodedBlock.create(fieldTypes.get(field), null, count));
            return fields;
        }

        private Page page(List<Block> keyBlocks, Block[] fields) {
            return new Page(ImmutableList.<Block>builder()
                    .addAll(keyBlocks.subList(0, rowChannel))
                    .add(RowBlock.fromFieldBlocks(fields[0].getPositionCount(), fields))
                    .addAll(keyBlocks.subList(rowChannel, keyBlocks.size()))
                    .build()
                    .toArray(Block[]::new));
        }
    }
}
