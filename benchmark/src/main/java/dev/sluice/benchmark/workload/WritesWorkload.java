package dev.sluice.benchmark.workload;

import dev.sluice.benchmark.measure.Builds;
import dev.sluice.benchmark.measure.Engines;
import dev.sluice.benchmark.measure.Folders;
import dev.sluice.benchmark.measure.Options;
import dev.sluice.benchmark.measure.Query;
import dev.sluice.benchmark.measure.Report;
import dev.sluice.benchmark.measure.Run;
import dev.sluice.benchmark.measure.Series;
import dev.sluice.benchmark.table.EventTables;
import dev.sluice.server.S3Server;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A merge, a compaction and a bulk load of the events table on S3, each run on a fresh copy. */
public final class WritesWorkload implements Workload {
    private static final int LONG_ROUNDS = 3;
    private static final int MERGE_ROUNDS = 5;
    private static final Duration MERGE_WARM_UP = Duration.ofSeconds(60);
    /** Every other one of the newest ids is updated, so each file that is touched must be copied. */
    private static final int UPDATED_KEYS = 10_000;

    private static final int NEW_KEYS = 5_000;
    private static final String MERGE = """
            MERGE INTO %s e USING %s c ON e.id = c.id
            WHEN MATCHED THEN UPDATE SET kind = c.kind, amount = c.amount
            WHEN NOT MATCHED THEN INSERT VALUES (c.id, c.ts, c.token, c.user_id, c.kind, c.country, c.amount)""";
    /** Not checksum(), whose hashes belong to a version of Trino. */
    private static final String FINGERPRINT = """
            SELECT count(*), sum(id), sum(id % 97 * user_id), sum(id % 89 * amount), sum(CAST(to_unixtime(ts) * 1000 AS bigint) % 1000003),
                   sum(crc32(to_utf8(token))), sum(id % 83 * length(kind)), max(country)
            FROM\s""";

    @Override
    public String name() {
        return "writes";
    }

    @Override
    public String description() {
        return "a merge, an optimize and a copy of the events table on S3";
    }

    @Override
    public void run(Options options, Report report) throws IOException, SQLException {
        EventTables events = EventTables.open(options.tables(), options.eventFiles());
        Path home = options.directory().resolve("writes");
        Folders.delete(home);
        try (S3Server s3 = S3Server.start(home);
                Engines engines = Engines.start(options, Map.of());
                BucketCatalog sluice = BucketCatalog.create(s3, engines.sluice(), "sluice");
                BucketCatalog peer = BucketCatalog.create(s3, engines.peer(), "peer");
                BucketCatalog tunedPeer = peer.tuned("dynamic_filtering_wait_timeout = '10s'");
                BucketCatalog unmeasuredPeer =
                        peer.tuned("unmeasured", "extended_statistics_collect_on_write = false")) {
            Map<BucketCatalog, String> changes = new HashMap<>();
            changes.put(sluice, createChanges(sluice, events));
            changes.put(peer, createChanges(peer, events));
            changes.put(tunedPeer, changes.get(peer));
            warmUpMerge(sluice, events, changes.get(sluice), MERGE_WARM_UP);
            warmUpMerge(peer, events, changes.get(peer), MERGE_WARM_UP.dividedBy(3));
            warmUpMerge(
                    tunedPeer,
                    events,
                    changes.get(peer),
                    MERGE_WARM_UP.multipliedBy(2).dividedBy(3));
            List<BucketCatalog> merging = List.of(sluice, peer, tunedPeer);
            // A repeated merge inserts nothing and meets no new file, so that code is still cold.
            measureMerge(engines, "MERGE, untimed", events, changes, merging);
            List<Series> times = measureMerge(engines, "MERGE", events, changes, merging);
            report.comparison("MERGE: both by default", times.get(0), times.get(1), 3);
            report.comparison("MERGE: the peer waits for dynamic filters", times.get(0), times.get(2));
            engines.reportControl(report);

            Comparison comparison = new Comparison(engines, report, events);
            comparison.measure("optimize", 1.2, WritesWorkload::optimize, List.of(sluice, peer));
            List<Series> loads = comparison.measure(
                    "CREATE TABLE AS", 1.1, WritesWorkload::load, List.of(sluice, peer, unmeasuredPeer));
            report.comparison("CREATE TABLE AS: the peer keeps no statistics", loads.get(0), loads.get(2));
        }
    }

    @Override
    public void compare(Options options, Builds builds, Report report) throws IOException, SQLException {
        EventTables events = EventTables.open(options.tables(), options.eventFiles());
        Path home = options.directory().resolve("writes");
        Folders.delete(home);
        try (S3Server s3 = S3Server.start(home)) {
            List<BucketCatalog> both = builds.onBoth(engine -> BucketCatalog.create(s3, engine, engine.name()));
            Map<BucketCatalog, String> changes = new HashMap<>();
            for (BucketCatalog catalog : both) {
                changes.put(catalog, createChanges(catalog, events));
            }
            Duration warmUp = MERGE_WARM_UP.dividedBy(3);
            builds.compare(
                    report,
                    "optimize",
                    warmUp,
                    both,
                    (catalog, _) -> optimize(catalog, events, new HashMap<>()).perform(catalog));
            builds.compare(
                    report,
                    "CREATE TABLE AS",
                    Duration.ZERO,
                    both,
                    (catalog, _) -> load(catalog, events, new HashMap<>()).perform(catalog));
            builds.compare(
                    report,
                    "MERGE",
                    warmUp,
                    both,
                    (catalog, _) -> merge(catalog, events, changes.get(catalog)).perform(catalog));
        }
    }

