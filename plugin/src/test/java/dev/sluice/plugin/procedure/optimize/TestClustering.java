package dev.sluice.plugin.procedure.optimize;

import static dev.sluice.plugin.procedure.optimize.Subject.numbers;
import static dev.sluice.plugin.procedure.optimize.Subject.scattered;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static java.lang.Math.toIntExact;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import io.trino.testing.MaterializedRow;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

final class TestClustering {
    private static final int VALUES = 1_000_000;

    @Test
    @Tag("slow")
    void hundredFilesOnFourColumnsSkipMostWhileSpilling() {
        Subject t = Subject.create(
                Lake.create()
                        .with("writer_sort_buffer_size", "128kB")
                        .with("max_split_size", "100kB")
                        .withSystem("task_max_writer_count", "2"),
                "AS SELECT %s AS a, %s AS b, %s AS c, %s AS d FROM %s"
                        .formatted(
                                scattered(1, VALUES),
                                scattered(2, VALUES),
                                scattered(3, VALUES),
                                scattered(4, VALUES),
                                numbers(200_000)));
        String arguments = "(zorder_by => ARRAY['a', 'b', 'c', 'd'], target_file_size => '%sB')"
                .formatted(t.lake().count("SELECT sum(size) FROM \"t$files\"") / 100);

        Map<String, Long> metrics = t.optimize(arguments);

        assertThat(metrics.get("num_added_files")).isBetween(95L, 105L);
        assertThat(metrics.get("spilled_size")).isGreaterThan(2 * 10 * (128L << 10));
        DoubleSummaryStatistics skipped = Stream.of("a", "b", "c", "d")
                .mapToDouble(column -> t.skippedShare(column, VALUES))
                .summaryStatistics();
        assertThat(skipped.getMin()).isGreaterThan(0.55);
        assertThat(skipped.getAverage()).isGreaterThan(0.60);
        assertThat(
                        (double)
                                t.lake()
                                        .value(
                                                "SELECT avg(IF(value BETWEEN bounds.a.min AND bounds.a.max, 0e0, 100e0)) FROM \"t$files\", UNNEST(sequence(500, 1000000, 1000)) AS lookups (value)"))
                .isGreaterThan(55);
        assertThat(t.lake().metrics("SELECT b FROM t WHERE a = 123456").get("physicalInputRows"))
                .isLessThan(200_000L * 45 / 100);
        String digest = "SELECT count(*), to_hex(checksum(ROW(a, b, c, d))) FROM t";
        t.lake().assertRows(digest, digest + " FOR VERSION AS OF 0");
        t.assertNothingToDo(arguments);
    }

    @Test
    void skewAndFewValuesDoNotMatter() {
        Subject t = Subject.create("""
                WITH (partitioned_by = ARRAY['p'], extra_properties = MAP(ARRAY['delta.dataSkippingNumIndexedCols'], ARRAY['0']))
                AS SELECT %s AS plain, exp(%s / 2e0) AS skewed, n %% 2 AS bit, IF(n < 10, 'tiny', CAST(n %% 3 AS varchar)) AS p FROM %s""".formatted(scattered(1, 1000), scattered(2, 1000), numbers(30_000)));

        assertThat(t.optimize("(zorder_by => ARRAY['plain', 'skewed', 'bit'], target_file_size => '2kB')"))
                .containsEntry("num_partitions", 4L);

        assertThat(t.skippedShare("plain", 1000)).isGreaterThan(0.5);
        assertThat(t.skippedShare("bit", 2)).isGreaterThan(0.45);
        assertThat(
                        (double)
                                t.lake()
                                        .value(
                                                "SELECT avg(width) FROM (SELECT 2 * (ln(max(skewed)) - ln(min(skewed))) AS width FROM t GROUP BY \"$path\")"))
                .isLessThan(500);
    }

