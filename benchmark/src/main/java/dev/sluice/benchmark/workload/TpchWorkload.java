package dev.sluice.benchmark.workload;

import static java.util.Comparator.comparingDouble;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.sluice.benchmark.measure.Builds;
import dev.sluice.benchmark.measure.Client;
import dev.sluice.benchmark.measure.Engines;
import dev.sluice.benchmark.measure.Folders;
import dev.sluice.benchmark.measure.Options;
import dev.sluice.benchmark.measure.Query;
import dev.sluice.benchmark.measure.Report;
import dev.sluice.benchmark.measure.Run;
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
    private static final double MEAN_TARGET = 1.6;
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
        Map<String, Query> queries = queries(options);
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
                client.queryAll(List.copyOf(queries.values()));
                return client;
            });
            builds.compareQueries(report, queries, both);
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
            List<Timing> early = measureEarly(engines, queries, sluice, peer);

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
            summarize(report, ", early", early, Timing::peer, false);
            summarize(report, "", timings, Timing::peer, true);
            if (options.tunedPeer()) {
                summarize(report, "; the peer waits for filters", timings, Timing::tunedPeer, false);
            }
        }
    }

    /** Whole passes through the queries, which are also the warm-up. */
    private static List<Timing> measureEarly(Engines engines, Map<String, Query> queries, Client sluice, Client peer)
            throws SQLException {
        ListMultimap<String, Run> ours = ArrayListMultimap.create();
        ListMultimap<String, Run> theirs = ArrayListMultimap.create();
        for (int pass = 1; pass <= Series.EARLY_ROUNDS; pass++) {
            for (Map.Entry<String, Query> query : queries.entrySet()) {
                List<Series> once =
                        engines.measure(query.getKey() + ", pass " + pass, 1, _ -> query.getValue(), sluice, peer);
                ours.putAll(query.getKey(), once.get(0).runs());
                theirs.putAll(query.getKey(), once.get(1).runs());
            }
        }
        return queries.keySet().stream()
                .map(name -> {
                    List<Series> times =
                            Series.early(List.of(new Series(ours.get(name)), new Series(theirs.get(name))));
                    return new Timing(name, times.get(0), times.get(1), times.get(1));
                })
                .toList();
    }

    private static void summarize(
            Report report, String suffix, List<Timing> timings, Function<Timing, Series> peer, boolean hasTargets) {
        double ours = geometricMean(timings, Timing::sluice);
        double theirs = geometricMean(timings, peer);
        report.ratio(
                "geometric mean" + suffix, seconds(ours), seconds(theirs), theirs / ours, hasTargets ? MEAN_TARGET : 0);
        Timing worst = Collections.min(
                timings,
                comparingDouble(timing ->
                        peer.apply(timing).medianSeconds() / timing.sluice().medianSeconds()));
        report.comparison(
                "worst query, " + worst.query() + suffix,
                worst.sluice(),
                peer.apply(worst),
                hasTargets ? WORST_TARGET : 0);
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
