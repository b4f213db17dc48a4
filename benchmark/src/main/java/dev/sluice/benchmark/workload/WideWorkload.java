package dev.sluice.benchmark.workload;

import static dev.sluice.benchmark.workload.WideLookups.lookup;

import dev.sluice.benchmark.measure.Builds;
import dev.sluice.benchmark.measure.Client;
import dev.sluice.benchmark.measure.Engines;
import dev.sluice.benchmark.measure.Options;
import dev.sluice.benchmark.measure.Query;
import dev.sluice.benchmark.measure.Report;
import dev.sluice.benchmark.measure.Run;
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
    private static final int TARGET_BYTES_PER_FILE = 300;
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
            lookups.warmUp(engines, sluice, peer);
            report.figure("files", String.format(Locale.ROOT, "%,d", table.files()));

            long emptyHeap = engines.sluice().retainedHeap();
            List<Series> first = lookups.first(engines, sluice, peer);
            report.comparison("first query", first.get(0), first.get(1), 3);

            List<Series> again = lookups.again(engines, sluice, peer);
            report.comparison("the same again", again.get(0), again.get(1), 50);

            List<Series> changed = lookups.afterCommit(engines, sluice, peer);
            report.comparison("after another writer's commit", changed.get(0), changed.get(1), 50);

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

            overTheCap(
                    engines,
                    lookups,
                    Math.max(size / 10, 1),
                    first.get(1).runs().getFirst(),
                    report);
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
        Map<Integer, Long> newIds = new HashMap<>();
        builds.compare(
                report,
                "after another writer's commit",
                WARM_UP,
                both,
                (client, round) -> client.query(lookup(
                        "wide",
                        newIds.computeIfAbsent(round, _ -> lookups.table().commitNewFile()))));

        // Without those commits, which every query would replay.
        WideLookups fresh = new WideLookups(options, StatisticsFormat.JSON);
        fresh.fill();
        String cap = (long) fresh.table().files() * TARGET_BYTES_PER_FILE / 10 + "B";
        List<Client> capped =
                builds.connect("capped", Map.of("delta.metadata.cache-max-retained-size", cap), fresh.locations());
        builds.compare(report, "over the cap", WARM_UP, capped, (client, _) -> client.query(fresh.query()));
    }

    private static void overTheCap(Engines engines, WideLookups lookups, long cap, Run peerAnswer, Report report)
            throws IOException, SQLException {
        engines.sluice()
                .createCatalog(
                        "capped", Map.of("delta.metadata.cache-max-retained-size", cap + "B"), lookups.locations());
        Query lookup = lookup("capped.benchmark.wide", lookups.table().lookupId());
        try (Client sluice = engines.sluice().connect()) {
            sluice.execute("CALL lake.system.flush_metadata_cache()");
            sluice.execute("CALL capped.system.flush_metadata_cache()");
            long emptyHeap = engines.sluice().retainedHeap();
            Series times = engines.measure("over the cap", WideLookups.ROUNDS, _ -> lookup, sluice)
                    .getFirst();
            times.runs().forEach(run -> run.checkSameAnswer(peerAnswer, lookup.sql()));
            report.figure("over a cap of " + megabytes(cap) + ": the same answer", times.describe());
            report.figure(
                    "over the cap: heap retained", megabytes(engines.sluice().retainedHeap() - emptyHeap));
        }
    }

    private static String megabytes(long bytes) {
        return String.format(Locale.ROOT, "%.1f MB", bytes / 1e6);
    }
}
