package dev.sluice.plugin.acid;

import dev.sluice.plugin.acid.ModelTable.Shape;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random statements against Sluice and against a model, comparing every version and the change feed between them. */
final class TestModel {
    private static final int WRITES = 14;
    private static final int COLUMN_CHANGES = 4;

    private Lake lake = Lake.create();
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
        List<Runnable> actions = new ArrayList<>();
        actions.addAll(Collections.nCopies(WRITES, () -> history.run(lake, statements.write(history.latest()))));
        actions.addAll(Collections.nCopies(
                COLUMN_CHANGES,
                () -> history.run(lake, statements.alter(history.latest().shape()))));
        actions.add(() -> history.run(lake, statements.replace(history.latest().shape())));
        Collections.shuffle(actions, random);
        for (Runnable action : actions) {
            action.run();
            if (random.nextInt(8) == 0) {
                lake = lake.reopen(
                        random.nextBoolean() ? Map.of() : Map.of("delta.metadata.cache-max-retained-size", "0B"));
            }
        }
        lake = lake.reopen(Map.of());
        history.assertRetainedVersions(lake);
        history.assertFeed(lake);
    }

    private void create(int seed) {
        random = new Random(seed);
        String mapping = List.of("none", "name", "id").get(seed % 3);
        statements = new ModelStatements(
                random, """
                checkpoint_interval = 3, change_data_feed_enabled = true, deletion_vectors_enabled = %s,
                column_mapping_mode = '%s', extra_properties = MAP(ARRAY['delta.enableRowTracking'], ARRAY['%s'])""".formatted(seed % 2 == 0, mapping, seed % 4 > 0), !mapping.equals("none"));
        Shape shape = new Shape("v", false, false, seed % 4 < 2, 0);
        lake.run("CREATE TABLE t (id integer, v integer, p integer) " + statements.with(shape));
        history = new ModelHistory(new Log(lake.folder("t")), new ModelTable(shape, List.of()));
    }
}
