package dev.sluice.benchmark.workload;

import dev.sluice.benchmark.measure.Client;
import dev.sluice.benchmark.measure.Engines;
import dev.sluice.benchmark.measure.Options;
import dev.sluice.benchmark.measure.Query;
import dev.sluice.benchmark.measure.Series;
import dev.sluice.benchmark.table.StatisticsFormat;
import dev.sluice.benchmark.table.WideTable;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Lookups in a wide table, by engines that so far know only a small table of the same shape. */
final class WideLookups {
    static final int ROUNDS = 3;

    private static final int SMALL_FILES = 2_000;
    private static final Duration WARM_UP = Duration.ofSeconds(12);

    private final WideTable wide;
    private final WideTable small;

    WideLookups(Options options, StatisticsFormat format) throws IOException {
        wide = WideTable.createEmpty(options.tables(), "wide", options.wideFiles(), format);
        small = WideTable.createEmpty(options.tables(), "small", SMALL_FILES, format);
    }

    WideTable table() {
        return wide;
    }

    Map<String, Path> locations() {
        return Map.of("wide", wide.directory(), "small", small.directory());
    }

    /** Registering a table may load it, so the tables get their files only now. */
    void fill(Client... clients) throws IOException, SQLException {
        wide.fill();
        small.fill();
        for (Client client : clients) {
            client.flush();
        }
    }

    /** Half the time the small table is new to the engines, or the first query would time code that has hardly run. */
    void warmUp(Engines engines, Client... clients) throws SQLException {
        Query query = lookup("small", small.lookupId());
        engines.warmUpWork(WARM_UP, client -> client.queryFlushed(query), clients);
        engines.warmUp(WARM_UP, query, clients);
    }

    /** The lookup in the wide table. */
    Query query() {
        return lookup("wide", wide.lookupId());
    }

    /** Commits a file, and gives the lookup that needs it. */
    Query queryOfNewCommit() {
        return lookup("wide", wide.commitNewFile());
    }

    List<Series> first(Engines engines, Client... clients) throws SQLException {
        return engines.measureFirst("first query", query(), clients);
    }

    List<Series> again(Engines engines, Client... clients) throws SQLException {
        return engines.measure("the same again", ROUNDS, _ -> query(), clients);
    }

    List<Series> afterCommit(Engines engines, Client... clients) throws SQLException {
        return engines.measure("after a commit", ROUNDS, _ -> queryOfNewCommit(), clients);
    }

    String perFile(long bytes) {
        return bytes / wide.files() + " bytes";
    }

    static Query lookup(String table, long id) {
        return new Query("SELECT * FROM " + table + " WHERE id = " + id, 1);
    }
}
