package dev.sluice.benchmark.measure;

import static java.util.Comparator.comparingDouble;

import com.google.common.base.Stopwatch;
import com.google.common.io.MoreFiles;
import com.google.common.io.Resources;
import dev.sluice.server.BuildOutput;
import dev.sluice.server.ServerFiles;
import dev.sluice.server.TrinoProcess;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * This build of Sluice and another in one server. Two servers compile the same code differently, which would count as a
 * difference between the builds. In one, both run under the same compiled engine.
 */
public final class Builds implements AutoCloseable {
    private static final Duration TIME_FOR_A_ROW = Duration.ofSeconds(40);
    private static final int PAIRS_OF_A_LONG_ROW = 16;
    private static final int PAIRS_OF_STEPS = 8;
    /** Shorter runs leave little work behind, and waiting for it would take longer than they do. */
    private static final double LONG_RUN_SECONDS = 1;

    private final TrinoProcess server;
    private final Path metastores;
    private final List<Client> clients = new ArrayList<>();
    private List<Engine> engines = List.of();

    /** Prepares what one build needs for a row. */
    public interface SetUp<T> {
        T on(Engine engine) throws IOException, SQLException;
    }

    /** One run by one build. Both get the same rounds, counted from 0, and must give the same answers. */
    public interface Trial<T> {
        Run perform(T side, int round) throws IOException, SQLException;
    }

    /** One build's way through all the steps, which hands each step's name and run to the record. */
    public interface Steps<T> {
        void perform(T side, BiConsumer<String, Run> record) throws IOException, SQLException;
    }

    private Builds(TrinoProcess server, Path metastores) {
        this.server = server;
        this.metastores = metastores;
    }

    public static Builds start(Options options, Path otherBuild) throws IOException {
        Report.progress("Starting a server with both builds");
        Path directory = options.directory().resolve("servers/builds");
        Folders.delete(directory);
        Path other = directory.resolve("other-plugin");
        installRenamed(otherBuild, other);
        return new Builds(
                Engines.server(directory, options, options.heap())
                        .plugin(BuildOutput.pluginZip())
                        .config("plugin.dir", "plugin," + other)
                        .start(),
                directory.resolve("metastore"));
    }

    private static void installRenamed(Path zip, Path plugins) throws IOException {
        ServerFiles.unzip(zip, plugins);
        Path folder = MoreFiles.listFiles(plugins).getFirst();
        Path connector = MoreFiles.listFiles(folder).stream()
                .filter(jar -> jar.getFileName().toString().contains("trino-sluice"))
                .findFirst()
                .orElseThrow(() -> new IOException(zip + " is not a build of Sluice"));
        try (FileSystem jar = FileSystems.newFileSystem(connector)) {
            String classFile = RenamedPlugin.class.getName().replace('.', '/') + ".class";
            MoreFiles.createParentDirectories(jar.getPath("/" + classFile));
            Files.write(jar.getPath(classFile), Resources.toByteArray(Resources.getResource(classFile)));
            Files.writeString(jar.getPath("META-INF/services/io.trino.spi.Plugin"), RenamedPlugin.class.getName());
        }
        Files.move(folder, plugins.resolve(RenamedPlugin.CONNECTOR));
    }

    /** Ends the last workload's sessions, and gives the next one catalogs of its own. */
    public void begin(String workload) throws SQLException {
        for (Client client : clients) {
            client.flush();
            client.close();
        }
        clients.clear();
        String prefix = workload.replace('-', '_');
        engines = List.of(
                new Engine("this", "sluice", server, metastores, prefix + "_this_"),
                new Engine("other", RenamedPlugin.CONNECTOR, server, metastores, prefix + "_other_"));
    }

    /** This build's result, then the other's. */
    public <T> List<T> onBoth(SetUp<T> setUp) throws IOException, SQLException {
        return List.of(setUp.on(engines.getFirst()), setUp.on(engines.getLast()));
    }

    /** A session of each build, which lasts as long as the workload. */
    public List<Client> connect(SetUp<Client> setUp) throws IOException, SQLException {
        List<Client> both = onBoth(setUp);
        clients.addAll(both);
        return both;
    }

