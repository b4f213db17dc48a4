package dev.sluice.benchmark.workload;

import dev.sluice.benchmark.measure.Client;
import dev.sluice.benchmark.measure.Engines;
import dev.sluice.benchmark.measure.Options;
import dev.sluice.benchmark.measure.Report;
import dev.sluice.benchmark.measure.Series;
import dev.sluice.benchmark.table.StatisticsFormat;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** The lookups of {@link WideWorkload}, beside a peer that also keeps the table's files in memory. */
public final class TunedWideWorkload implements Workload {
    /** Trino 480 removed both. The cap is out of reach, so that the peer never drops its list. */
    static final Map<String, String> HOLD_FILES =
            Map.of("delta.checkpoint-filtering.enabled", "false", "delta.metadata.live-files.cache-size", "100GB");

    @Override
    public String name() {
        return "wide-tuned";
    }

    @Override
    public String description() {
        return "the lookups of wide, where the peer holds its list of files too";
    }

    @Override
    public void run(Options options, Report report) throws IOException, SQLException {
        WideLookups lookups = new WideLookups(options, StatisticsFormat.JSON);
        try (Engines engines = Engines.start(options, lookups.locations())) {
            engines.peer().createCatalog("tuned", HOLD_FILES, lookups.locations());
            try (Client sluice = engines.sluice().connect();
                    Client peer = engines.peer().connect("tuned")) {
                lookups.fill(sluice, peer);
                lookups.warmUp(engines, sluice, peer);
                long ourHeap = engines.sluice().retainedHeap();
                long theirHeap = engines.peer().retainedHeap();

                List<Series> first = lookups.first(engines, sluice, peer);
                report.comparison("first query", first.get(0), first.get(1));
                List<Series> again = lookups.again(engines, sluice, peer);
                report.comparison("the same again", again.get(0), again.get(1));
                List<Series> changed = lookups.afterCommit(engines, sluice, peer);
                report.comparison("after another writer's commit", changed.get(0), changed.get(1));

                report.figure(
                        "heap for each file",
                        lookups.perFile(engines.sluice().retainedHeap() - ourHeap),
                        lookups.perFile(engines.peer().retainedHeap() - theirHeap));
            }
            engines.reportControl(report);
        }
    }
}
