package dev.sluice.benchmark.workload;

import dev.sluice.benchmark.measure.Builds;
import dev.sluice.benchmark.measure.Client;
import dev.sluice.benchmark.measure.Engine;
import dev.sluice.benchmark.measure.Engines;
import dev.sluice.benchmark.measure.Options;
import dev.sluice.benchmark.measure.Report;
import dev.sluice.benchmark.measure.Run;
import dev.sluice.benchmark.measure.Series;
import dev.sluice.benchmark.table.EventTables;
import dev.sluice.server.S3Server;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Merges of recent keys into the events table on S3, each run on a fresh copy. */
public final class MergeWorkload implements Workload {
    private static final int ROUNDS = 5;
    private static final Duration WARM_UP = Duration.ofSeconds(60);
    private static final Keys FEW = new Keys(10_000, 5_000);
    /** With so many, Trino's default settings give up the dynamic filter. */
    private static final int LARGE_SHARE_PERCENT = 5;

    @Override
    public String name() {
        return "merge";
    }

    @Override
    public String description() {
        return "a small and a large merge into the events table on S3";
    }

    @Override
    public void run(Options options, Report report) throws IOException, SQLException {
        EventTables events = EventTables.open(options.tables(), options.eventFiles());
        try (S3Server s3 = BucketCatalog.emptyStore(options);
                Engines engines = Engines.start(options, Map.of());
                BucketCatalog sluice = BucketCatalog.create(s3, engines.sluice(), "sluice");
                BucketCatalog peer = BucketCatalog.create(s3, engines.peer(), "peer");
                BucketCatalog tunedPeer = peer.tuned("dynamic_filtering_wait_timeout = '10s'")) {
            List<BucketCatalog> both = List.of(sluice, peer);
            List<BucketCatalog> all = List.of(sluice, peer, tunedPeer);
            int share = Math.toIntExact(events.eventRows() * LARGE_SHARE_PERCENT / 100);
            Merge small = Merge.create(events, FEW, both);
            Merge large = Merge.create(events, new Keys(share / 5 * 4, share / 5), both);
            List<Series> earlySmall = Turns.measureEarly(engines, small.name(), small::prepare, both);
            List<Series> earlyLarge = Turns.measureEarly(engines, large.name(), large::prepare, both);

            Map<Client, String> statements = new HashMap<>();
            for (BucketCatalog catalog : all) {
                statements.put(catalog.client(), small.into(catalog, catalog.copy(events.events())));
            }
            engines.warmUpWork(
                    WARM_UP,
                    client -> client.time(statements.get(client)),
                    sluice.client(),
                    peer.client(),
                    tunedPeer.client());

            List<Series> times = Turns.measure(engines, small.name(), ROUNDS, small::prepare, all);
            report.earlyAndSteady(small.name(), earlySmall, 3, times, 3);
            report.comparison(small.name() + ": the peer waits for dynamic filters", times.get(0), times.get(2));
            times = Turns.measure(engines, large.name(), ROUNDS, large::prepare, both);
            report.earlyAndSteady(large.name(), earlyLarge, 0, times, 3);
            double unread = large.percentUnread(sluice);
            report.figure(
                    large.name() + ": target unread",
                    percent(unread),
                    percent(large.percentUnread(peer)),
                    "90%",
                    unread >= 90);
            engines.reportControl(report);
        }
    }

    @Override
    public void compare(Options options, Builds builds, Report report) throws IOException, SQLException {
        EventTables events = EventTables.open(options.tables(), options.eventFiles());
        try (S3Server s3 = BucketCatalog.emptyStore(options)) {
            List<BucketCatalog> both = builds.onBoth(engine -> BucketCatalog.create(s3, engine, engine.name()));
            Merge merge = Merge.create(events, FEW, both);
            builds.compare(
                    report,
                    merge.name(),
                    WARM_UP.dividedBy(3),
                    both,
                    (catalog, _) -> merge.prepare(catalog).perform(catalog));
        }
    }

    private static String percent(double share) {
        return String.format(Locale.ROOT, "%.1f%%", share);
    }

    /** Every other one of the newest ids is updated, so each file that is touched must be copied. */
    private record Keys(int updated, int added) {
        int count() {
            return updated + added;
        }
    }

    /** @param sources the table of changes on each engine */
    private record Merge(EventTables events, Keys keys, Map<Engine, String> sources) {
        static Merge create(EventTables events, Keys keys, List<BucketCatalog> catalogs) throws SQLException {
            String rows = """
                SELECT id, TIMESTAMP '2030-01-01 00:00:00.000 UTC' + id %% 1000 * INTERVAL '1' SECOND AS ts, to_hex(md5(to_big_endian_64(id))) AS token,
                       id %% 1000 AS user_id, 'refund' AS kind, 'NZ' AS country, CAST(id %% 500 AS decimal(12, 2)) AS amount
                FROM (SELECT %1$d - 2 * sequential_number FROM TABLE(sequence(1, %2$d))
                      UNION ALL SELECT %1$d + sequential_number FROM TABLE(sequence(1, %3$d))) AS t (id)""".formatted(events.eventRows(), keys.updated(), keys.added());
            Map<Engine, String> sources = new HashMap<>();
            for (BucketCatalog catalog : catalogs) {
                String table = catalog.newName();
                catalog.client()
                        .execute("CREATE TABLE %s %s AS %s".formatted(table, catalog.withLocation(table), rows));
                sources.put(catalog.client().engine(), table);
            }
            return new Merge(events, keys, sources);
        }

        String name() {
            return String.format(Locale.ROOT, "%,d keys", keys.count());
        }

        String into(BucketCatalog catalog, String table) {
            return """
            MERGE INTO %s e USING %s c ON e.id = c.id
            WHEN MATCHED THEN UPDATE SET kind = c.kind, amount = c.amount
            WHEN NOT MATCHED THEN INSERT VALUES (c.id, c.ts, c.token, c.user_id, c.kind, c.country, c.amount)""".formatted(table, sources.get(catalog.client().engine()));
        }

        Turns.Trial prepare(BucketCatalog catalog) throws IOException, SQLException {
            String table = catalog.copy(events.events());
            return new Turns.Trial(List.of(into(catalog, table)), () -> {
                // The files that were touched, and as many before them.
                long first = events.eventRows() - 4L * keys.updated();
                Run rows = catalog.client().query(EventTables.fingerprint(table + " WHERE id >= " + first));
                catalog.drop(table);
                return rows;
            });
        }

        double percentUnread(BucketCatalog catalog) throws IOException, SQLException {
            String table = catalog.copy(events.events());
            long read = catalog.client().rowsReadBy(into(catalog, table)) - keys.count();
            catalog.drop(table);
            return 100 * (1 - (double) read / events.eventRows());
        }
    }
}
