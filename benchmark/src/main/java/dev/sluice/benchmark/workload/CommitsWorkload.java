package dev.sluice.benchmark.workload;

import com.google.common.collect.Lists;
import dev.sluice.benchmark.measure.Builds;
import dev.sluice.benchmark.measure.Engines;
import dev.sluice.benchmark.measure.Options;
import dev.sluice.benchmark.measure.Query;
import dev.sluice.benchmark.measure.Report;
import dev.sluice.benchmark.measure.Run;
import dev.sluice.benchmark.measure.Series;
import dev.sluice.benchmark.measure.WrongAnswerException;
import dev.sluice.benchmark.workload.Inserters.Outcome;
import dev.sluice.server.S3Server;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** Inserts of one row, whose time is the round trips of their commits. */
public final class CommitsWorkload implements Workload {
    private static final Duration LATENCY = Duration.ofMillis(20);
    private static final Duration WARM_UP = Duration.ofSeconds(45);
    private static final int WARM_UP_TURNS = 4;
    private static final int WARM_UP_WRITERS = 4;
    private static final int INSERTS = 20;
    private static final int ROUNDS = 3;
    private static final Duration SPAN = Duration.ofSeconds(3);

    @Override
    public String name() {
        return "commits";
    }

    @Override
    public String description() {
        return "single-row inserts on S3 with 20 ms a request";
    }

    @Override
    public void run(Options options, Report report) throws IOException, SQLException {
        try (S3Server s3 = BucketCatalog.emptyStore(options, LATENCY);
                Engines engines = Engines.start(options, Map.of());
                BucketCatalog sluice = BucketCatalog.create(s3, engines.sluice(), "sluice");
                BucketCatalog peer = BucketCatalog.create(s3, engines.peer(), "peer");
                BucketCatalog tunedPeer = peer.tuned("extended_statistics_collect_on_write = false")) {
            List<Series> early = Turns.measureEarly(
                    engines, INSERTS + " inserts", CommitsWorkload::insertInOrder, List.of(sluice, peer));
            // In turn, or the first would pay for the start of the S3 server and of the other engine.
            for (int turn = 0; turn < WARM_UP_TURNS; turn++) {
                warmUp(sluice, options.warmUp(WARM_UP));
                warmUp(peer, options.warmUp(WARM_UP));
            }

            List<Series> times = Turns.measure(
                    engines,
                    INSERTS + " inserts",
                    ROUNDS,
                    CommitsWorkload::insertInOrder,
                    List.of(sluice, peer, tunedPeer));
            report.earlyAndSteady(INSERTS + " inserts: both by default", early, 0, times, 2);
            report.comparison(INSERTS + " inserts: the peer keeps no statistics", times.get(0), times.get(2));
            reportRates(report, "1 writer", rates(times.get(0)), rates(times.get(1)));

            reportFloor(engines, report, sluice, peer);

            for (int writers : List.of(8, 32)) {
                measureWriters(engines, report, writers, sluice, peer, tunedPeer);
            }
            engines.reportControl(report);
        }
    }

    @Override
    public void compare(Options options, Builds builds, Report report) throws IOException, SQLException {
        try (S3Server s3 = BucketCatalog.emptyStore(options, LATENCY)) {
            List<BucketCatalog> both = builds.onBoth(engine -> BucketCatalog.create(s3, engine, engine.name()));
            for (int writers : List.of(8, 32)) {
                builds.compare(
                        report,
                        "seconds a commit, %d writers".formatted(writers),
                        writers == 8 ? WARM_UP : Duration.ZERO,
                        both,
                        (catalog, _) -> {
                            Outcome outcome = Inserters.run(
                                    catalog, Collections.nCopies(writers, Inserters.createTable(catalog)), SPAN);
                            List<Object> faults = List.of(outcome.lost(), outcome.failures());
                            return new Run(catalog.name(), List.of(faults), 1 / outcome.commitsPerSecond(), 0);
                        });
            }
            builds.compare(
                    report,
                    INSERTS + " inserts",
                    Duration.ZERO,
                    both,
                    (catalog, _) -> insertInOrder(catalog).perform(catalog));
        }
    }

