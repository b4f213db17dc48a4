package dev.sluice.benchmark.table;

import dev.sluice.benchmark.measure.Folders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * A checkpoint that names very many files, with ids ascending across them, and five later commits. Only the files that
 * a lookup needs exist, so an engine that prunes too little fails.
 */
public final class WideTable {
    /** Part of the folder's name: raise it when the content changes. */
    private static final int REVISION = 1;

    private static final int IDS_PER_FILE = 20_000;
    private static final long CHECKPOINT_VERSION = 1_000;
    private static final int LATER_COMMITS = 5;
    private static final List<Column> COLUMNS = List.of(
            new Column("id", ColumnType.LONG, id -> id),
            new Column("ts", ColumnType.TIMESTAMP, WideTable::time),
            new Column("day", ColumnType.DAY, id -> LocalDate.ofInstant(time(id), ZoneOffset.UTC)),
            new Column("user_id", ColumnType.LONG, id -> Scatter.below(1_000_000_000, id, 1)),
            new Column("session", ColumnType.STRING, id -> Scatter.hex(id, 2) + Scatter.hex(id, 3)),
            new Column("country", ColumnType.STRING, id -> Scatter.country(id, 4)),
            new Column(
                    "referrer",
                    ColumnType.STRING,
                    id -> Scatter.below(4, id, 5) == 0 ? null : "/items/" + Scatter.below(100_000_000, id, 6)),
            new Column("quantity", ColumnType.INTEGER, id -> (int) Scatter.below(1_000, id, 7)),
            new Column("amount", ColumnType.MONEY, id -> Scatter.money(id, 8)),
            new Column("score", ColumnType.DOUBLE, id -> (Scatter.bits(id, 9) >>> 11) * 0x1.0p-53));

    private final Path directory;
    private final Path generated;
    private final int files;
    private final TableWriter writer;
    private int commits = LATER_COMMITS;

    private WideTable(Path directory, Path generated, int files) {
        this.directory = directory;
        this.generated = generated;
        this.files = files;
        this.writer = new TableWriter(directory, COLUMNS);
    }

    /** A table for one run to change, which has the schema but no files until {@link #fill()}. */
    public static WideTable createEmpty(Path parent, String name, int files, StatisticsFormat format)
            throws IOException {
        String folder = "wide-%d-%s-r%d".formatted(files, format.name().toLowerCase(Locale.ROOT), REVISION);
        Path generated = Folders.generateOnce(
                parent.resolve(folder), target -> new WideTable(target, target, files).generate(format));
        Path directory = parent.resolve(name + "-in-use");
        Folders.delete(directory);
        WideTable table = new WideTable(directory, generated, files);
        table.writer.create(List.of());
        return table;
    }

    /** Brings in the generated files, as if a writer had committed them and then cleaned up the log. */
    public void fill() throws IOException {
        try (Stream<Path> paths = Files.walk(generated)) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                Path copy = directory.resolve(generated.relativize(file));
                // The one file that a writer may change in place.
                if (file.endsWith("_last_checkpoint")) {
                    Files.copy(file, copy);
                } else {
                    Files.createLink(copy, file);
                }
            }
        }
        writer.deleteCommit(0);
    }

    /** Puts an old, empty file in the place of each that is missing, for work that lists files and reads none. */
    public void createPlaceholders() throws IOException {
        for (int file = 0; file < files + commits; file++) {
            if (file != lookupFile()) {
                createOldFile(file);
            }
        }
    }

    /** Old, empty files that the log does not name. */
    public void createOrphans(int count) throws IOException {
        for (int orphan = 1; orphan <= count; orphan++) {
            createOldFile(-orphan);
        }
    }

    public long countDataFiles() throws IOException {
        try (Stream<Path> paths = Files.list(directory)) {
            return paths.filter(path -> path.toString().endsWith(".parquet")).count();
        }
    }

    public Path directory() {
        return directory;
    }

    /** The files that the checkpoint names. */
    public int files() {
        return files;
    }

    /** An id in the one file of the checkpoint that exists. */
    public long lookupId() {
        return firstId(lookupFile()) + 1_234;
    }

    /** Commits one more file as another writer would, and gives an id that only this file holds. */
    public long commitNewFile() {
        commits++;
        int file = files + commits - 1;
        try {
            writer.append(CHECKPOINT_VERSION + commits, List.of(writer.writeData(firstId(file), rows(file))));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return firstId(file) + 1_234;
    }

    private void generate(StatisticsFormat format) throws IOException {
        writer.writeCheckpoint(CHECKPOINT_VERSION, files, this::file, format, ParquetFile.USUAL_ROW_GROUPS);
        // Log cleanup keeps the checkpoint's own commit, which added its last file.
        for (int commit = 0; commit <= LATER_COMMITS; commit++) {
            writer.append(CHECKPOINT_VERSION + commit, List.of(file(files + commit - 1)));
        }
    }

    private DataFile file(int index) {
        return index == lookupFile()
                ? writer.writeData(firstId(index), rows(index))
                : writer.describeData(firstId(index), rows(index));
    }

    private void createOldFile(int index) throws IOException {
        Files.setLastModifiedTime(
                Files.createFile(directory.resolve(writer.fileName(firstId(index)))), FileTime.from(Actions.START));
    }

    private int lookupFile() {
        return files / 3 * 2;
    }

    private static long firstId(int file) {
        return (long) file * IDS_PER_FILE + Scatter.below(IDS_PER_FILE / 2, file, 10);
    }

    private static int rows(int file) {
        return IDS_PER_FILE / 4 + (int) Scatter.below(IDS_PER_FILE / 4, file, 11);
    }

    private static Instant time(long id) {
        return Actions.START.plusMillis(id + Scatter.below(5_000, id, 12));
    }
}
