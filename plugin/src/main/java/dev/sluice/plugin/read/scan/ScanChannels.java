package dev.sluice.plugin.read.scan;

import static com.google.common.base.Preconditions.checkState;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import dev.sluice.datafile.column.Conversion;
import dev.sluice.datafile.column.RowTracking;
import dev.sluice.datafile.column.TypeViews;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.PartitionValues;
import dev.sluice.log.schema.StoredValues;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.plugin.handle.ExactRow;
import dev.sluice.plugin.handle.RowId;
import dev.sluice.plugin.handle.Scan;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.read.scan.ScanPage.Channel;
import dev.sluice.plugin.read.split.SluiceSplit;
import io.trino.filesystem.Location;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import io.trino.spi.type.VarbinaryType;
import jakarta.annotation.Nullable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Works out where each column of a split's pages comes from, and so what to read from its file. */
final class ScanChannels {
    private final SluiceSplit split;
    private final Location location;
    private final Optional<RowId> rowId;
    private final TypeMapping readTypes;
    private final List<ColumnRef> dataColumns = new ArrayList<>();
    private final List<Channel> channels;

    ScanChannels(Scan scan, SluiceSplit split, Location location, List<SluiceColumn> columns, TypeMapping types) {
        this.split = split;
        this.location = location;
        boolean wantsRowId = columns.stream().anyMatch(column -> column.role() == SluiceColumn.Role.ROW_ID);
        checkState(
                !wantsRowId || scan.rowIds().isPresent(),
                "Row ids were asked of %s, which is no statement's target",
                scan);
        this.rowId = scan.rowIds().filter(_ -> wantsRowId);
        // A file is read in one set of types, and the shown values can be had from the exact ones.
        this.readTypes = rowId.filter(id -> !id.carried().isEmpty()).isPresent() ? types.exact() : types;
        this.channels = columns.stream().map(this::channel).toList();
    }

    List<Channel> channels() {
        return channels;
    }

    List<ColumnRef> dataColumns() {
        return dataColumns;
    }

    TypeMapping readTypes() {
        return readTypes;
    }

    boolean needsRowPositions() {
        return rowId.isPresent();
    }

    /** Adds what it takes to the columns that are read. */
    Channel channel(SluiceColumn column) {
        return switch (column.role()) {
            case DATA -> read(column.ref(), column.type());
            case VARIANT_PATH -> read(column.ref(), Conversion.NONE);
            case PARTITION ->
                repeated(column.type(), PartitionValues.of(column.ref(), split.partitionValues(), split.path()));
            case PATH -> repeated(column.type(), utf8Slice(location.toString()));
            case FILE_SIZE -> repeated(column.type(), split.fileSize());
            case FILE_MODIFIED_TIME -> repeated(column.type(), Math.multiplyExact(split.modificationTime(), 1000));
            case ROW_ID -> rowIds((RowType) column.type(), rowId.orElseThrow());
            case EXACT_ROW -> throw ExactRow.notForQueries();
        };
    }

    private Channel read(ColumnRef column, Type type) {
        return read(column, TypeViews.between(column.displayName(), readTypes.toTrino(column.type()), type));
    }

    private Channel read(ColumnRef column, Conversion conversion) {
        int channel = dataColumns.size();
        dataColumns.add(column);
        return rows -> conversion.apply(rows.getBlock(channel));
    }

    private static Channel repeated(Type type, @Nullable Object storedValue) {
        Block value = TypeUtils.writeNativeValue(type, StoredValues.toTrino(type, storedValue));
        return rows -> RunLengthEncodedBlock.create(value, rows.getPositionCount());
    }

    private Channel rowIds(RowType type, RowId content) {
        Channel[] fields = type.getFields().stream()
                .map(field -> repeated(field.getType(), null))
                .toArray(Channel[]::new);
        Channel positions = rows -> rows.getBlock(rows.getChannelCount() - 1);
        fields[RowId.PATH] = repeated(VARCHAR, utf8Slice(split.path()));
        fields[RowId.FILE] = repeated(VarbinaryType.VARBINARY, split.asTarget().encode());
        fields[RowId.POSITION] = positions;
        content.tracking().ifPresent(tracking -> {
            Channel materialized = read(tracking.refs().getFirst(), BIGINT);
            fields[RowId.STABLE_ID] =
                    rows -> RowTracking.rowIds(materialized.block(rows), positions.block(rows), split.baseRowId());
        });
        content.carried().forEach((field, column) -> fields[field] = channel(column));
        return rows -> RowBlock.fromFieldBlocks(
                rows.getPositionCount(),
                Stream.of(fields).map(field -> field.block(rows)).toArray(Block[]::new));
    }
}
