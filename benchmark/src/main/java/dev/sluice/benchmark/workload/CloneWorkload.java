package dev.sluice.benchmark.workload;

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
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * A shallow clone of a table of very many files. The peer has no clones, so it only reads the source as a check. A clone
 * of the latest version asks for none of its files, and so it does not matter that most of this table's do not exist.
 */
public final class CloneWorkload implements Workload {
    private static final int ROUNDS = 3;
    private static final int TARGET_SECONDS = 10;

    @Override
    public String name() {
        return "clone";
    }

    @Override
    public String description() {
        return "a shallow clone of a table of very many files";
    }

    @Override
    public void run(Options options, Report report) throws IOException, SQLException {
        WideLookups lookups = new WideLookups(options, StatisticsFormat.JSON);
        WideTable table = lookups.table();
        try (Engines engines = Engines.start(options, lookups.locations());
                Client sluice = engines.sluice().connect();
                Client peer = engines.peer().connect()) {
            lookups.warmUp(engines);
            sluice.execute("CALL system.clone('benchmark', 'small', 'benchmark', 'small_clone', 'shallow')");
            report.figure("files", String.format(Locale.ROOT, "%,d", table.files()));
            Query lookup = WideLookups.lookup("wide", table.lookupId());
            List<Series> loading = engines.measure("loading the source", 1, _ -> lookup, sluice, peer);
            report.comparison("the first query, which loads the source", loading.get(0), loading.get(1));

            List<Run> clones = new ArrayList<>();
            for (int round = 0; round < ROUNDS; round++) {
                // This also waits for the last clone's checkpoint, which would take a core.
                sluice.execute("DROP TABLE IF EXISTS wide_clone");
                sluice.query(lookup);
                clones.add(
                        sluice.time(
                                "ALTER TABLE wide EXECUTE clone(target_schema => 'benchmark', target_table => 'wide_clone', mode => 'shallow')"));
                Report.progress(String.format(
                        Locale.ROOT,
                        "clone %d of %d: %.3f s",
                        round + 1,
                        ROUNDS,
                        clones.getLast().seconds()));
            }
            Series times = new Series(clones);
            report.figure(
                    "shallow clone",
                    times.describe(),
                    "",
                    TARGET_SECONDS + " s",
                    times.medianSeconds() <= TARGET_SECONDS);

            Query cloneLookup = WideLookups.lookup("wide_clone", table.lookupId());
            Run answer = sluice.query(cloneLookup);
            answer.checkSameAnswer(loading.get(1).runs().getFirst(), cloneLookup.sql());
            report.figure("the clone's first query: the same answer", new Series(List.of(answer)).describe());
            sluice.execute("DROP TABLE wide_clone");
        }
    }
}
