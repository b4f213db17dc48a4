package dev.sluice.benchmark.workload;

import static java.util.Comparator.comparingDouble;

import dev.sluice.benchmark.measure.Builds;
import dev.sluice.benchmark.measure.Client;
import dev.sluice.benchmark.measure.Engines;
import dev.sluice.benchmark.measure.Folders;
import dev.sluice.benchmark.measure.Options;
import dev.sluice.benchmark.measure.Query;
import dev.sluice.benchmark.measure.Report;
import dev.sluice.benchmark.measure.Series;
import dev.sluice.benchmark.table.TpchTables;
import dev.sluice.server.S3Server;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** Joins and aggregations over warm caches, where the plan matters as much as the scan. */
public final class TpchWorkload implements Workload {
    private static final Duration LATENCY = Duration.ofMillis(20);
    private static final int WARM_UP_PASSES = 2;
    private static final double MEAN_TARGET = 1.3;
    /** No query may take over 10% longer. */
    private static final double WORST_TARGET = 1 / 1.1;

    @Override
    public String name() {
        return "tpch";
    }

    @Override
    public String description() {
        return "the 22 TPC-H queries on S3 with 20 ms a request, both engines cached and warm";
    }

    @Override
    public void run(Options options, Report report) throws IOException, SQLException {
        Map<String, Query> queries = queries(options);
        if (queries.isEmpty()) {
            Report.progress("--queries names none of the 22");
            return;
        }
        Map<String, Path> generated = TpchTables.all(options.tables(), options.scale());
        Path home = options.directory().resolve(name());
        Folders.delete(home);
        try (S3Server s3 = S3Server.start(home.resolve("s3"), LATENCY);
                Engines engines = Engines.start(options, Map.of())) {
            AnalyzedTables tables = AnalyzedTables.upload(s3, generated, engines.peer());
            tables.createCatalog(engines.sluice(), "cached", AnalyzedTables.cacheIn(home.resolve("sluice-cache")));
            tables.createCatalog(engines.peer(), "cached", AnalyzedTables.cacheIn(home.resolve("peer-cache")));
            measure(options, report, engines, queries);
            engines.reportControl(report);
        }
    }

    @Override
    public void compare(Options options, Builds builds, Report report) throws IOException, SQLException {
        List<Query> queries = List.copyOf(queries(options).values());
        if (queries.isEmpty()) {
            return;
        }
        Map<String, Path> generated = TpchTables.all(options.tables(), options.scale());
        Path home = options.directory().resolve(name());
        Folders.delete(home);
        try (S3Server s3 = S3Server.start(home.resolve("s3"), LATENCY)) {
            AnalyzedTables tables = AnalyzedTables.upload(
                    s3, generated, builds.onBoth(engine -> engine).getLast());
            List<Client> both = builds.connect(engine -> {
                tables.createCatalog(engine, "cached", AnalyzedTables.cacheIn(home.resolve(engine.name())));
                Client client = engine.connect("cached");
                client.queryAll(queries);
                return client;
            });
            builds.compare(
                    report,
                    "geometric mean",
                    Duration.ZERO,
                    2 * queries.size(),
                    both,
                    (client, round) -> client.query(queries.get(round % queries.size())));
        }
    }

    private static Map<String, Query> queries(Options options) throws IOException {
        Map<String, Query> queries = new LinkedHashMap<>();
        for (int number = 1; number <= TpchQueries.COUNT; number++) {
            if (options.includesQuery(number)) {
                queries.put(String.format(Locale.ROOT, "q%02d", number), TpchQueries.query(number));
            }
        }
        return queries;
    }

    private static void measure(Options options, Report report, Engines engines, Map<String, Query> queries)
            throws IOException, SQLException {
        try (Client sluice = engines.sluice().connect("cached");
                Client peer = engines.peer().connect("cached");
                Client tunedPeer = engines.peer().connect("cached")) {
            tunedPeer.execute("SET SESSION cached.dynamic_filtering_wait_timeout = '10s'");
            Client[] clients =
                    options.tunedPeer() ? new Client[] {sluice, peer, tunedPeer} : new Client[] {sluice, peer};
            for (int pass = 1; pass <= WARM_UP_PASSES; pass++) {
                engines.measureAll("warming up, pass " + pass, 1, _ -> List.copyOf(queries.values()), sluice, peer);
            }

            List<Timing> timings = new ArrayList<>();
            for (Map.Entry<String, Query> query : queries.entrySet()) {
                List<Series> times = engines.measure(query.getKey(), options.rounds(), _ -> query.getValue(), clients);
                timings.add(new Timing(query.getKey(), times.get(0), times.get(1), times.getLast()));
                report.comparison(query.getKey(), times.get(0), times.get(1));
                Plans.writeIfAsked(options, "tpch-" + query.getKey(), query.getValue(), sluice, peer);
            }
            long empty = timings.stream()
                    .filter(timing -> timing.sluice().runs().getFirst().rows().isEmpty())
                    .count();
            report.figure("queries with the same answer, of them empty", timings.size() + ", " + empty);
            summarize(report, "", timings, Timing::peer);
            if (options.tunedPeer()) {
                summarize(report, "; the peer waits for filters", timings, Timing::tunedPeer);
            }
        }
    }

    private static void summarize(Report report, String suffix, List<Timing> timings, Function<Timing, Series> peer) {
        double ours = geometricMean(timings, Timing::sluice);
        double theirs = geometricMean(timings, peer);
        report.ratio("geometric mean" + suffix, seconds(ours), seconds(theirs), theirs / ours, MEAN_TARGET);
        Timing worst = Collections.min(
                timings,
                comparingDouble(timing ->
                        peer.apply(timing).medianSeconds() / timing.sluice().medianSeconds()));
        report.comparison("worst query, " + worst.query() + suffix, worst.sluice(), peer.apply(worst), WORST_TARGET);
    }

    private static double geometricMean(List<Timing> timings, Function<Timing, Series> engine) {
        return Math.exp(timings.stream()
                .mapToDouble(timing -> Math.log(engine.apply(timing).medianSeconds()))
                .average()
                .orElseThrow());
    }

    private static String seconds(double seconds) {
        return String.format(Locale.ROOT, "%.3f", seconds);
    }

    private record Timing(String query, Series sluice, Series peer, Series tunedPeer) {}
}
