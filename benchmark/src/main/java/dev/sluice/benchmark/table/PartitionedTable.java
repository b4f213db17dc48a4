package dev.sluice.benchmark.table;

import dev.sluice.benchmark.measure.Folders;
import io.airlift.units.DataSize;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * A checkpoint that names one file in each of many partitions. Only the file of one partition exists.
 *
 * @param ordered whether the checkpoint is cut into small row groups, each with its own range of partitions
 */
public record PartitionedTable(Path directory, int partitions, boolean ordered) {
    public static final int ROWS_PER_PARTITION = 33;

    /** Part of the folder's name: raise it when the content changes. */
    private static final int REVISION = 1;

    private static final long CHECKPOINT_VERSION = 1_000;
    private static final DataSize SMALL_ROW_GROUPS = DataSize.of(1, DataSize.Unit.MEGABYTE);
    private static final Column PARTITION = new Column("part", ColumnType.LONG, id -> id / ROWS_PER_PARTITION);
    private static final List<Column> COLUMNS = List.of(
            new Column("id", ColumnType.LONG, id -> id),
            new Column("country", ColumnType.STRING, id -> Scatter.country(id, 1)),
            new Column("amount", ColumnType.MONEY, id -> Scatter.money(id, 2)));

    public static PartitionedTable open(Path parent, int partitions, boolean ordered) throws IOException {
        Path directory = Folders.generateOnce(
                parent.resolve("partitioned-" + partitions + (ordered ? "-ordered" : "") + "-r" + REVISION),
                target -> new PartitionedTable(target, partitions, ordered).generate());
        return new PartitionedTable(directory, partitions, ordered);
    }

    /** The value of {@code part} whose file exists. */
    public int lookupPartition() {
        return partitions / 3 * 2;
    }

    private void generate() throws IOException {
        TableWriter writer = new TableWriter(directory, COLUMNS, List.of(PARTITION));
        writer.writeCheckpoint(
                CHECKPOINT_VERSION,
                partitions,
                partition -> file(writer, partition),
                StatisticsFormat.JSON,
                ordered ? SMALL_ROW_GROUPS : ParquetFile.USUAL_ROW_GROUPS);
        writer.append(CHECKPOINT_VERSION, List.of(file(writer, partitions - 1)));
    }

    private DataFile file(TableWriter writer, int partition) {
        long firstId = (long) partition * ROWS_PER_PARTITION;
        return partition == lookupPartition()
                ? writer.writeData(firstId, ROWS_PER_PARTITION)
                : writer.describeData(firstId, ROWS_PER_PARTITION);
    }
}
