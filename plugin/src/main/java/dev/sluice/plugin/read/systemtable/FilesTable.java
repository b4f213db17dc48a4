package dev.sluice.plugin.read.systemtable;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.Streams;
import dev.sluice.log.bounds.ColumnBounds;
import dev.sluice.log.bounds.ColumnSummary;
import dev.sluice.log.files.DecodeBudget;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.snapshot.Snapshot;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One row for each live file. */
record FilesTable(Snapshot snapshot, BoundsLayout layout) implements MetadataTable {

    @Override
    public List<ColumnMetadata> columns() {
        Stream<ColumnMetadata> plain = Stream.of(
                new ColumnMetadata("path", VARCHAR),
                new ColumnMetadata("size", BIGINT),
                new ColumnMetadata("modified_time", TIMESTAMP_TZ_MILLIS),
                new ColumnMetadata("rows", BIGINT),
                new ColumnMetadata("deleted_rows", BIGINT));
        return Streams.concat(plain, layout.partitionColumn(), layout.boundsColumn("bounds"))
                .toList();
    }

    @Override
    public void forEachRow(TupleDomain<Integer> constraint, Consumer<List<?>> output) {
        snapshot.scanAll(chunk -> {
            FileChunk files = chunk.files();
            // Every column is decoded, which no scan needs kept.
            List<ColumnBounds> bounds = files.dataBounds(layout.boundedColumns(), DecodeBudget.none());
            chunk.live().stream().forEach(position -> {
                List<ColumnSummary> summaries = layout.newSummaries();
                BoundsLayout.add(summaries, bounds, position);
                output.accept(BoundsLayout.row(
                        snapshot.storage().resolve(files.path(position)).toString(),
                        files.size(position),
                        Rows.time(files.modificationTime(position)),
                        files.rowCount(position),
                        files.deletedRowCount(position),
                        layout.partition(files, position),
                        BoundsLayout.bounds(summaries)));
            });
        });
    }
}
