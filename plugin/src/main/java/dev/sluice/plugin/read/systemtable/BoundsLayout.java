package dev.sluice.plugin.read.systemtable;

import static io.trino.spi.type.BigintType.BIGINT;

import dev.sluice.log.bounds.ColumnBounds;
import dev.sluice.log.bounds.ColumnSummary;
import dev.sluice.log.bounds.OrderKeys;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** How {@code $files} and {@code $partitions} show partition values and bounds as rows. */
final class BoundsLayout {
    private final TypeMapping types;
    private final List<ColumnRef> partitionColumns;
    private final List<ColumnRef> boundedColumns;

    BoundsLayout(TableSchema schema, TypeMapping types) {
        this.types = types;
        this.partitionColumns = schema.partitionRefs();
        this.boundedColumns = schema.dataRefs().stream()
                .filter(column -> OrderKeys.kind(column.type()) != OrderKeys.Kind.NONE)
                .toList();
    }

    List<ColumnRef> boundedColumns() {
        return boundedColumns;
    }

    /** Absent for an unpartitioned table, since Trino has no row without fields. */
    Stream<ColumnMetadata> partitionColumn() {
        return rowColumn("partition", partitionColumns, type -> type);
    }

    Stream<ColumnMetadata> boundsColumn(String name) {
        return rowColumn(
                name,
                boundedColumns,
                type -> RowType.rowType(
                        RowType.field("min", type), RowType.field("max", type), RowType.field("null_count", BIGINT)));
    }

    private Stream<ColumnMetadata> rowColumn(String name, List<ColumnRef> columns, UnaryOperator<Type> shape) {
        List<RowType.Field> fields = columns.stream()
                .map(column -> RowType.field(column.displayName(), shape.apply(types.toTrino(column.type()))))
                .toList();
        return fields.isEmpty() ? Stream.empty() : Stream.of(new ColumnMetadata(name, RowType.from(fields)));
    }

    List<Object> partition(FileChunk files, int position) {
        return partitionColumns.stream()
                .map(column -> files.partitionValue(column, files.partitions().partitionOf(position)))
                .toList();
    }

    List<ColumnSummary> newSummaries() {
        return boundedColumns.stream()
                .map(column -> new ColumnSummary(column.type()))
                .toList();
    }

    static void add(List<ColumnSummary> summaries, List<ColumnBounds> bounds, int position) {
        for (int column = 0; column < summaries.size(); column++) {
            summaries.get(column).add(bounds.get(column), position);
        }
    }

    static List<?> bounds(List<ColumnSummary> summaries) {
        return summaries.stream()
                .map(summary -> List.of(summary.min(), summary.max(), summary.nullCount()))
                .toList();
    }

    /** The values of a row's columns, less the rows without fields. */
    static List<?> row(Object... values) {
        return Stream.of(values).filter(value -> !List.of().equals(value)).toList();
    }
}
