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
import java.util.Locale;

/** The first query of the wide table when its checkpoint holds {@code stats_parsed} and no JSON statistics. */
public final class StructStatisticsWorkload implements Workload {
    @Override
    public String name() {
        return "wide-struct";
    }

    @Override
    public String description() {
        return "the first lookup in the wide table, with struct statistics only";
    }

    @Override
    public void run(Options options, Report report) throws IOException, SQLException {
        WideLookups lookups = new WideLookups(options, StatisticsFormat.STRUCT);
        try (Engines engines = Engines.start(options, lookups.locations());
                Client sluice = engines.sluice().connect();
                Client peer = engines.peer().connect()) {
            lookups.fill(sluice, peer);
            lookups.warmUp(engines, sluice, peer);
            report.figure(
                    "files", String.format(Locale.ROOT, "%,d", lookups.table().files()));
            List<Series> first = lookups.first(engines, sluice, peer);
            report.comparison("first query", first.get(0), first.get(1));
            engines.reportControl(report);
        }
    }
}