    @Test
    @Tag("slow")
    void sortsEveryTypeThroughAllFilesAsOrderByDoes() {
        Subject t = Subject.create(Lake.create().with("writer_sort_buffer_size", "64kB"), """
                AS SELECT n, k %% 2 = 0 AS flag, CAST(k / 5 AS tinyint) AS tiny, CAST(k / 3e0 AS real) AS single,
                    CASE k WHEN 1 THEN nan() WHEN 2 THEN -infinity() WHEN 3 THEN -0e0 ELSE k / 7e0 END AS number,
                    CAST(k * DECIMAL '12345678901234567890.1' AS decimal(30, 1)) AS wide,
                    rpad('', 300, 'é') || substr(U&'\\0000\\0000a\\+01F600\\FFFD', 1 + abs(k) %% 5, abs(k) %% 4) || IF(k > 0, CAST(k AS varchar), '') AS text,
                    from_hex(IF(k %% 3 = 0, '', to_hex(to_big_endian_64(k)))) AS bytes, date_add('day', k, DATE '1970-01-01') AS day,
                    date_add('millisecond', k, TIMESTAMP '1970-01-01 00:00:00.000001 UTC') AS instant,
                    slice(ARRAY[k %% 3, k %% 5, k], 1, abs(k) %% 4) AS list, IF(k IS NOT NULL, CAST(ROW(k %% 4, k) AS row(x bigint, "y z" bigint))) AS pair
                FROM (SELECT n, NULLIF(%s - 500, 77) AS k FROM %s)""".formatted(
                        scattered(1, 1000), numbers(3000)));
        List<String> orders = List.of(
                "flag DESC,tiny NULLS FIRST",
                "single DESC",
                "number",
                "wide",
                "text",
                "text DESC NULLS FIRST",
                "bytes,day desc",
                "instant",
                "list",
                "pair DESC",
                "pair.x,pair.\"y z\" DESC");
        List<MaterializedRow> ranks = t.lake()
                .run("SELECT %s FROM t ORDER BY n"
                        .formatted(orders.stream()
                                .map(order -> "dense_rank() OVER (ORDER BY " + order + ")")
                                .collect(joining(", "))))
                .getMaterializedRows();

        for (String order : orders) {
            t.optimize("(sorted_by => ARRAY['%s'], target_file_size => '10kB')".formatted(order.replace(",", "', '")));

            List<List<Long>> files = t.byFile("n").stream()
                    .map(rows -> rows.stream()
                            .map(n -> (Long) ranks.get(toIntExact(n)).getField(orders.indexOf(order)))
                            .toList())
                    .sorted(Comparator.<List<Long>, Long>comparing(List::getFirst)
                            .thenComparing(List::getLast))
                    .toList();
            assertThat(files).as(order).hasSizeGreaterThan(2);
            assertThat(files.stream().flatMap(List::stream).toList())
                    .as(order)
                    .hasSize(3000)
                    .isSorted();
        }
    }

