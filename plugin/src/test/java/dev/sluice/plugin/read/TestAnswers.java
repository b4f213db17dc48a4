package dev.sluice.plugin.read;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.log.error.SluiceErrorCode;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which queries the log answers, and how few files the others open. */
final class TestAnswers {
    private static final Lake LAKE = Lake.create();

    /** Twenty files of ten rows, four to each region. File 3 has lost its highest row, and file 4 has no statistics. */
    @BeforeAll
    static void createTables() {
        LAKE.run("""
                CREATE TABLE events WITH (partitioned_by = ARRAY['region', 'file']) AS
                SELECT id, id / 10 file, IF(id >= 40, chr(96 + id / 40)) region, IF(id % 10 > 2, id) sparse, id / 4e0 + 1 ratio,
                    IF(id % 10 = 0, nan(), id) odd, CAST(id * 0.25 AS decimal(9, 2)) price, CAST(ROW(-id) AS ROW(x bigint)) s,
                    TIMESTAMP '2024-01-01 00:00:00.000001 UTC' + id * INTERVAL '1' HOUR ts, id % 10 * 100 + id / 10 scattered,
                    IF(id % 2 = 0, 'DE', 'US') country, format('%03d', id) || lpad('', 40, 'z') long_text
                FROM UNNEST(sequence(0, 199)) t (id)""");
        LAKE.run(
                "CREATE TABLE worn WITH (partitioned_by = ARRAY['file'], deletion_vectors_enabled = true) AS SELECT id, file, sparse FROM events");
        new Log(LAKE.folder("worn")).edit(0, "add", file -> {
            if (file.at("/partitionValues/file").asInt() == 4) {
                file.remove("stats");
            }
        });
        LAKE.run("CALL system.flush_metadata_cache()");
        LAKE.run("DELETE FROM worn WHERE id = 39");
    }

    private static Scanned assertSameRows(Lake lake, String sql) {
        Scanned scanned = Scanned.run(lake, sql);
        assertThat(scanned.rows())
                .containsExactlyInAnyOrderElementsOf(
                        lake.with("file_pruning_enabled", "false").run(sql).getMaterializedRows());
        return scanned;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            count(*), count(1), count(sparse), count(region), min(id), max(id), max(region), min(ratio), max(price), min(s.x) FROM events | 20 | 0
            region, count(*), max(sparse) FROM events WHERE region IS NULL OR region > 'b' GROUP BY region HAVING max(sparse) > 50 | 12 | 0
            count(DISTINCT region) FROM events WHERE file % 2 = 0 AND region LIKE '%a' |  2 | 0
            count(*), max(id) FROM events WHERE CAST(ts AS date) >= DATE '2024-01-06' AND id < 150 | 3 | 0
            min(ts), max(ts), max(long_text), count(*) FROM events | 18 | 2
            min(country), max(country) FROM events | 0 | 1
            count(*), max(id) FROM worn | 19 | 1
            max(id) FROM worn WHERE file < 4 | 3 | 1
            file, count(sparse) FROM worn GROUP BY file | 18 | 2
            """)
    void aggregates(String query, long answered, long read) {
        Scanned scanned = assertSameRows(LAKE, "SELECT " + query);
        assertThat(scanned.count("filesAnsweredFromLog")).isEqualTo(answered);
        assertThat(scanned.count("filesReadForAnswer")).isEqualTo(read);
        assertThat(scanned.count("rowGroupsRead")).isLessThanOrEqualTo(read);
    }

    @Test
    void noFileGivesOneRowOrNoGroup() {
        LAKE.assertRows(
                "SELECT count(*), max(id) FROM events WHERE file = 77 UNION ALL SELECT count(*), file FROM events WHERE file = 77 GROUP BY file",
                "VALUES (BIGINT '0', NULL)");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "max(odd) FROM events",
                "max(ts) FROM events GROUP BY file",
                "count(*) FROM events WHERE id > 5",
                "count(*), sum(id) FROM events",
                "count(*) FILTER (WHERE id > 5) FROM events",
                "max(id, 2) FROM events",
                "count(*) FROM events GROUP BY country"
            })
    void declined(String query) {
        assertThat((String) LAKE.value("EXPLAIN SELECT " + query)).doesNotContain("answering");
    }

    @Test
    void planningOpensNoDataFile() throws IOException {
        LAKE.run(
                "CREATE TABLE lost WITH (partitioned_by = ARRAY['file']) AS SELECT id, file, ts FROM events WHERE id < 30");
        Log log = new Log(LAKE.folder("lost"));
        for (ObjectNode file : log.actions(0, "add")) {
            Files.delete(log.table().resolve(file.get("path").asText()));
        }
        assertThat((String) LAKE.value("EXPLAIN SELECT max(ts) FROM lost")).contains("answering [max(ts)]");
        assertThat(LAKE.count("SELECT count(*) FROM lost")).isEqualTo(30);
        LAKE.assertFails("SELECT max(ts) FROM lost", SluiceErrorCode.SLUICE_MISSING_FILE, "s.lost");
    }

    /** The first file's bounds are no values of it, in one way for each column; the second has the true extremes. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBoundThatIsNoValueIsNoAnswer(boolean wide) {
        String table = "bounds_" + wide;
        LAKE.run("""
                CREATE TABLE %s (p, n, text, rounded, zero, ts) WITH (partitioned_by = ARRAY['p']) AS VALUES
                (1, 5, 'az', DECIMAL '100000000000000000001', -0e0, TIMESTAMP '2024-01-01 05:00:00.000001 UTC'),
                (2, 6, 'azz', DECIMAL '100000000000000000000', -1e0, TIMESTAMP '2024-01-01 06:00:00.000001 UTC'),
                (3, NULL, NULL, NULL, NULL, NULL)""".formatted(table));
        String values = "{\"n\":%s,\"text\":\"%s\",\"rounded\":1e20,\"zero\":%s,\"ts\":\"2024-01-01T15:00:00\"}";
        new Log(LAKE.folder(table)).edit(0, "add", file -> {
            if (file.at("/partitionValues/p").asInt() == 1) {
                file.put(
                        "stats",
                        "{\"numRecords\":1,\"minValues\":%s,\"maxValues\":%s,\"tightBounds\":%s}"
                                .formatted(
                                        values.formatted(wide ? 0 : 5, "a", "-0.0"),
                                        values.formatted(wide ? 9 : 5, "b", "0.0"),
                                        !wide));
            }
        });
        Scanned scanned = assertSameRows(
                LAKE.reopen(Map.of()),
                "SELECT min(n), max(n), min(text), max(text), max(rounded), max(zero), min(ts), max(ts) FROM " + table);
        assertThat(scanned.count("filesReadForAnswer")).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            events ORDER BY ts DESC LIMIT 10                             | 1
            events ORDER BY ts DESC LIMIT 11                             | 2
            events WHERE region = 'b' ORDER BY long_text OFFSET 12 LIMIT 1 | 2
            events ORDER BY sparse DESC LIMIT 8                          | 2
            events ORDER BY sparse DESC NULLS FIRST, id LIMIT 8          | 20
            events ORDER BY region NULLS FIRST, id DESC LIMIT 1          | 4
            events ORDER BY scattered DESC LIMIT 3                       | 3
            events ORDER BY odd DESC, id LIMIT 3                         | 20
            worn WHERE file < 4 ORDER BY id DESC LIMIT 10                | 2
            worn ORDER BY id LIMIT 3                                     | 2
            """)
    void topRows(String query, long files) {
        assertThat(assertSameRows(LAKE, "SELECT id FROM " + query).counts()).containsEntry("filesSelected", files);
    }

