package dev.sluice.plugin.acid;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_MISSING_FILE;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_VERSION_NOT_FOUND;
import static dev.sluice.plugin.testing.PlainFiles.row;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Comparators;
import dev.sluice.plugin.acid.ModelStatements.Step;
import dev.sluice.plugin.acid.ModelTable.Row;
import dev.sluice.plugin.acid.ModelTable.Shape;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import dev.sluice.plugin.testing.PlainFiles;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random writes, definition changes and procedures against Sluice and against a model, some of them racing. Every version
 * inside the retention, the change feed between them and every clone must match the model.
 */
@Tag("slow")
final class TestModel {
    private static final int WRITES = 10;
    private static final int COLUMN_CHANGES = 3;
    private static final Map<String, String> CATALOG = Map.of("delta.vacuum.min-retention", "0s");
    /** A vacuum cannot know of another cluster's uncommitted files, so its retention must outlast a statement. */
    private static final Duration LONGEST_WRITE = Duration.ofSeconds(3);

    private final Map<String, ModelTable> clones = new LinkedHashMap<>();
    private Lake lake = Lake.create(CATALOG);
    private final Lake otherCluster = lake.reopen(CATALOG);
    private Random random;
    private ModelStatements statements;
    private ModelHistory history;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("sluice.seeds", 4));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyVersionMatchesTheModel(int seed) {
        create(seed);
        List<Runnable> actions = new ArrayList<>(List.of(
                () -> run(statements.replace(shape())),
                () -> runOrRace(execute("optimize")),
                () -> runOrRace(
                        execute(oneOf("optimize(zorder_by => ARRAY['id', '%s'])", "optimize(sorted_by => ARRAY['%s'])")
                                .formatted(shape().value()))),
                () -> runOrRace(oneOf(Step.keepingRows("CALL system.checkpoint('s', 't')"), execute("build_index"))),
                this::maintain,
                this::restore,
                this::load,
                this::cloneSchema,
                () -> cloneTable("shallow"),
                () -> cloneTable(oneOf("shallow", "deep")),
                this::vacuum,
                this::vacuum));
        actions.addAll(Collections.nCopies(WRITES, () -> run(write())));
        actions.addAll(Collections.nCopies(COLUMN_CHANGES, () -> run(statements.alter(shape()))));
        Collections.shuffle(actions, random);
        actions.addFirst(() -> run(write()));
        for (Runnable action : actions) {
            action.run();
            if (random.nextInt(12) == 0) {
                lake = lake.reopen(oneOf(
                        CATALOG,
                        Map.of("delta.vacuum.min-retention", "0s", "delta.metadata.cache-max-retained-size", "0B")));
            }
        }
        history.assertFeed(otherCluster);
        history.assertRetainedVersions(otherCluster);
        raceVacuumWithAClaimOnOldFiles();
    }

    /** Every fourth table starts as a folder of Parquet files. */
    private void create(int seed) {
        random = new Random(seed);
        String mapping = seed % 4 == 3 ? "none" : List.of("name", "id", "none").get(seed % 3);
        String properties =
                "checkpoint_interval = 3, change_data_feed_enabled = true, deletion_vectors_enabled = %s, bloom_filter_columns = ARRAY['id']"
                        .formatted(seed % 2 == 0);
        statements = new ModelStatements(
                random,
                "%s, column_mapping_mode = '%s', extra_properties = MAP(ARRAY['delta.enableRowTracking'], ARRAY['%s'])"
                        .formatted(properties, mapping, seed % 4 == 1 || seed % 4 == 2),
                !mapping.equals("none"));
        Shape shape = new Shape("v", false, false, seed % 4 < 2, 0);
        if (seed % 4 < 3) {
            lake.run("CREATE TABLE t (id integer, v integer, p integer) " + statements.with(shape));
            history = new ModelHistory(new Log(lake.folder("t")), new ModelTable(shape, List.of()));
            return;
        }
        Path folder = lake.root().resolve("converted");
        List<Row> rows = writeFiles(folder, shape);
        lake.run("CALL system.convert_to_delta('s', 't', 'file://%s')".formatted(folder));
        history = new ModelHistory(new Log(folder), new ModelTable(shape, rows));
        run(Step.keepingRows("ALTER TABLE t SET PROPERTIES " + properties));
    }

    private void run(Step step) {
        history.run(lake, step);
    }

    private void runOrRace(Step procedure) {
        if (random.nextInt(3) == 0) {
            run(procedure);
        } else {
            race(procedure, write());
        }
    }

    private List<Boolean> race(Step first, Step second) {
        return history.race(
                List.of(lake, oneOf(lake, otherCluster)), List.of(first, second), Set.of(TRANSACTION_CONFLICT));
    }

    private void maintain() {
        Step maintain = oneOf(execute("maintain"), Step.keepingRows("CALL system.maintain('s')"));
        assertThat(race(maintain, oneOf(maintain, write())).getFirst())
                .as("maintain gives way without failing")
                .isTrue();
    }

    private void restore() {
        // A converted table has no change feed in its first version.
        int version = Math.max(1, retainedVersion());
        Step restore = restoreTo(version);
        // The racing statement must make sense both before and after.
        if (history.at(version).shape().equals(shape())) {
            runOrRace(restore);
        } else {
            run(restore);
        }
    }

    private Step restoreTo(int version) {
        return new Step("ALTER TABLE t EXECUTE restore(version => %s)".formatted(version), _ -> history.at(version));
    }

    /** Of two loads that race, only the first to commit may bring the rows, and a later one none. */
    private void load() {
        Path folder = lake.root().resolve("landing");
        Queue<List<Row>> pending = new ArrayDeque<>(List.of(writeFiles(folder, shape())));
        Step load = new Step(
                "ALTER TABLE t EXECUTE copy_into('file://%s')".formatted(folder),
                before -> before.plus(requireNonNullElse(pending.poll(), List.of())));
        assertThat(race(load, oneOf(load, statements.insert(history.latest())))).containsOnly(true);
        assertThat(pending).isEmpty();
        run(load);
    }

    private void cloneTable(String mode) {
        int version = retainedVersion();
        String name = "clone" + clones.size();
        assertThat(race(cloneOf(version, name, mode), write()).getFirst()).isTrue();
        clones.put(name, history.at(version));
        if (random.nextInt(3) == 0) {
            version = retainedVersion();
            Step refresh = execute(
                    "clone(target_schema => 's', target_table => '%s', mode => '%s', version => %s, replace => true)"
                            .formatted(name, mode, version));
            assertThat(race(refresh, write()).getFirst()).isTrue();
            clones.put(name, history.at(version));
        }
        if (random.nextBoolean()) {
            // Neither may reach the source's files.
            lake.run("DELETE FROM %s WHERE id < 10".formatted(name));
            lake.run("CALL system.vacuum('s', '%s', '0s')".formatted(name));
            clones.put(name, history.at(version).map(row -> row.id() < 10 ? null : row));
        }
    }

    /** The schema also holds the clones so far, so this makes clones of clones. */
    private void cloneSchema() {
        Step clone =
                Step.keepingRows("CALL system.clone_schema('s', 'mirror', '%s')".formatted(oneOf("shallow", "deep")));
        assertThat(race(clone, write()).getFirst()).isTrue();
        Map.copyOf(clones).forEach((name, expected) -> clones.put("mirror." + name, expected));
        clones.put("mirror.t", history.at((int)
                lake.count("SELECT CAST(operation_parameters['sourceVersion'] AS integer) FROM mirror.\"t$history\"")));
    }

    private static Step cloneOf(int version, String name, String mode) {
        return execute("clone(target_schema => 's', target_table => '%s', mode => '%s', version => %s)"
                .formatted(name, mode, version));
    }

    private void vacuum() {
        history.assertFeed(lake);
        boolean racing = random.nextBoolean();
        Duration retention =
                Comparators.max(history.retentionFor(retainedVersion()), racing ? LONGEST_WRITE : Duration.ZERO);
        Step vacuum = execute(
                "vacuum(retention => '%sms', mode => '%s')".formatted(retention.toMillis(), oneOf("full", "lite")));
        if (racing) {
            race(vacuum, write());
        } else {
            run(vacuum);
        }
        history.vacuumed(retention);
        history.at(history.retained().getFirst())
                .assertIn(
                        otherCluster,
                        "t FOR VERSION AS OF " + history.retained().getFirst(),
                        history.trace());
    }

    /** A restore or a shallow clone of a version that the vacuum is deleting must either fail or get all of its files. */
    private void raceVacuumWithAClaimOnOldFiles() {
        int version = retainedVersion();
        run(new Step("TRUNCATE TABLE t", before -> before.map(_ -> null)));
        Step restore = restoreTo(version);
        Step claim = oneOf(restore, cloneOf(version, "last_clone", "shallow"));
        List<Boolean> succeeded = history.race(
                List.of(lake, otherCluster),
                List.of(execute("vacuum(retention => '0s')"), claim),
                Set.of(TRANSACTION_CONFLICT, SLUICE_MISSING_FILE, SLUICE_VERSION_NOT_FOUND));
        if (succeeded.getLast() && !claim.equals(restore)) {
            clones.put("last_clone", history.at(version));
        }
        run(execute("vacuum(retention => '0s')"));
        clones.forEach((name, expected) -> expected.assertIn(otherCluster, name, name + " after\n" + history.trace()));
    }

    private List<Row> writeFiles(Path folder, Shape shape) {
        List<Row> all = new ArrayList<>();
        for (String name : List.of("a.parquet", "b.parquet")) {
            List<Row> rows = statements.randomRows();
            PlainFiles.write(
                    folder.resolve(name),
                    "optional int32 id; optional int32 %s; optional int32 p;".formatted(shape.value()),
                    rows.stream().map(row -> row(row.id(), row.v(), row.p())).toArray(List<?>[]::new));
            all.addAll(rows);
        }
        return all;
    }

    private Step write() {
        return statements.write(history.latest());
    }

    private Shape shape() {
        return history.latest().shape();
    }

    private int retainedVersion() {
        List<Integer> retained = history.retained();
        // One draw whatever the count, which depends on timing, so that a seed keeps its statements.
        return retained.get((int) (random.nextDouble() * retained.size()));
    }

    private static Step execute(String procedure) {
        return Step.keepingRows("ALTER TABLE t EXECUTE " + procedure);
    }

    private <T> T oneOf(T first, T second) {
        return random.nextBoolean() ? first : second;
    }
}