    /** Such sessions in a new catalog over the same local tables. */
    public List<Client> connect(String catalog, Map<String, String> settings, Map<String, Path> tables)
            throws IOException, SQLException {
        return connect(engine -> {
            engine.createCatalog(catalog, settings, tables);
            return engine.connect(catalog);
        });
    }

    /** Warms up, then times pairs of runs until the row is settled or its time is over, and reports it. */
    public <T> void compare(Report report, String work, Duration warmUp, List<T> sides, Trial<T> trial)
            throws IOException, SQLException {
        compare(report, work, warmUp, 2, sides, trial);
    }

    /** Likewise, for work that changes with the round and repeats after an even number of them. */
    public <T> void compare(Report report, String work, Duration warmUp, int cycle, List<T> sides, Trial<T> trial)
            throws IOException, SQLException {
        measure(work, warmUp, cycle, sides, trial).report(report, work);
    }

    /** Reports the queries' geometric mean. The one that seems worst may only have been unlucky, so it is timed anew. */
    public void compareQueries(Report report, Map<String, Query> queries, List<Client> both)
            throws IOException, SQLException {
        List<String> names = List.copyOf(queries.keySet());
        Pairs all = measure(
                "geometric mean",
                Duration.ZERO,
                2 * names.size(),
                both,
                (client, round) -> client.query(queries.get(names.get(Math.floorMod(round - 1, names.size())))));
        all.report(report, "geometric mean");
        String worst = Collections.min(
                names,
                comparingDouble(
                        name -> all.every(names.size(), names.indexOf(name)).ratio()));
        compare(report, "worst query, " + worst, Duration.ZERO, both, (client, _) -> client.query(queries.get(worst)));
    }

    /** For steps that each need the one before. Each is a row. */
    public <T> void compareSteps(Report report, List<T> sides, Steps<T> steps) throws IOException, SQLException {
        for (T side : sides) {
            steps.perform(side, (_, _) -> {});
        }
        Map<String, Pairs> rows = new LinkedHashMap<>();
        for (int round = 0; round < PAIRS_OF_STEPS; round++) {
            for (int turn = 0; turn < 2; turn++) {
                int side = side(round, turn);
                steps.perform(sides.get(side), (step, run) -> {
                    rows.computeIfAbsent(step, _ -> new Pairs()).add(side, run);
                    Quiet.await(engines.getFirst()::processorTime);
                });
            }
        }
        rows.forEach((step, pairs) -> pairs.report(report, step));
    }

    private <T> Pairs measure(String work, Duration warmUp, int cycle, List<T> sides, Trial<T> trial)
            throws IOException, SQLException {
        Report.progress("Comparing: " + work);
        int round = 0;
        Stopwatch time = Stopwatch.createStarted();
        Pairs untimed = new Pairs();
        do {
            runPair(work, sides, trial, round++, untimed);
        } while (time.elapsed().compareTo(warmUp) < 0);

        time.reset().start();
        Pairs pairs = new Pairs();
        do {
            for (int pair = 0; pair < cycle; pair++) {
                runPair(work, sides, trial, round++, pairs);
            }
        } while (!pairs.isSettled()
                && (time.elapsed().compareTo(TIME_FOR_A_ROW) < 0 || pairs.ours().size() < PAIRS_OF_A_LONG_ROW));
        return pairs;
    }

    /** The builds take turns to go first, by the parity of the round's bits, which no cycle of work follows. */
    private static int side(int round, int turn) {
        return (Integer.bitCount(round) + turn) % 2;
    }

    private <T> void runPair(String work, List<T> sides, Trial<T> trial, int round, Pairs pairs)
            throws IOException, SQLException {
        for (int turn = 0; turn < 2; turn++) {
            int side = side(round, turn);
            Run run = trial.perform(sides.get(side), round);
            pairs.add(side, run);
            if (run.seconds() > LONG_RUN_SECONDS) {
                Quiet.await(engines.getFirst()::processorTime);
            }
        }
        pairs.ours().getLast().checkSameAnswer(pairs.theirs().getLast(), work);
    }

    @Override
    public void close() {
        server.kill();
    }
}
