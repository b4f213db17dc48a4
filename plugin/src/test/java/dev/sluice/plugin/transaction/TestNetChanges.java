package dev.sluice.plugin.transaction;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import dev.sluice.plugin.testing.FileTree;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random transactions against a model: their rows, their one change for each row, and the files that they leave. */
@Tag("slow")
final class TestNetChanges {
    private static final int TRANSACTIONS = 6;

    private final Lake lake = Lake.create();
    /** No id is used twice, and every update raises {@code v}, so two states tell what happened between them. */
    private final Map<Integer, Row> rows = new HashMap<>();

    private int nextId;

    private record Row(int id, int v, int p) {
        String text() {
            return "%s, %s, %s".formatted(id, v, p);
        }
    }

    @ParameterizedTest
    @CsvSource({"true, true, NONE", "true, false, ID", "false, true, NAME", "false, false, NONE"})
    void theFeedLeadsFromOneVersionToTheNext(boolean vectors, boolean tracking, String mapping) {
        lake.run("""
                CREATE TABLE t (id int, v int, p int) WITH (partitioned_by = ARRAY['p'], change_data_feed_enabled = true,
                    deletion_vectors_enabled = %s, column_mapping_mode = '%s',
                    extra_properties = MAP(ARRAY['delta.enableRowTracking'], ARRAY['%s']))""".formatted(vectors, mapping, tracking));
        Log log = new Log(lake.folder("t"));
        lake.run("INSERT INTO t " + values(newRows(12)));
        Random random = new Random((vectors ? 2 : 0) + (tracking ? 1 : 0));
        for (int round = 0; round < TRANSACTIONS; round++) {
            Map<Integer, Row> before = Map.copyOf(rows);
            Set<Path> filesBefore = FileTree.outsideLog(log.table());
            long version = log.latestVersion();
            List<String> statements = new ArrayList<>(List.of("INSERT INTO t " + values(newRows(4))));
            IntStream.range(0, 4).forEach(_ -> statements.add(change(random)));

            Lake transaction = lake.begin();
            statements.forEach(transaction::run);
            assertRows(transaction, statements);
            transaction.run("COMMIT");

            assertRows(lake, statements);
            assertThat(text(
                            lake,
                            "SELECT _change_type, id, v, p FROM TABLE(system.table_changes('s', 't', %s))"
                                    .formatted(version)))
                    .as("%s", statements)
                    .containsExactlyInAnyOrderElementsOf(changesSince(before));
            assertThat(Sets.difference(FileTree.outsideLog(log.table()), filesBefore).stream()
                            .map(file -> file.getFileName().toString())
                            .filter(name -> name.endsWith(".parquet")))
                    .as("%s", statements)
                    .isSubsetOf(namedAfter(log, version));
        }
    }

    @Test
    void moreRemovesThanACommitHoldsInMemory() {
        lake.run("""
                CREATE TABLE t WITH (partitioned_by = ARRAY['p'], change_data_feed_enabled = true)
                AS SELECT p id, 0 v, p FROM UNNEST(sequence(1, 1010)) t (p)""");
        Lake transaction = lake.begin();
        transaction.run("UPDATE t SET v = 1 WHERE p IN (1, 2)");
        transaction.run("DELETE FROM t WHERE p > 1");
        transaction.run("INSERT INTO t VALUES (2000, 0, 5)");
        assertThat(text(transaction, "SELECT id, v FROM t")).containsExactlyInAnyOrder("1, 1", "2000, 0");
        transaction.run("COMMIT");

        assertThat(
                        text(
                                lake,
                                "SELECT _change_type, count(*), sum(v) FROM TABLE(system.table_changes('s', 't', 0)) GROUP BY 1"))
                .containsExactlyInAnyOrder(
                        "delete, 1009, 0", "insert, 1, 0", "update_preimage, 1, 0", "update_postimage, 1, 1");
    }

    /** Applies a statement to the model, and returns it. */
    private String change(Random random) {
        int rest = random.nextInt(3);
        return switch (random.nextInt(12)) {
            case 0, 1, 2 -> {
                rows.replaceAll((id, row) -> id % 3 == rest ? new Row(id, row.v() + 1, row.p()) : row);
                yield "UPDATE t SET v = v + 1 WHERE id % 3 = " + rest;
            }
            case 3, 4 -> {
                rows.replaceAll((id, row) -> id % 4 == rest ? new Row(id, row.v() + 1, 1 - row.p()) : row);
                yield "UPDATE t SET v = v + 1, p = 1 - p WHERE id % 4 = " + rest;
            }
            case 5, 6, 7 -> {
                int fifth = random.nextInt(5);
                rows.keySet().removeIf(id -> id % 5 == fifth);
                yield "DELETE FROM t WHERE id % 5 = " + fifth;
            }
            case 8 -> {
                rows.values().removeIf(row -> row.p() == rest % 2);
                yield "DELETE FROM t WHERE p = " + rest % 2;
            }
            case 9 -> {
                rows.clear();
                yield "TRUNCATE TABLE t";
            }
            default -> {
                List<Row> matched = rows.values().stream()
                        .filter(_ -> random.nextInt(3) == 0)
                        .toList();
                matched.forEach(row ->
                        rows.compute(row.id(), (id, _) -> id % 2 == 0 ? null : new Row(id, row.v() + 1, row.p())));
                yield """
                        MERGE INTO t USING (%s) s (id, v, p) ON t.id = s.id
                        WHEN MATCHED AND t.id %% 2 = 0 THEN DELETE
                        WHEN MATCHED THEN UPDATE SET v = t.v + 1
                        WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.v, s.p)""".formatted(values(
                        Stream.concat(matched.stream(), newRows(3).stream()).toList()));
            }
        };
    }

    private List<Row> newRows(int count) {
        List<Row> added = IntStream.range(nextId, nextId + count)
                .mapToObj(id -> new Row(id, 0, id % 2))
                .toList();
        nextId += count;
        added.forEach(row -> rows.put(row.id(), row));
        return added;
    }

    private static String values(List<Row> rows) {
        return rows.stream().map(Row::text).collect(joining("), (", "VALUES (", ")"));
    }

    private void assertRows(Lake reader, List<String> statements) {
        assertThat(text(reader, "TABLE t"))
                .as("%s", statements)
                .containsExactlyInAnyOrderElementsOf(
                        rows.values().stream().map(Row::text).toList());
    }

    private List<String> changesSince(Map<Integer, Row> before) {
        List<String> changes = new ArrayList<>();
        for (int id : Sets.union(before.keySet(), rows.keySet())) {
            Row old = before.get(id);
            Row now = rows.get(id);
            if (old != null && !old.equals(now)) {
                changes.add((now == null ? "delete, " : "update_preimage, ") + old.text());
            }
            if (now != null && !now.equals(old)) {
                changes.add((old == null ? "insert, " : "update_postimage, ") + now.text());
            }
        }
        return changes;
    }

    private static Set<String> namedAfter(Log log, long version) {
        return log.latestVersion() == version
                ? Set.of()
                : Stream.of("add", "cdc")
                        .flatMap(kind -> log.actions(version + 1, kind).stream())
                        .map(file ->
                                Path.of(file.get("path").asText()).getFileName().toString())
                        .collect(toImmutableSet());
    }

    private static List<String> text(Lake reader, String query) {
        return reader.run(query).getMaterializedRows().stream()
                .map(row -> row.getFields().stream().map(String::valueOf).collect(joining(", ")))
                .toList();
    }
}
