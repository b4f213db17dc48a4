package dev.sluice.benchmark.table;

import dev.sluice.benchmark.measure.Folders;
import dev.sluice.benchmark.measure.Query;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * The events table, whose files are in id and time order but listed in random order, and a small table that marks a
 * few of its ids. An event's token is unique and scattered.
 */
public record EventTables(Path events, Path watchlist, long eventRows) {
    public static final int WATCHLIST_ROWS = 99;
    public static final int WATCHED_KEYS = 3;

    /** Part of the folders' names: raise it when the content changes. */
    private static final int REVISION = 1;

    private static final int ROWS_PER_FILE = 5_000;
    private static final List<String> KINDS = List.of("view", "click", "search", "basket", "purchase");
    private static final List<Column> COLUMNS = List.of(
            new Column("id", ColumnType.LONG, id -> id),
            new Column(
                    "ts",
                    ColumnType.TIMESTAMP,
                    id -> Actions.START.plusMillis(id * 1_000 + Scatter.below(1_000, id, 1))),
            new Column("token", ColumnType.STRING, id -> Scatter.hex(id, 2)),
            new Column("user_id", ColumnType.LONG, id -> Scatter.below(1_000_000, id, 3)),
            new Column("kind", ColumnType.STRING, id -> KINDS.get((int) Scatter.below(KINDS.size(), id, 4))),
            new Column("country", ColumnType.STRING, id -> Scatter.country(id, 5)),
            new Column("amount", ColumnType.MONEY, id -> Scatter.money(id, 6)));

    public static EventTables open(Path parent, int files) throws IOException {
        long rows = (long) files * ROWS_PER_FILE;
        String suffix = "-" + files + "-r" + REVISION;
        return new EventTables(
                Folders.generateOnce(parent.resolve("events" + suffix), directory -> generateEvents(directory, files)),
                Folders.generateOnce(
                        parent.resolve("watchlist" + suffix), directory -> generateWatchlist(directory, rows)),
                rows);
    }

    /** Sums over a table of events, which a {@code WHERE} may follow. The hashes of checksum() belong to a version of Trino. */
    public static Query fingerprint(String relation) {
        return new Query("""
            SELECT count(*), sum(id), sum(id % 97 * user_id), sum(id % 89 * amount), sum(CAST(to_unixtime(ts) * 1000 AS bigint) % 1000003),
                   sum(crc32(to_utf8(token))), sum(id % 83 * length(kind)), max(country)
            FROM\s""" + relation, 1);
    }

    private static void generateEvents(Path directory, int files) throws IOException {
        TableWriter writer = new TableWriter(directory, COLUMNS);
        List<DataFile> written = new ArrayList<>(IntStream.range(0, files)
                .parallel()
                .mapToObj(file -> writer.writeData((long) file * ROWS_PER_FILE, ROWS_PER_FILE))
                .toList());
        Collections.shuffle(written, new Random(1));
        writer.create(written);
    }

    /** The watched ids lie far apart, so a filter of their range alone would prune little. */
    private static void generateWatchlist(Path directory, long eventRows) throws IOException {
        int period = WATCHLIST_ROWS / WATCHED_KEYS;
        TableWriter writer = new TableWriter(
                directory,
                List.of(
                        new Column("id", ColumnType.LONG, row -> row * (eventRows / WATCHLIST_ROWS)),
                        new Column(
                                "label",
                                ColumnType.STRING,
                                row -> row % period == period / 2 ? "watched" : "ignored")));
        writer.create(List.of(writer.writeData(0, WATCHLIST_ROWS)));
    }
}
