package dev.sluice.benchmark.workload;

import dev.sluice.benchmark.measure.Builds;
import dev.sluice.benchmark.measure.Client;
import dev.sluice.benchmark.measure.Engines;
import dev.sluice.benchmark.measure.Options;
import dev.sluice.benchmark.measure.Query;
import dev.sluice.benchmark.measure.Report;
import dev.sluice.benchmark.measure.Series;
import dev.sluice.benchmark.table.StatisticsFormat;
import dev.sluice.benchmark.table.WideTable;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Planning time and memory on a table of very many files. */
public final class WideWorkload implements Workload {
    private static final int TARGET_BYTES_PER_FILE = 220;
    private static final Duration WARM_UP = Duration.ofSeconds(5);

    @Override
    public String name() {
        return "wide";
    }

    @Override
    public String description() {
        return "a lookup by id in a table of very many files";
    }

    @Override
    public void run(Options options, Report report) throws IOException, SQLException {
        WideLookups lookups = new WideLookups(options, StatisticsFormat.JSON);
        WideTable table = lookups.table();
        try (Engines engines = Engines.start(options, lookups.locations());
                Client sluice = engines.sluice().connect();
                Client peer = engines.peer().connect()) {
            report.figure("files", String.format(Locale.ROOT, "%,d", table.files()));
            lookups.fill(sluice, peer);
            List<Series> earlyFirst = lookups.first(engines, sluice, peer);
            List<Series> earlyAgain = engines.measureEarly("again", _ -> List.of(lookups.query()), sluice, peer);
            List<Series> earlyChanged =
                    engines.measureEarly("after a commit", _ -> List.of(lookups.queryOfNewCommit()), sluice, peer);

            lookups.warmUp(engines, sluice, peer);
            long emptyHeap = engines.sluice().retainedHeap();
            report.earlyAndSteady("first query", earlyFirst, 0, lookups.first(engines, sluice, peer), 10);
            List<Series> again = lookups.again(engines, sluice, peer);
            report.earlyAndSteady("the same again", earlyAgain, 50, again, 100);
            report.earlyAndSteady(
                    "after another writer's commit", earlyChanged, 50, lookups.afterCommit(engines, sluice, peer), 100);

            long size = engines.sluice().retainedHeap() - emptyHeap;
            report.figure(
                    "heap for each file",
                    lookups.perFile(size),
                    "",
                    TARGET_BYTES_PER_FILE + " bytes",
                    size <= (long) TARGET_BYTES_PER_FILE * table.files());

            sluice.execute("SHOW STATS FOR wide");
            report.figure(
                    "heap for each file, after SHOW STATS",
                    lookups.perFile(engines.sluice().retainedHeap() - emptyHeap));
            // If the larger snapshot was evicted, the heap figure is low and this one is high.
            report.figure(
                    "the lookup, after SHOW STATS",
                    engines.measure("after SHOW STATS", 1, _ -> lookups.query(), sluice)
                            .getFirst()
                            .describe());

            overTheCap(engines, lookups, again.get(0), report);
            engines.reportControl(report);
        }
    }

    @Override
    public void compare(Options options, Builds builds, Report report) throws IOException, SQLException {
        WideLookups lookups = new WideLookups(options, StatisticsFormat.JSON);
        lookups.fill();
        List<Client> both = builds.connect("lake", Map.of(), lookups.locations());
        builds.compare(report, "first query", WARM_UP, both, (client, _) -> client.queryFlushed(lookups.query()));
        builds.compare(report, "the same again", WARM_UP, both, (client, _) -> client.query(lookups.query()));
        compareHeap(builds, report, lookups);
        Map<Integer, Query> afterCommits = new HashMap<>();
        builds.compare(
                report,
                "after another writer's commit",
                WARM_UP,
                both,
                (client, round) -> client.query(afterCommits.computeIfAbsent(round, _ -> lookups.queryOfNewCommit())));

        // Without those commits, which every query would replay.
        WideLookups fresh = new WideLookups(options, StatisticsFormat.JSON);
        fresh.fill();
        List<Client> capped = builds.connect("capped", smallCap(fresh.table()), fresh.locations());
        builds.compare(report, "over the cap", WARM_UP, capped, (client, _) -> client.query(fresh.query()));
    }

    private static void overTheCap(Engines engines, WideLookups lookups, Series held, Report report)
            throws IOException, SQLException {
        engines.sluice().createCatalog("capped", smallCap(lookups.table()), lookups.locations());
        try (Client uncapped = engines.sluice().connect();
                Client sluice = engines.sluice().connect("capped")) {
            uncapped.flush();
            sluice.flush();
            long emptyHeap = engines.sluice().retainedHeap();
            report.figure(
                    "over the cap: first query",
                    lookups.first(engines, sluice).getFirst().describe());
            Series early = engines.measureEarly("over the cap", _ -> List.of(lookups.query()), sluice)
                    .getFirst();
            report.figure("over the cap: again, early", early.describe());
            engines.warmUp(WARM_UP, lookups.query(), sluice);
            Series steady = lookups.again(engines, sluice).getFirst();
            steady.runs()
                    .forEach(run -> run.checkSameAnswer(
                            held.runs().getFirst(), lookups.query().sql()));
            report.within("over the cap: again", steady, 3, "a held one", held);
            report.figure(
                    "over the cap: heap retained",
                    String.format(Locale.ROOT, "%.1f MB", (engines.sluice().retainedHeap() - emptyHeap) / 1e6));
        }
    }

    /** A tenth of what the table needs. */
    private static Map<String, String> smallCap(WideTable table) {
        return Map.of(
                "delta.metadata.cache-max-retained-size", (long) table.files() * TARGET_BYTES_PER_FILE / 10 + "B");
    }

    /** What each build holds after a lookup. */
    private static void compareHeap(Builds builds, Report report, WideLookups lookups)
            throws IOException, SQLException {
        List<Long> bytes = builds.onBoth(engine -> {
            try (Client client = engine.connect()) {
                client.flush();
                long before = engine.retainedHeap();
                client.query(lookups.query());
                return engine.retainedHeap() - before;
            }
        });
        report.figure("heap for each file", lookups.perFile(bytes.getFirst()), lookups.perFile(bytes.getLast()));
    }
}