    @Test
    void limitTakesTheFilesThatItNeeds() {
        Scanned scanned = Scanned.run(LAKE, "SELECT id FROM events WHERE region > 'a' LIMIT 25");
        assertThat(scanned.rows()).hasSize(25);
        assertThat(scanned.counts()).containsEntry("filesSelected", 3L).containsEntry("filesPrunedByLimit", 9L);
        assertThat(LAKE.run("SELECT id FROM worn WHERE file IN (2, 3, 4) LIMIT 29")
                        .getRowCount())
                .isEqualTo(29);
        assertThat(LAKE.run("SELECT id FROM events WHERE id % 10 = 0 LIMIT 15").getRowCount())
                .isEqualTo(15);
    }

    @Test
    void aStreamedTableIsAnsweredAtItsLatestVersion() {
        Lake streamed = LAKE.reopen(Map.of("delta.metadata.cache-max-retained-size", "1B"));
        streamed.run(
                "CREATE TABLE growing WITH (partitioned_by = ARRAY['file']) AS SELECT id, file FROM events WHERE id < 30");
        assertThat(streamed.count("SELECT count(*) FROM growing")).isEqualTo(30);
        streamed.run("INSERT INTO growing VALUES (77, 7)");
        Scanned scanned = Scanned.run(streamed, """
        SELECT count(*), max(id), (SELECT id FROM growing ORDER BY id LIMIT 1), (SELECT sum(sign(id + 1)) FROM (SELECT id FROM growing LIMIT 12))
        FROM growing""");
        assertThat(scanned.rows().getFirst().getFields()).containsExactly(31L, 77L, 0L, 12L);
        assertThat(scanned.counts()).containsEntry("filesAnsweredFromLog", 4L).containsEntry("filesPrunedByTopN", 3L);
    }

    @Test
    void tinyFilesAreCombined() {
        Lake combining = LAKE.with("min_splits_per_worker", "1").with("max_files_per_split", "8");
        assertThat(assertSameRows(combining, "SELECT id, file, \"$path\" FROM events")
                        .counts())
                .containsEntry("filesInCombinedSplits", 20L)
                .containsEntry("rowGroupsRead", 20L);
        assertThat(LAKE.with("min_splits_per_worker", "16").metrics("SELECT id FROM worn"))
                .containsEntry("filesInCombinedSplits", 0L);
        combining.run(
                "CREATE TABLE changed WITH (partitioned_by = ARRAY['file']) AS SELECT id, file FROM events WHERE id < 40");
        combining.run(
                "MERGE INTO changed c USING events e ON c.id = e.id AND e.id % 10 < 2 WHEN MATCHED AND e.id % 10 = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET id = -c.id");
        combining.assertRows(
                "SELECT id, file FROM changed",
                "SELECT IF(id % 10 = 1, -id, id), file FROM events WHERE id < 40 AND id % 10 > 0");
    }

    @Test
    void aLateFilterPrunesInsideCombinedSplits() {
        Lake impatient = LAKE.with("min_splits_per_worker", "1")
                .with("dynamic_filtering_wait_timeout", "0s")
                .withSystem("execution_policy", "all-at-once")
                .withSystem("join_distribution_type", "BROADCAST")
                .withSystem("join_reordering_strategy", "NONE");
        Scanned scanned = Scanned.run(
                impatient,
                "SELECT id FROM events JOIN (SELECT max(orderkey) % 100 + 5 k FROM tpch.tiny.orders) ON id = k");
        assertThat(scanned.rows()).hasSize(1);
        assertThat(scanned.count("filesPrunedByDynamicFilter") + scanned.count("splitsPrunedOnWorker"))
                .isEqualTo(19);
    }
}
