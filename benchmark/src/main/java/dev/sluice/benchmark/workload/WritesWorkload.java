package dev.sluice.benchmark.workload;

import dev.sluice.benchmark.measure.Builds;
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
import java.util.Map;

/** A bulk load and a compaction of the events table on S3, each run on a fresh copy. */
public final class WritesWorkload implements Workload {
    private static final int ROUNDS = 3;

    @Override
    public String name() {
        return "writes";
    }

    @Override
    public String description() {
        return "a copy and an optimize of the events table on S3";
    }

    @Override
    public void run(Options options, Report report) throws IOException, SQLException {
        EventTables events = EventTables.open(options.tables(), options.eventFiles());
        try (S3Server s3 = BucketCatalog.emptyStore(options);
                Engines engines = Engines.start(options, Map.of());
                BucketCatalog sluice = BucketCatalog.create(s3, engines.sluice(), "sluice");
                BucketCatalog peer = BucketCatalog.create(s3, engines.peer(), "peer");
                BucketCatalog unmeasuredPeer = peer.tuned("extended_statistics_collect_on_write = false")) {
            List<BucketCatalog> both = List.of(sluice, peer);
            Map<BucketCatalog, Written> written = new HashMap<>();

            // Statements this long need no other warm-up than their early runs.
            Turns.Preparation load = catalog -> load(catalog, events, written);
            List<Series> early = Turns.measureEarly(engines, "CREATE TABLE AS", load, both);
            List<Series> times =
                    Turns.measure(engines, "CREATE TABLE AS", ROUNDS, load, List.of(sluice, peer, unmeasuredPeer));
            report.earlyAndSteady("CREATE TABLE AS", early, 1.1, times, 1.3);
            report.comparison("CREATE TABLE AS: the peer keeps no statistics", times.get(0), times.get(2));
            report.figure(
                    "CREATE TABLE AS: files written",
                    written.get(sluice).describe(),
                    written.get(peer).describe());

            Turns.Preparation optimize = catalog -> optimize(catalog, events, written);
            early = Turns.measureEarly(engines, "optimize", optimize, both);
            report.earlyAndSteady(
                    "optimize", early, 0, Turns.measure(engines, "optimize", ROUNDS, optimize, both), 1.5);
            report.figure(
                    "optimize: files written",
                    written.get(sluice).describe(),
                    written.get(peer).describe());
            engines.reportControl(report);
        }
    }

    @Override
    public void compare(Options options, Builds builds, Report report) throws IOException, SQLException {
        EventTables events = EventTables.open(options.tables(), options.eventFiles());
        try (S3Server s3 = BucketCatalog.emptyStore(options)) {
            List<BucketCatalog> both = builds.onBoth(engine -> BucketCatalog.create(s3, engine, engine.name()));
            builds.compare(
                    report,
                    "optimize",
                    Duration.ofSeconds(20),
                    both,
                    (catalog, _) -> optimize(catalog, events, new HashMap<>()).perform(catalog));
            builds.compare(
                    report,
                    "CREATE TABLE AS",
                    Duration.ZERO,
                    both,
                    (catalog, _) -> load(catalog, events, new HashMap<>()).perform(catalog));
        }
    }

    private static Turns.Trial load(BucketCatalog catalog, EventTables events, Map<BucketCatalog, Written> written)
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

    private static Turns.Trial optimize(BucketCatalog catalog, EventTables events, Map<BucketCatalog, Written> written)
            throws IOException, SQLException {
        String table = catalog.copy(events.events());
        return new Turns.Trial(
                List.of("ALTER TABLE %s EXECUTE optimize".formatted(table)), () -> inspect(catalog, table, written));
    }

    private static Run inspect(BucketCatalog catalog, String table, Map<BucketCatalog, Written> written)
            throws IOException, SQLException {
        written.put(catalog, Written.of(catalog.client(), table));
        Run rows = catalog.client().query(EventTables.fingerprint(table));
        catalog.drop(table);
        return rows;
    }
}
