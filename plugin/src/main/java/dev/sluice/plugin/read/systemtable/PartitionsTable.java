package dev.sluice.plugin.read.systemtable;

import static io.trino.spi.type.BigintType.BIGINT;

import com.google.common.collect.Streams;
import dev.sluice.log.bounds.ColumnBounds;
import dev.sluice.log.bounds.ColumnSummary;
import dev.sluice.log.files.DecodeBudget;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.snapshot.Snapshot;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One row for each partition that has a live file; none for an unpartitioned table. */
record PartitionsTable(Snapshot snapshot, BoundsLayout layout) implements MetadataTable {

    @Override
    public List<ColumnMetadata> columns() {
        return Streams.concat(
                        layout.partitionColumn(),
                        Stream.of(new ColumnMetadata("file_count", BIGINT), new ColumnMetadata("total_size", BIGINT)),
                        layout.boundsColumn("data"))
                .toList();
    }

    @Override
    public void forEachRow(TupleDomain<Integer> constraint, Consumer<List<?>> output) {
        if (snapshot.schema().partitionColumnNames().isEmpty()) {
            return;
        }
        // Keyed by value, since writers spell one partition in several ways.
        Map<List<Object>, Totals> partitions = new ConcurrentHashMap<>();
        snapshot.scanAll(chunk -> {
            FileChunk files = chunk.files();
            List<ColumnBounds> bounds = files.dataBounds(layout.boundedColumns(), DecodeBudget.none());
            chunk.live().stream()
                    .forEach(position -> partitions
                            .computeIfAbsent(layout.partition(files, position), _ -> new Totals(layout.newSummaries()))
                            .add(files.size(position), bounds, position));
        });
        partitions.forEach((partition, totals) -> output.accept(totals.row(partition)));
    }

    private static final class Totals {
        private final List<ColumnSummary> summaries;
        private long files;
        private long bytes;

        Totals(List<ColumnSummary> summaries) {
            this.summaries = summaries;
        }

        synchronized void add(long size, List<ColumnBounds> bounds, int position) {
            files++;
            bytes += size;
            BoundsLayout.add(summaries, bounds, position);
        }

        synchronized List<?> row(List<Object> partition) {
            return BoundsLayout.row(partition, files, bytes, BoundsLayout.bounds(summaries));
        }
    }
}
