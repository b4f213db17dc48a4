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

    void fill() throws IOException {
        wide.fill();
        small.fill();
    }

    /** Registering a table may load it, so the tables get their files only now. */
    void warmUp(Engines engines, Client sluice, Client peer) throws IOException, SQLException {
        fill();
        for (Client client : List.of(sluice, peer)) {
            client.execute("CALL system.flush_metadata_cache()");
        }
        engines.warmUp(WARM_UP, lookup("small", small.lookupId()), sluice, peer);
    }

    /** The lookup in the wide table. */
    Query query() {
        return lookup("wide", wide.lookupId());
    }

    List<Series> first(Engines engines, Client... clients) throws SQLException {
        return engines.measure("first query", 1, _ -> query(), clients);
    }

    List<Series> again(Engines engines, Client... clients) throws SQLException {
        return engines.measure("the same again", ROUNDS, _ -> query(), clients);
    }

    List<Series> afterCommit(Engines engines, Client... clients) throws SQLException {
        return engines.measure("after a commit", ROUNDS, _ -> lookup("wide", wide.commitNewFile()), clients);
    }

    String perFile(long bytes) {
        return bytes / wide.files() + " bytes";
    }

    static Query lookup(String table, long id) {
        return new Query("SELECT * FROM " + table + " WHERE id = " + id, 1);
    }
}
