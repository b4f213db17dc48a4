package dev.sluice.optimizeprocedure.compaction;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import dev.sluice.datafile.column.RowTracking;
import dev.sluice.datafile.sort.OrderColumn;
import dev.sluice.datafile.write.WriteTarget;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.TableHeader;
import io.trino.spi.type.Type;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What the readers and writers of a rewrite know of the table. Their pages hold its columns, then those of row tracking. */
public record Rewrite(WriteTarget target, Optional<RowTracking> tracking, Goal goal) {
    /** What a Parquet file spends on each column whatever its rows, roughly. */
    private static final long OVERHEAD_BYTES_PER_COLUMN = 120;

    /** Values are only copied, so the table's constraints and expressions play no part. */
    public static Rewrite of(TableHeader header, Goal goal) {
        Set<List<String>> keys =
                ImmutableSet.copyOf(Lists.transform(goal.arrangement().keys(), OrderColumn::physicalPath));
        return new Rewrite(WriteTarget.of(header, keys), RowTracking.of(header), goal);
    }

    public TableSchema schema() {
        return target.schema();
    }

    List<DeltaField> trackingColumns() {
        return tracking.map(RowTracking::columns).orElse(List.of());
    }

    List<Type> pageTypes(TypeMapping exact) {
        return Stream.concat(schema().struct().fields().stream(), trackingColumns().stream())
                .map(column -> exact.toTrino(column.type()))
                .toList();
    }

    /** A guess at the size of the files' live rows once they are rewritten. */
    double expectedBytes(FileGroup group) {
        long overhead = OVERHEAD_BYTES_PER_COLUMN * (schema().leafColumns().size() + 1);
        return group.files().stream()
                .filter(file -> file.liveRows() > 0)
                .mapToDouble(file -> Math.max((double) (file.size() - overhead), file.size() / 10.0)
                        * file.liveRows()
                        / file.rowCount().orElseThrow())
                .sum();
    }

    Output output(FileGroup group) {
        return new Output(group.partition(), expectedBytes(group) / Math.max(1, group.liveRows()));
    }

    int expectedFiles(FileGroup group) {
        return FileCutter.count(expectedBytes(group), goal.targetBytes());
    }

    /** What a writer must know of a bucket besides its rows. */
    public record Output(Partition partition, double bytesPerRow) {}
}
