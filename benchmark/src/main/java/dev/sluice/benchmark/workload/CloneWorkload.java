package dev.sluice.benchmark.workload;

import dev.sluice.benchmark.measure.Builds;
import dev.sluice.benchmark.measure.Client;
import dev.sluice.benchmark.measure.Engine;
import dev.sluice.benchmark.measure.Engines;
import dev.sluice.benchmark.measure.Folders;
import dev.sluice.benchmark.measure.Options;
import dev.sluice.benchmark.measure.Query;
import dev.sluice.benchmark.measure.Report;
import dev.sluice.benchmark.measure.Run;
import dev.sluice.benchmark.measure.Series;
import dev.sluice.benchmark.measure.Work;
import dev.sluice.benchmark.table.StatisticsFormat;
import dev.sluice.benchmark.table.WideTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A shallow clone of a table of very many files. The peer has no clones. A clone of the latest version asks for none of
 * its files, and so it does not matter that most of this table's do not exist.
 */
public final class CloneWorkload implements Workload {
    private static final int WARM_UP_FILES = 10_000;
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
        WideTable small = WideTable.createEmpty(options.tables(), "small", WARM_UP_FILES, StatisticsFormat.JSON);
        WideTable table = WideTable.createEmpty(options.tables(), "wide", options.wideFiles(), StatisticsFormat.JSON);
        small.fill();
        table.fill();
        Path lastClone = options.tables().resolve("clone-in-use");
        Folders.delete(lastClone);
        try (Engines engines =
                        Engines.startSluice(options, Map.of("small", small.directory(), "wide", table.directory()));
                Client sluice = engines.sluice().connect()) {
            sluice.execute(shallowClone("small", ""));
            report.figure("files", String.format(Locale.ROOT, "%,d", table.files()));
            Query lookup = WideLookups.lookup("wide", table.lookupId());
            Run expected = sluice.query(lookup);

            List<Run> clones = new ArrayList<>();
            List<Run> drops = new ArrayList<>();
            for (int round = 1; round <= ROUNDS; round++) {
                boolean last = round == ROUNDS;
                String sql = shallowClone("wide", last ? ", location => " + Engine.literal("file://" + lastClone) : "");
                clones.addAll(engines.measureWork(
                                "clone " + round, 1, _ -> new Work(sql, client -> client.time(sql)), sluice)
                        .getFirst()
                        .runs());
                if (!last) {
                    // This waits for the clone's checkpoint, which would take a core from the next one.
                    drops.add(sluice.erase("wide_clone"));
                }
            }
            Series times = new Series(clones);
            report.figure(
                    "shallow clone",
                    times.describe(),
                    "",
                    TARGET_SECONDS + " s",
                    times.medianSeconds() <= TARGET_SECONDS);
            report.figure("dropping it at once", new Series(drops).describe());
            long commitBytes = Files.size(lastClone.resolve("_delta_log/00000000000000000000.json"));
            report.figure("its commit, for each file", commitBytes / table.files() + " bytes");

            Query cloneLookup = WideLookups.lookup("wide_clone", table.lookupId());
            Run answer = sluice.query(cloneLookup);
            answer.checkSameAnswer(expected, cloneLookup.sql());
            report.figure("the clone's first query: the same answer", new Series(List.of(answer)).describe());
        }
        Folders.delete(lastClone);
    }

    @Override
    public void compare(Options options, Builds builds, Report report) throws IOException, SQLException {
        WideTable table = WideTable.createEmpty(options.tables(), "wide", options.wideFiles(), StatisticsFormat.JSON);
        table.fill();
        List<Client> both = builds.connect("lake", Map.of(), Map.of("wide", table.directory()));
        builds.compare(report, "shallow clone", Duration.ofSeconds(10), both, (client, _) -> {
            client.query(WideLookups.lookup("wide", table.lookupId()));
            Run run = client.time(shallowClone("wide", ""));
            client.erase("wide_clone");
            return run;
        });
    }

    /** The clone has the source's name with {@code _clone} at its end. */
    static String shallowClone(String source, String moreArguments) {
        return "ALTER TABLE %s EXECUTE clone(target_schema => 'benchmark', target_table => '%s_clone', mode => 'shallow'%s)"
                .formatted(source, source, moreArguments);
    }
}
