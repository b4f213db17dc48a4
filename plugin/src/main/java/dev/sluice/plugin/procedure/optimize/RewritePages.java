package dev.sluice.plugin.procedure.optimize;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import dev.sluice.log.error.Failures;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.optimizeprocedure.clustering.Placement.Placed;
import dev.sluice.optimizeprocedure.compaction.BucketWriter;
import dev.sluice.optimizeprocedure.compaction.Rewrite;
import dev.sluice.optimizeprocedure.compaction.Written;
import dev.sluice.plugin.handle.ExactRow;
import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * What the readers of {@code optimize} send to its writers, as pages of {@link ExactRow}s: rows with their buckets, or
 * a report of files that the reader wrote itself.
 */
final class RewritePages {
    private static final long REPORT = -1;

    private final List<Type> fieldTypes;
    private final int columnCount;
    private final boolean tracksRows;

    RewritePages(Rewrite rewrite, TypeMapping types) {
        this.fieldTypes = ((RowType) ExactRow.column(rewrite.schema(), types).type())
                .getFields().stream().map(RowType.Field::getType).toList();
        this.columnCount = fieldTypes.size() - ExactRow.FIRST_COLUMN;
        this.tracksRows = rewrite.tracking().isPresent();
    }

    SourcePage report(Written written) {
        Block[] fields = nulls(1);
        fields[ExactRow.BUCKET] = RunLengthEncodedBlock.create(BIGINT, REPORT, 1);
        fields[ExactRow.NOTE] = RunLengthEncodedBlock.create(VARCHAR, written.encode(), 1);
        return SourcePage.create(RowBlock.fromFieldBlocks(1, fields));
    }

    /** @param described the buckets that the sender has told of; the first row of any other carries the output */
    SourcePage rows(Placed placed, Rewrite.Output output, Set<Long> described) {
        Page rows = placed.rows();
        int count = rows.getPositionCount();
        Block[] fields = nulls(count);
        fields[ExactRow.BUCKET] = placed.buckets();
        fields[ExactRow.POSITION] = placed.positions();
        Slice note = utf8Slice(LogJson.toText(output));
        BlockBuilder notes = VARCHAR.createBlockBuilder(null, count, 0);
        for (int row = 0; row < count; row++) {
            if (described.add(BIGINT.getLong(placed.buckets(), row))) {
                VARCHAR.writeSlice(notes, note);
            } else {
                notes.appendNull();
            }
        }
        fields[ExactRow.NOTE] = notes.build();
        for (int column = 0; column < columnCount; column++) {
            fields[ExactRow.FIRST_COLUMN + column] = rows.getBlock(column);
        }
        if (tracksRows) {
            fields[ExactRow.ROW_ID] = rows.getBlock(columnCount);
            fields[ExactRow.COMMIT_VERSION] = rows.getBlock(columnCount + 1);
        }
        return SourcePage.create(RowBlock.fromFieldBlocks(count, fields));
    }

    /** Gives a page's rows to the writer, and returns its encoded reports. */
    List<Slice> receive(Page page, BucketWriter writer) {
        Page fields = new Page(RowBlock.getRowFieldsFromBlock(page.getBlock(0)).toArray(Block[]::new));
        Block notes = fields.getBlock(ExactRow.NOTE);
        List<Slice> reports = new ArrayList<>();
        int[] rows = new int[page.getPositionCount()];
        int count = 0;
        for (int row = 0; row < rows.length; row++) {
            long bucket = BIGINT.getLong(fields.getBlock(ExactRow.BUCKET), row);
            if (bucket == REPORT) {
                reports.add(VARCHAR.getSlice(notes, row).copy());
                continue;
            }
            rows[count++] = row;
            if (!notes.isNull(row)) {
                writer.describe(bucket, output(VARCHAR.getSlice(notes, row)));
            }
        }
        Page data = count == rows.length ? fields : fields.copyPositions(rows, 0, count);
        int[] channels = IntStream.concat(
                        IntStream.range(ExactRow.FIRST_COLUMN, fieldTypes.size()),
                        tracksRows ? IntStream.of(ExactRow.ROW_ID, ExactRow.COMMIT_VERSION) : IntStream.empty())
                .toArray();
        writer.add(new Placed(
                data.getColumns(channels), data.getBlock(ExactRow.BUCKET), data.getBlock(ExactRow.POSITION)));
        return reports;
    }

    private static Rewrite.Output output(Slice note) {
        return Failures.unchecked(() -> LogJson.MAPPER.readValue(note.toStringUtf8(), Rewrite.Output.class));
    }

    private Block[] nulls(int count) {
        return fieldTypes.stream()
                .map(type -> RunLengthEncodedBlock.create(type, null, count))
                .toArray(Block[]::new);
    }
}
