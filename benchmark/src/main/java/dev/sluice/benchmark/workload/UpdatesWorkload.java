package dev.sluice.benchmark.workload;

import com.google.common.collect.Lists;
import dev.sluice.benchmark.measure.Engines;
import dev.sluice.benchmark.measure.Options;
import dev.sluice.benchmark.measure.Report;
import dev.sluice.benchmark.workload.Updaters.Outcome;
import dev.sluice.server.S3Server;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Updates of different rows that race for one file. */
public final class UpdatesWorkload implements Workload {
    private static final Duration LATENCY = Duration.ofMillis(20);
    private static final Duration WARM_UP = Duration.ofSeconds(30);
    private static final int WARM_UP_TURNS = 2;
    private static final int CLIENTS = 8;
    private static final int ROUNDS = 3;
    private static final Duration SPAN = Duration.ofSeconds(5);
    private static final double TARGET = 5;

    private record Side(BucketCatalog catalog, boolean vectors) {}

    @Override
    public String name() {
        return "updates";
    }

    @Override
    public String description() {
        return "8 clients update different rows of one file, on S3 with 20 ms a request";
    }

    @Override
    public void run(Options options, Report report) throws IOException, SQLException {
        try (S3Server s3 = BucketCatalog.emptyStore(options, LATENCY);
                Engines engines = Engines.start(options, Map.of());
                BucketCatalog ours = BucketCatalog.create(s3, engines.sluice(), "sluice");
                BucketCatalog theirs = BucketCatalog.create(s3, engines.peer(), "peer")) {
            Side sluice = new Side(ours, true);
            // With deletion vectors, an update of the peer that loses a race deletes the table's own data file.
            Side peer = new Side(theirs, false);
            // The first statements load the classes, which no early figure counts.
            race(engines, sluice);
            race(engines, peer);
            measure(engines, report, ", early", 0, sluice, peer);
            for (int turn = 0; turn < WARM_UP_TURNS; turn++) {
                warmUp(sluice, options.warmUp(WARM_UP));
                warmUp(peer, options.warmUp(WARM_UP));
            }
            measure(engines, report, "", TARGET, sluice, peer);
            engines.reportControl(report);
        }
    }

    /** Two clients share each table, so that statements both commit and lose races. */
    private static void warmUp(Side side, Duration span) throws SQLException {
        BucketCatalog catalog = side.catalog();
        Report.progress("Warming up %s for %d s".formatted(catalog.name(), span.toSeconds()));
        List<String> tables = new ArrayList<>();
        while (tables.size() < CLIENTS) {
            tables.addAll(Collections.nCopies(2, Updaters.createTable(catalog, side.vectors())));
        }
        Report.progress(Updaters.run(catalog, tables, span).commits() + " commits");
    }

    private static void measure(Engines engines, Report report, String stage, double target, Side sluice, Side peer)
            throws SQLException {
        List<Outcome> ours = new ArrayList<>();
        List<Outcome> theirs = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            ours.add(race(engines, sluice));
            theirs.add(race(engines, peer));
        }
        Rates.report(
                report,
                "updates a second, %d clients%s".formatted(CLIENTS, stage),
                Lists.transform(ours, Outcome::commitsPerSecond),
                Lists.transform(theirs, Outcome::commitsPerSecond),
                target);
        report.figure("statements that had to be repeated" + stage, describeConflicts(ours), describeConflicts(theirs));
    }

    private static Outcome race(Engines engines, Side side) throws SQLException {
        BucketCatalog catalog = side.catalog();
        String table = Updaters.createTable(catalog, side.vectors());
        engines.awaitQuiet();
        Outcome outcome = Updaters.run(catalog, Collections.nCopies(CLIENTS, table), SPAN);
        Report.progress("%s: %s".formatted(catalog.name(), outcome));
        return outcome;
    }

    private static String describeConflicts(List<Outcome> outcomes) {
        int conflicts = outcomes.stream().mapToInt(Outcome::conflicts).sum();
        return "%d of %d"
                .formatted(
                        conflicts,
                        conflicts + outcomes.stream().mapToInt(Outcome::commits).sum());
    }
}
