package dev.sluice.plugin.procedure.load;

import static io.trino.spi.type.BigintType.BIGINT;

import com.google.common.collect.Iterables;
import dev.sluice.datafile.column.Conversion;
import dev.sluice.datafile.column.TypeViews;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.optimizeprocedure.load.LoadedRows;
import dev.sluice.plugin.handle.ExactRow;
import dev.sluice.plugin.handle.SluiceColumn;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.metrics.Metrics;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import jakarta.annotation.Nullable;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * The rows of a split, whole in the exact row and singly where Trino distributes by a column. After them comes one row without
 * data, whose bucket is the file's index and whose position is the split's part of the file's checksum.
 */
final class LoadPageSource implements ConnectorPageSource {
    private final ConnectorPageSource file;
    private final LoadedRows rows;
    private final List<SluiceColumn> columns;
    private final List<Function<Page, Block>> channels;
    private final int fileIndex;
    private final LongSupplier checksumPart;
    private boolean finished;

    LoadPageSource(
            ConnectorPageSource file,
            LoadedRows rows,
            List<SluiceColumn> columns,
            List<Function<Page, Block>> channels,
            int fileIndex,
            LongSupplier checksumPart) {
        this.file = file;
        this.rows = rows;
        this.columns = columns;
        this.channels = channels;
        this.fileIndex = fileIndex;
        this.checksumPart = checksumPart;
    }

    static Function<Page, Block> channel(SluiceColumn column, TableSchema schema, TypeMapping exact) {
        if (column.role() == SluiceColumn.Role.EXACT_ROW) {
            return page -> exactRow((RowType) column.type(), page);
        }

        int position = Iterables.indexOf(
                schema.struct().fields(),
                field -> field.name().equals(column.ref().displayName()));
        Conversion view =
                TypeViews.between(column.name(), exact.toTrino(column.ref().type()), column.type());
        return page -> view.apply(page.getBlock(position));
    }

    private static Block exactRow(RowType type, Page page) {
        Block[] fields = new Block[type.getFields().size()];
        Arrays.setAll(
                fields,
                field -> field < ExactRow.FIRST_COLUMN
                        ? RunLengthEncodedBlock.create(type.getFieldTypes().get(field), null, page.getPositionCount())
                        : page.getBlock(field - ExactRow.FIRST_COLUMN));
        return RowBlock.fromFieldBlocks(page.getPositionCount(), fields);
    }

    @Override
    public @Nullable SourcePage getNextSourcePage() {
        if (finished) {
            return null;
        }
        if (file.isFinished()) {
            finished = true;
            return SourcePage.create(
                    new Page(1, columns.stream().map(this::checksumRow).toArray(Block[]::new)));
        }
        SourcePage read = file.getNextSourcePage();
        if (read == null) {
            return null;
        }
        Page whole = rows.complete(read.getPage());
        return SourcePage.create(new Page(
                whole.getPositionCount(),
                channels.stream().map(channel -> channel.apply(whole)).toArray(Block[]::new)));
    }

    private Block checksumRow(SluiceColumn column) {
        if (column.role() != SluiceColumn.Role.EXACT_ROW) {
            return column.type().createNullBlock();
        }
        Block[] fields = ((RowType) column.type())
                .getFieldTypes().stream().map(Type::createNullBlock).toArray(Block[]::new);
        fields[ExactRow.BUCKET] = TypeUtils.writeNativeValue(BIGINT, (long) fileIndex);
        fields[ExactRow.POSITION] = TypeUtils.writeNativeValue(BIGINT, checksumPart.getAsLong());
        return RowBlock.fromFieldBlocks(1, fields);
    }

    @Override
    public boolean isFinished() {
        return finished;
    }

    @Override
    public long getCompletedBytes() {
        return file.getCompletedBytes();
    }

    @Override
    public long getReadTimeNanos() {
        return file.getReadTimeNanos();
    }

    @Override
    public Metrics getMetrics() {
        return file.getMetrics();
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
