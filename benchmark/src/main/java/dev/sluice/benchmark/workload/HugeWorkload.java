package dev.sluice.benchmark.workload;

import dev.sluice.benchmark.measure.Client;
import dev.sluice.benchmark.measure.Engines;
import dev.sluice.benchmark.measure.Options;
import dev.sluice.benchmark.measure.Query;
import dev.sluice.benchmark.measure.Report;
import dev.sluice.benchmark.measure.Run;
import dev.sluice.benchmark.measure.Series;
import dev.sluice.benchmark.measure.Work;
import dev.sluice.benchmark.measure.WrongAnswerException;
import dev.sluice.benchmark.table.StatisticsFormat;
import dev.sluice.benchmark.table.WideTable;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A table whose list of files is as large as the server's whole heap. The peer would need minutes for each lookup. */
public final class HugeWorkload implements Workload {
    private static final int FACTOR = 10;
    private static final String HEAP = "2g";
    private static final Duration WARM_UP = Duration.ofSeconds(12);

    @Override
    public String name() {
        return "huge";
    }

    @Override
    public String description() {
        return "a lookup in ten times the files of wide, with a heap of 2 GB";
    }

    @Override
    public void run(Options options, Report report) throws IOException, SQLException {
        WideTable wide = WideTable.createEmpty(options.tables(), "wide", options.wideFiles(), StatisticsFormat.JSON);
        WideTable huge =
                WideTable.createEmpty(options.tables(), "huge", FACTOR * options.wideFiles(), StatisticsFormat.JSON);
        try (Engines engines = Engines.startSluice(options, HEAP, Map.of("huge", huge.directory()))) {
            // The default cap of this heap is too small even for the table that it is compared with.
            engines.sluice()
                    .createCatalog(
                            "held",
                            Map.of("delta.metadata.cache-max-retained-size", "400MB"),
                            Map.of("wide", wide.directory()));
            wide.fill();
            huge.fill();
            try (Client sluice = engines.sluice().connect();
                    Client held = engines.sluice().connect("held")) {
                report.figure("files", String.format(Locale.ROOT, "%,d", huge.files()));
                Work lookup = lookup("huge", huge.lookupId());
                Query query = WideLookups.lookup("huge", huge.lookupId());
                report.figure(
                        "first query",
                        engines.measureFirst("first query", query, sluice)
                                .getFirst()
                                .describe());
                report.figure(
                        "again, early",
                        engines.measureEarly("again", _ -> List.of(query), sluice)
                                .getFirst()
                                .describe());

                Work heldLookup = lookup("wide", wide.lookupId());
                engines.warmUpWork(WARM_UP, heldLookup.action(), held);
                engines.warmUpWork(WARM_UP, lookup.action(), sluice);
                Series reference = engines.measureWork("held", WideLookups.ROUNDS, _ -> heldLookup, held)
                        .getFirst();
                report.figure("a held table of a tenth of the files", reference.describe());
                Series again = engines.measureWork("again", WideLookups.ROUNDS, _ -> lookup, sluice)
                        .getFirst();
                report.within("again", again, FACTOR, "the held one", reference);
                Series changed = engines.measureWork(
                                "after a commit", WideLookups.ROUNDS, _ -> lookup("huge", huge.commitNewFile()), sluice)
                        .getFirst();
                report.figure("after another writer's commit", changed.describe());
            }
        }
    }

    /** With no peer to agree with, the row must have the id. */
    private static Work lookup(String table, long id) {
        Query query = WideLookups.lookup(table, id);
        return new Work(query.sql(), client -> {
            Run run = client.query(query);
            if (!run.rows().getFirst().getFirst().equals(id)) {
                throw new WrongAnswerException(query.sql() + " gave " + run.rows());
            }
            return run;
        });
    }
}
