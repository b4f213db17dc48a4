package dev.sluice.plugin.procedure.index;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.ImmutableList;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.optimizeprocedure.index.IndexCoverage;
import dev.sluice.optimizeprocedure.index.IndexMaintenance;
import dev.sluice.plugin.read.systemtable.MetadataTable;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.DoubleType;
import java.util.List;
import java.util.function.Consumer;

/** {@code $indexes}: each index with its size and the share of the live files that it covers. */
record IndexesTable(IndexMaintenance maintenance) implements MetadataTable.Kind {
    private static final ImmutableList<ColumnMetadata> COLUMNS = ImmutableList.of(
            new ColumnMetadata("column_name", VARCHAR),
            new ColumnMetadata("kind", VARCHAR),
            new ColumnMetadata("segments", BIGINT),
            new ColumnMetadata("size_bytes", BIGINT),
            new ColumnMetadata("indexed_files", BIGINT),
            new ColumnMetadata("total_files", BIGINT),
            new ColumnMetadata("coverage", DoubleType.DOUBLE));

    @Override
    public String suffix() {
        return "indexes";
    }

    @Override
    public MetadataTable of(Snapshot snapshot) {
        return new MetadataTable() {
            @Override
            public List<ColumnMetadata> columns() {
                return COLUMNS;
            }

            @Override
            public void forEachRow(TupleDomain<Integer> constraint, Consumer<List<?>> output) {
                maintenance.coverage(snapshot).forEach(coverage -> output.accept(row(coverage, snapshot.schema())));
            }
        };
    }

    private static List<?> row(IndexCoverage coverage, TableSchema schema) {
        return List.of(
                coverage.index().name(schema),
                coverage.index().kind().label(),
                (long) coverage.segments(),
                coverage.bytes(),
                coverage.coveredFiles(),
                coverage.files(),
                coverage.files() == 0 ? 1.0 : (double) coverage.coveredFiles() / coverage.files());
    }
}
