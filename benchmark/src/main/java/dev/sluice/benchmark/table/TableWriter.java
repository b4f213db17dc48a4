package dev.sluice.benchmark.table;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import io.airlift.units.DataSize;
import io.trino.spi.type.RowType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Writes the files of a Delta table, without either of the connectors that are compared. */
final class TableWriter {
    private static final int SAMPLED_ROWS = 4;

    private final Path directory;
    private final List<Column> columns;

    private final List<Column> partitionColumns;

    TableWriter(Path directory, List<Column> columns) {
        this(directory, columns, List.of());
    }

    /** A file's partition is that of its first row. */
    TableWriter(Path directory, List<Column> columns, List<Column> partitionColumns) {
        this.partitionColumns = partitionColumns;
        this.directory = directory;
        this.columns = columns;
    }

    /** Writes the rows whose ids start at {@code firstId}. */
    DataFile writeData(long firstId, int rows) {
        FileStatistics statistics = new FileStatistics(columns, rows);
        Path file = directory.resolve(fileName(firstId));
        try {
            Files.createDirectories(file.getParent());
            try (ParquetFile parquet =
                    new ParquetFile(file, CheckpointSchema.dataRow(columns), ParquetFile.USUAL_ROW_GROUPS)) {
                for (long id = firstId; id < firstId + rows; id++) {
                    long row = id;
                    parquet.write(column -> statistics.generate(column, row));
                }
            }
            return new DataFile(fileName(firstId), Files.size(file), statistics, partition(firstId));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A file that only the log knows. Its bounds are those of a few rows, the first and last among them. */
    DataFile describeData(long firstId, int rows) {
        FileStatistics statistics = new FileStatistics(columns, rows);
        for (int sample = 0; sample < SAMPLED_ROWS; sample++) {
            for (int column = 0; column < columns.size(); column++) {
                statistics.generate(column, firstId + (rows - 1L) * sample / (SAMPLED_ROWS - 1));
            }
        }
        return new DataFile(
                fileName(firstId),
                rows * 70L + Scatter.below(rows * 10L, firstId, 102),
                statistics,
                partition(firstId));
    }

    /** The first commit of a new table. */
    void create(List<DataFile> files) throws IOException {
        writeCommit(
                0,
                Stream.concat(
                        Stream.of(
                                Actions.protocol(), Actions.metadata(columns, partitionColumns, StatisticsFormat.JSON)),
                        adds(files)));
    }

    void append(long version, List<DataFile> files) throws IOException {
        writeCommit(version, adds(files));
    }

    void writeCheckpoint(
            long version, int files, IntFunction<DataFile> fileAt, StatisticsFormat format, DataSize rowGroups)
            throws IOException {
        RowType schema = CheckpointSchema.of(columns, partitionColumns, format);
        try (ParquetFile parquet =
                new ParquetFile(logFile("%020d.checkpoint.parquet".formatted(version)), schema, rowGroups)) {
            writeAction(parquet, schema, Actions.protocol());
            writeAction(parquet, schema, Actions.metadata(columns, partitionColumns, format));
            for (int index = 0; index < files; index++) {
                writeAction(parquet, schema, Actions.checkpointAdd(fileAt.apply(index), format));
            }
        }
        Files.writeString(
                logFile("_last_checkpoint"), Actions.json(ImmutableMap.of("version", version, "size", files + 2)));
    }

    void deleteCommit(long version) throws IOException {
        Files.delete(commitFile(version));
    }

    private void writeCommit(long version, Stream<Map<String, Object>> actions) throws IOException {
        Files.write(
                commitFile(version),
                Stream.concat(Stream.of(Actions.commitInfo(version)), actions)
                        .map(Actions::json)
                        .toList());
    }

    private Path commitFile(long version) throws IOException {
        return logFile("%020d.json".formatted(version));
    }

    private Path logFile(String name) throws IOException {
        return Files.createDirectories(directory.resolve("_delta_log")).resolve(name);
    }

    private static void writeAction(ParquetFile parquet, RowType schema, Map<String, Object> action)
            throws IOException {
        parquet.write(
                column -> action.get(schema.getFields().get(column).getName().orElseThrow()));
    }

    private static Stream<Map<String, Object>> adds(List<DataFile> files) {
        return files.stream().map(Actions::add);
    }

    private Map<String, Object> partition(long firstId) {
        return partitionColumns.stream()
                .collect(toImmutableMap(
                        Column::name, column -> column.valueOfRow().apply(firstId)));
    }

    /** As Spark names its files. */
    String fileName(long firstId) {
        StringBuilder folder = new StringBuilder();
        partition(firstId)
                .forEach((column, value) ->
                        folder.append(column).append('=').append(value).append('/'));
        return folder + "part-" + Strings.padStart(Long.toString(Scatter.below(200, firstId, 99)), 5, '0') + "-"
                + Scatter.uuid(firstId, 100) + "-c000.snappy.parquet";
    }
}
