package dev.sluice.plugin.procedure.optimize;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_WRITE;
import static dev.sluice.plugin.procedure.optimize.Subject.numbers;
import static dev.sluice.plugin.procedure.optimize.Subject.scattered;
import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class TestWriteLayout {
    @Test
    void everyWriteKeepsTheTablesOrder() {
        String rows = "SELECT n, %s AS k, n %% 3 AS p FROM %s".formatted(scattered(1, 1000), numbers(6000));
        Subject t = Subject.create(
                Lake.create().with("writer_sort_buffer_size", "64kB"),
                "WITH (sorted_by = ARRAY['k DESC', 'n'], partitioned_by = ARRAY['p'], column_mapping_mode = 'NAME', extra_properties = MAP(ARRAY['delta.enableRowTracking'], ARRAY['true'])) AS "
                        + rows);
        for (String statement : List.of(
                "INSERT INTO t SELECT n + 6000, k, p FROM (%s)".formatted(rows),
                "UPDATE t SET k = 1000 - k WHERE n % 5 = 0",
                "MERGE INTO t USING (%s) s ON t.n = s.n * 3 WHEN MATCHED THEN UPDATE SET k = s.k WHEN NOT MATCHED THEN INSERT VALUES (s.n * 3, s.k, s.p)"
                        .formatted(rows),
                "ALTER TABLE t EXECUTE optimize")) {
            t.lake().run(statement);
            assertThat(t.byFile("n - k * 100000"))
                    .as(statement)
                    .allSatisfy(file -> assertThat(file).isSorted());
        }
        assertThat(t.byFile("n"))
                .hasSize(3)
                .flatMap(file -> file)
                .hasSize(14_000)
                .doesNotHaveDuplicates();

        t.lake().run("ALTER TABLE t RENAME COLUMN k TO \"Key Column\"");
        assertThat((String) t.lake().value("SHOW CREATE TABLE t"))
                .contains("sorted_by = ARRAY['key column DESC','n']")
                .doesNotContain("sluice.sortedBy");
        t.lake().assertFails("ALTER TABLE t DROP COLUMN n", NOT_SUPPORTED, "sorted by it");
        t.lake()
                .assertFails(
                        "ALTER TABLE t SET PROPERTIES sorted_by = ARRAY['n UP']",
                        INVALID_TABLE_PROPERTY,
                        "not a column");
        t.lake().run("ALTER TABLE t SET PROPERTIES sorted_by = DEFAULT");
        t.lake().run("ALTER TABLE t DROP COLUMN n");
    }

    @Test
    void anOrderOfALaterVersionStopsNoWrite() {
        Subject t = Subject.create(
                "WITH (extra_properties = MAP(ARRAY['sluice.sortedBy'], ARRAY['{\"version\":2,\"keys\":[{\"column\":[\"n\"],\"order\":\"DESC_NULLS_LAST\"}]}'])) AS SELECT n FROM UNNEST(ARRAY[1, 3, 2]) AS s (n)");
        assertThat(t.byFile("n")).containsExactly(List.of(1L, 3L, 2L));
    }

    @Test
    void aSortThatCannotSpillNamesTheDirectory() throws IOException {
        Subject t = Subject.create("(n bigint) WITH (sorted_by = ARRAY['n'])");
        Path notADirectory = Files.createFile(t.lake().root().resolve("file"));
        t.lake()
                .reopen(Map.of(
                        "delta.writer-sort-spill-path",
                        notADirectory.toString(),
                        "delta.writer-sort-buffer-size",
                        "64kB"))
                .assertFails(
                        "INSERT INTO t " + numbers(20_000), SLUICE_BAD_WRITE, "Cannot spill", notADirectory.toString());
    }

    @Test
    void anOptimizedWriteMakesOneFileOfASmallPartition() {
        Lake lake = Lake.create(Map.of("delta.max-partitions-per-writer", "2"))
                .withSystem("use_preferred_write_partitioning", "false")
                .withSystem("task_scale_writers_enabled", "false")
                .withSystem("task_min_writer_count", "4")
                .withSystem("task_max_writer_count", "4");
        String rows = "SELECT orderkey, orderpriority FROM tpch.tiny.orders";
        Subject t = Subject.create(lake, "WITH (partitioned_by = ARRAY['orderpriority']) AS " + rows);
        assertThat(t.last("add")).hasSizeGreaterThan(5);

        lake.run("ALTER TABLE t SET PROPERTIES optimize_write = true");
        assertThat(t.log()
                        .action(1, "metaData")
                        .at("/configuration/delta.autoOptimize.optimizeWrite")
                        .asText())
                .isEqualTo("true");
        lake.run("INSERT INTO t " + rows);
        assertThat(t.last("add")).hasSize(5);
        lake.run(
                "MERGE INTO t USING (%s) s ON t.orderkey = -s.orderkey WHEN NOT MATCHED THEN INSERT VALUES (s.orderkey, s.orderpriority)"
                        .formatted(rows));
        assertThat(t.last("add")).hasSize(5);
        lake.run("INSERT INTO t VALUES (1, 'constant')");

        lake.run("CREATE OR REPLACE TABLE t WITH (optimize_write = true) AS " + rows);
        assertThat(t.last("add")).hasSize(1);
        lake.run(
                "MERGE INTO t USING (%s) s ON t.orderkey = -s.orderkey WHEN NOT MATCHED THEN INSERT VALUES (s.orderkey, s.orderpriority) WHEN MATCHED THEN DELETE"
                        .formatted(rows));
        assertThat(t.last("add")).hasSize(1);
        assertThat((String) lake.value("SHOW CREATE TABLE t"))
                .contains("optimize_write = true")
                .doesNotContain("autoOptimize");
        // Whether Trino adds writers depends on how fast they are, so only the plan is certain.
        assertThat((String)
                        lake.withSystem("task_scale_writers_enabled", "true").value("EXPLAIN INSERT INTO t " + rows))
                .containsPattern("LocalExchange.*scale writers");
    }
}