    @Test
    void liquidClusteringTakesOnlyWhatIsNotYetClustered() {
        String rows = "SELECT %s AS a, CAST(ROW(%s) AS row(x bigint)) AS r, %s AS c FROM %s"
                .formatted(scattered(1, VALUES), scattered(2, VALUES), scattered(3, VALUES), numbers(10_000));
        Subject t = Subject.create(
                "WITH (clustered_by = ARRAY['A', 'r.x'], column_mapping_mode = 'NAME', extra_properties = MAP(ARRAY['delta.targetFileSize', 'delta.dataSkippingNumIndexedCols'], ARRAY['8kb', '0'])) AS "
                        + rows);
        JsonNode fields = Log.json(
                        t.log().action(0, "metaData").get("schemaString").asText())
                .get("fields");
        List<String> physical = Stream.of("/0", "/1", "/1/type/fields/0", "/2")
                .map(field -> fields.at(field + "/metadata/delta.columnMapping.physicalName")
                        .asText())
                .toList();
        assertThat(t.log().action(0, "protocol").get("writerFeatures").toString())
                .contains("\"clustering\"", "\"domainMetadata\"");
        assertThat(t.log().action(0, "domainMetadata").get("configuration").asText())
                .contains("\"clusteringColumns\":[[\"%s\"],[\"%s\",\"%s\"]]"
                        .formatted(physical.get(0), physical.get(1), physical.get(2)));
        assertThat(t.log().action(0, "add").get("stats").asText())
                .contains(physical.get(0), physical.get(2))
                .doesNotContain(physical.get(3));

        long clustered = t.optimize("").get("num_added_files");
        assertThat(t.last("add")).allSatisfy(file -> {
            assertThat(file.get("clusteringProvider").asText()).isEqualTo("liquid");
            assertThat(file.at("/tags/ZCUBE_ZORDER_BY").asText()).isEqualTo("[\"a\",\"r.x\"]");
        });
        assertThat(t.skippedShare(physical.get(0), VALUES)).isGreaterThan(0.6);
        t.lake().run("ALTER TABLE t RENAME COLUMN a TO b");
        t.assertNothingToDo("");
        t.lake().run("INSERT INTO t " + rows);
        assertThat(t.optimize("")).containsEntry("num_removed_files", 1L).containsEntry("num_rewritten_rows", 10_000L);
        assertThat((String) t.lake().value("SHOW CREATE TABLE t")).contains("clustered_by = ARRAY['b','r.x']");

        t.lake().run("ALTER TABLE t SET PROPERTIES clustered_by = ARRAY['c']");
        assertThat(t.optimize("").get("num_removed_files")).isGreaterThan(clustered);
        assertThat(t.skippedShare(physical.get(3), VALUES)).isGreaterThan(0.9);
        t.lake()
                .assertFails(
                        "ALTER TABLE t EXECUTE optimize(zorder_by => ARRAY['b'])",
                        INVALID_PROCEDURE_ARGUMENT,
                        "clustered_by");

        t.lake().run("ALTER TABLE t SET PROPERTIES clustered_by = DEFAULT");
        assertThat(t.log()
                        .action(t.version(), "domainMetadata")
                        .get("configuration")
                        .asText())
                .contains("\"clusteringColumns\":[]");
        assertThat((String) t.lake().value("SHOW CREATE TABLE t")).doesNotContain("clustered_by");
    }

    @Test
    void leavesWhatSparkOrAnotherProviderClustered() {
        // Consecutive numbers would pack into less than the threshold below.
        Subject t = Subject.create(
                "WITH (clustered_by = ARRAY['n']) AS SELECT crc32(to_big_endian_64(n)) AS n FROM " + numbers(5000));
        t.lake().run("INSERT INTO t VALUES 1");
        t.lake().run("INSERT INTO t VALUES 2");
        t.log()
                .edit(
                        0,
                        "add",
                        file -> file.put("clusteringProvider", "liquid")
                                .putObject("tags")
                                .put("ZCUBE_ID", "cube")
                                .put("ZCUBE_ZORDER_BY", "[\"n\"]"));
        t.log().edit(1, "add", file -> file.put("clusteringProvider", "other"));
        Subject reopened = t.in(t.lake().reopen(Map.of()));

        assertThat(reopened.optimize("(file_size_threshold => '1kB')")).containsEntry("num_rewritten_rows", 1L);
        assertThat(reopened.optimize("(\"full\" => true)")).containsEntry("num_rewritten_rows", 5001L);
    }

    @Test
    void refusesKeysThatCannotCluster() {
        Lake lake = Lake.create();
        Map.of(
                        "ARRAY['a'], partitioned_by = ARRAY['b']", "partitioned table",
                        "ARRAY['a', 'b', 'c', 'd', 'e']", "at most 4",
                        "ARRAY['e']", "only numbers",
                        "ARRAY['a DESC']", "not a column")
                .forEach((keys, message) -> lake.assertFails(
                        "CREATE TABLE t (a int, b int, c int, d int, e varbinary) WITH (clustered_by = %s)"
                                .formatted(keys),
                        INVALID_TABLE_PROPERTY,
                        message));
    }
}