    private interface Rewrite {
        /** @param written gets a description of the files that the statement leaves */
        Turns.Trial prepare(BucketCatalog catalog, EventTables events, Map<BucketCatalog, String> written)
                throws IOException, SQLException;
    }

    private record Comparison(Engines engines, Report report, EventTables events) {
        /** Reports the first two catalogs, which are Sluice and the default peer, and gives the times of all. */
        List<Series> measure(String work, double target, Rewrite rewrite, List<BucketCatalog> catalogs)
                throws IOException, SQLException {
            List<BucketCatalog> both = catalogs.subList(0, 2);
            Map<BucketCatalog, String> written = new HashMap<>();
            Turns.measure(engines, work + ", untimed", 1, catalog -> rewrite.prepare(catalog, events, written), both);
            List<Series> times = Turns.measure(
                    engines, work, LONG_ROUNDS, catalog -> rewrite.prepare(catalog, events, written), catalogs);
            report.comparison(work, times.get(0), times.get(1), target);
            report.figure(work + ": files written", written.get(both.get(0)), written.get(both.get(1)));
            return times;
        }
    }

    private static Turns.Trial load(BucketCatalog catalog, EventTables events, Map<BucketCatalog, String> written)
            throws IOException, SQLException {
        String source = catalog.copy(events.events());
        String table = catalog.newName();
        return new Turns.Trial(
                List.of("CREATE TABLE %s %s AS SELECT * FROM %s".formatted(table, catalog.withLocation(table), source)),
                () -> {
                    catalog.drop(source);
                    return inspect(catalog, table, written);
                });
    }

    private static Turns.Trial optimize(BucketCatalog catalog, EventTables events, Map<BucketCatalog, String> written)
            throws IOException, SQLException {
        String table = catalog.copy(events.events());
        return new Turns.Trial(
                List.of("ALTER TABLE %s EXECUTE optimize".formatted(table)), () -> inspect(catalog, table, written));
    }

    private static Run inspect(BucketCatalog catalog, String table, Map<BucketCatalog, String> written)
            throws IOException, SQLException {
        Query files = new Query(
                "SELECT format('%d, of %d MB together', count(*), sum(size) / 1000000) FROM (SELECT DISTINCT \"$path\", \"$file_size\" AS size FROM "
                        + table + ")",
                1);
        written.put(catalog, (String)
                catalog.client().query(files).rows().getFirst().getFirst());
        Run rows = catalog.client().query(new Query(FINGERPRINT + table, 1));
        catalog.drop(table);
        return rows;
    }

    private static String createChanges(BucketCatalog catalog, EventTables events) throws SQLException {
        String rows = """
            SELECT id, TIMESTAMP '2030-01-01 00:00:00.000 UTC' + id %% 1000 * INTERVAL '1' SECOND AS ts, to_hex(md5(to_big_endian_64(id))) AS token,
                   id %% 1000 AS user_id, 'refund' AS kind, 'NZ' AS country, CAST(id %% 500 AS decimal(12, 2)) AS amount
            FROM (SELECT %1$d - 2 * n FROM UNNEST(sequence(1, %2$d)) AS t (n)
                  UNION ALL SELECT %1$d + n FROM UNNEST(sequence(1, %3$d)) AS t (n)) AS t (id)""".formatted(events.eventRows(), UPDATED_KEYS, NEW_KEYS);
        String table = catalog.newName();
        catalog.client().execute("CREATE TABLE %s %s AS %s".formatted(table, catalog.withLocation(table), rows));
        return table;
    }

    private static void warmUpMerge(BucketCatalog catalog, EventTables events, String changes, Duration span)
            throws IOException, SQLException {
        Report.progress("Warming up %s for %d s".formatted(catalog.name(), span.toSeconds()));
        String table = catalog.copy(events.events());
        for (double seconds = 0; seconds < span.toSeconds(); ) {
            seconds += catalog.client().time(MERGE.formatted(table, changes)).seconds();
        }
        catalog.drop(table);
    }

    private static List<Series> measureMerge(
            Engines engines,
            String work,
            EventTables events,
            Map<BucketCatalog, String> changes,
            List<BucketCatalog> catalogs)
            throws IOException, SQLException {
        return Turns.measure(
                engines, work, MERGE_ROUNDS, catalog -> merge(catalog, events, changes.get(catalog)), catalogs);
    }

    private static Turns.Trial merge(BucketCatalog catalog, EventTables events, String changes)
            throws IOException, SQLException {
        String table = catalog.copy(events.events());
        return new Turns.Trial(List.of(MERGE.formatted(table, changes)), () -> {
            // The files that were touched, and as many before them.
            Run rows = catalog.client()
                    .query(new Query(
                            FINGERPRINT + table + " WHERE id >= " + (events.eventRows() - 4 * UPDATED_KEYS), 1));
            catalog.drop(table);
            return rows;
        });
    }
}
