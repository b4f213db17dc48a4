package dev.sluice.benchmark.table;

import dev.sluice.benchmark.measure.Folders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The log of an everyday table: ten commits of ten files, their checkpoint, and two more commits. No data file exists. */
public final class ListedTable {
    public static final int COLUMNS = 20;

    /** Part of the folder's name: raise it when the content changes. */
    private static final int REVISION = 1;

    private static final int CHECKPOINT_VERSION = 10;
    private static final int LAST_VERSION = 12;
    private static final int FILES_PER_COMMIT = 10;
    private static final int ROWS_PER_FILE = 1_000;

    private ListedTable() {}

    public static Path open(Path parent) throws IOException {
        return Folders.generateOnce(parent.resolve("listed-r" + REVISION), ListedTable::generate);
    }

    private static void generate(Path directory) throws IOException {
        TableWriter writer = new TableWriter(
                directory,
                IntStream.range(0, COLUMNS).mapToObj(ListedTable::column).toList());
        List<DataFile> files = LongStream.range(0, LAST_VERSION * FILES_PER_COMMIT)
                .mapToObj(file -> writer.describeData(file * ROWS_PER_FILE, ROWS_PER_FILE))
                .toList();
        writer.create(List.of());
        for (int version = 1; version <= LAST_VERSION; version++) {
            writer.append(version, files.subList((version - 1) * FILES_PER_COMMIT, version * FILES_PER_COMMIT));
        }
        writer.writeCheckpoint(
                CHECKPOINT_VERSION,
                CHECKPOINT_VERSION * FILES_PER_COMMIT,
                files::get,
                StatisticsFormat.JSON,
                ParquetFile.USUAL_ROW_GROUPS);
    }

    private static Column column(int number) {
        return switch (number % 3) {
            case 0 -> new Column("key_" + number, ColumnType.LONG, id -> id);
            case 1 -> new Column("name_" + number, ColumnType.STRING, id -> Scatter.hex(id, number));
            default -> new Column("amount_" + number, ColumnType.MONEY, id -> Scatter.money(id, number));
        };
    }
}