    /** One writer would mostly wait, and leave the code cold. Each has its own table, so that none fails. */
    private static void warmUp(BucketCatalog catalog, Duration span) throws SQLException {
        Report.progress("Warming up %s for %d s".formatted(catalog.name(), span.toSeconds()));
        List<String> tables = new ArrayList<>();
        while (tables.size() < WARM_UP_WRITERS) {
            tables.add(Inserters.createTable(catalog));
        }
        Report.progress(Inserters.run(catalog, tables, span).commits() + " commits");
    }

    private static Turns.Trial insertInOrder(BucketCatalog catalog) throws SQLException {
        return insertInto(catalog, Inserters.createTable(catalog));
    }

    private static Turns.Trial insertInMemory(BucketCatalog catalog) throws SQLException {
        String table = "memory.default." + catalog.newName();
        catalog.client().execute("CREATE TABLE %s (id bigint, note varchar)".formatted(table));
        return insertInto(catalog, table);
    }

    private static Turns.Trial insertInto(BucketCatalog catalog, String table) {
        return new Turns.Trial(
                IntStream.range(0, INSERTS)
                        .mapToObj(id -> Inserters.insert(table, id))
                        .toList(),
                () -> catalog.client().query(new Query("TABLE " + table, INSERTS)));
    }

    /** What the same statements cost in Trino itself, which no connector can go below. */
    private static void reportFloor(Engines engines, Report report, BucketCatalog sluice, BucketCatalog peer)
            throws IOException, SQLException {
        String work = INSERTS + " inserts: the memory connector";
        List<Series> times =
                Turns.measure(engines, work, ROUNDS, CommitsWorkload::insertInMemory, List.of(sluice, peer));
        report.comparison(work, times.get(0), times.get(1));
    }

    private static List<Double> rates(Series series) {
        return series.runs().stream()
                .map(Run::seconds)
                .map(seconds -> INSERTS / seconds)
                .toList();
    }

    private static void measureWriters(
            Engines engines,
            Report report,
            int writers,
            BucketCatalog sluice,
            BucketCatalog peer,
            BucketCatalog tunedPeer)
            throws SQLException {
        List<Outcome> ours = new ArrayList<>();
        List<Outcome> theirs = new ArrayList<>();
        List<Outcome> tuned = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            ours.add(race(engines, sluice, writers));
            if (ours.getLast().lost() > 0) {
                throw new WrongAnswerException("Sluice lost or repeated %d acknowledged rows"
                        .formatted(ours.getLast().lost()));
            }
            theirs.add(race(engines, peer, writers));
            tuned.add(race(engines, tunedPeer, writers));
        }
        reportOutcomes(report, writers + " writers", ours, theirs);
        reportOutcomes(report, writers + " writers; the peer keeps no statistics", ours, tuned);
    }

    private static void reportOutcomes(Report report, String writers, List<Outcome> ours, List<Outcome> theirs) {
        reportRates(
                report,
                writers,
                Lists.transform(ours, Outcome::commitsPerSecond),
                Lists.transform(theirs, Outcome::commitsPerSecond));
        report.figure("failed statements, " + writers, describeFailures(ours), describeFailures(theirs));
    }

    private static Outcome race(Engines engines, BucketCatalog catalog, int writers) throws SQLException {
        String table = Inserters.createTable(catalog);
        engines.awaitQuiet();
        Outcome outcome = Inserters.run(catalog, Collections.nCopies(writers, table), SPAN);
        Report.progress(String.format(
                Locale.ROOT,
                "%d writers, %s: %d commits in %.1f s, %d failed%s",
                writers,
                catalog.name(),
                outcome.commits(),
                outcome.seconds(),
                outcome.failures().size(),
                outcome.failures().stream().findFirst().map(", as in: "::concat).orElse("")));
        return outcome;
    }

    private static void reportRates(Report report, String writers, List<Double> sluice, List<Double> peer) {
        Rates.report(report, "commits a second, " + writers, sluice, peer, 0);
    }

    private static String describeFailures(List<Outcome> outcomes) {
        int failed =
                outcomes.stream().mapToInt(outcome -> outcome.failures().size()).sum();
        long lost = outcomes.stream().mapToLong(Outcome::lost).sum();
        return "%d of %d%s"
                .formatted(
                        failed,
                        failed + outcomes.stream().mapToInt(Outcome::commits).sum(),
                        lost == 0 ? "" : ", and %d rows lost".formatted(lost));
    }
}
