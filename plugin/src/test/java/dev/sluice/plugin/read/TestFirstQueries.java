package dev.sluice.plugin.read;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.plugin.testing.Handmade;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import io.trino.testing.MaterializedRow;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A query gives the same rows from a table that is not loaded yet, one in memory and one on the coordinator's disk. */
final class TestFirstQueries {
    private static final Lake HELD = Lake.create();
    private static final Lake FIRST = HELD.reopen(Map.of());
    private static final Lake ON_DISK = HELD.reopen(Map.of("delta.metadata.cache-max-retained-size", "60kB"));
    /** Holds no snapshot between queries, so no load in the background can overtake a scan whose unread files count. */
    private static final Lake NEVER_LOADED = HELD.reopen(Map.of("delta.metadata.cache-ttl", "0s"));

    private static final int FILES = 520;

    private static Lake first() {
        FIRST.run("CALL system.flush_metadata_cache()");
        return FIRST;
    }

    @Test
    @Tag("slow")
    void everyWayGivesTheSameRows() {
        String rows = """
                SELECT CAST(x AS integer) id, CAST(ROW(x * 2) AS ROW(twice bigint)) nested, CAST(x AS decimal(9, 2)) money,
                    TIMESTAMP '2020-01-01 00:00:00.000001' + x * INTERVAL '1' HOUR at_time, IF(x %% 7 > 0, format('%%04d', x)) name,
                    DATE '2020-01-01' + x / 2 * INTERVAL '1' DAY part
                FROM UNNEST(sequence(%s, %s)) t (x)""";
        HELD.run("""
                CREATE TABLE varied WITH (partitioned_by = ARRAY['part'], column_mapping_mode = 'NAME', deletion_vectors_enabled = true)
                AS """ + " " + rows.formatted(0, 2 * FILES - 1));
        HELD.run("DELETE FROM varied WHERE id IN (10, 21, 40, 41)");
        HELD.run("CALL system.checkpoint('s', 'varied')");
        HELD.run("ALTER TABLE varied ALTER COLUMN id SET DATA TYPE bigint");
        HELD.run("ALTER TABLE varied RENAME COLUMN name TO label");
        HELD.run("DELETE FROM varied WHERE id IN (11, 30, 50, 51)");
        HELD.run("INSERT INTO varied " + rows.formatted(60, 63));
        Lake.awaitBackgroundWork(HELD.folder("varied"));
        ON_DISK.run("SELECT count(*) FROM \"varied$files\"");

        Random random = new Random(16);
        for (String condition : List.of(
                "id BETWEEN %1$s AND %1$s + 20",
                "nested.twice = 2 * %s",
                "money < %s",
                "at_time <= TIMESTAMP '2020-01-01 00:00:00.000001' + %s * INTERVAL '1' HOUR",
                "label = format('%%04d', %s) OR id = 61",
                "part < DATE '2020-01-01' + %s * INTERVAL '1' DAY",
                "day_of_year(part) = 1 + %s",
                "id IN (SELECT nationkey + %s FROM tpch.tiny.nation)")) {
            String sql = (random.nextBoolean()
                            ? "SELECT * FROM varied WHERE "
                            : "SELECT count(*), max(id) FROM varied WHERE ")
                    + condition.formatted(random.nextInt(70));
            List<MaterializedRow> expected = HELD.run(sql).getMaterializedRows();
            for (Lake lake : List.of(first(), ON_DISK)) {
                assertThat(lake.run(sql).getMaterializedRows()).as(sql).containsExactlyInAnyOrderElementsOf(expected);
            }
        }
        assertThat(NEVER_LOADED.metrics("SELECT * FROM varied WHERE part = DATE '2020-01-02'"))
                .containsEntry("filesSelected", 1L)
                .hasEntrySatisfying(
                        "filesPrunedUnread", files -> assertThat(files).isGreaterThan(FILES - 10L));
        assertThat(first().count("DELETE FROM varied WHERE id IN (100, 200)")).isEqualTo(2);
        ON_DISK.assertRows("SELECT id FROM varied WHERE id BETWEEN 99 AND 101", "VALUES BIGINT '99', 101");
    }

    @Test
    void theChecksumCountsTheRows() {
        HELD.run(
                "CREATE TABLE counted WITH (deletion_vectors_enabled = true) AS SELECT nationkey FROM tpch.tiny.nation");
        HELD.run("DELETE FROM counted WHERE nationkey < 5");
        HELD.run("CALL system.checkpoint('s', 'counted')");
        Lake.awaitBackgroundWork(HELD.folder("counted"));
        first().run("INSERT INTO counted VALUES 100, 101");
        Lake.awaitBackgroundWork(HELD.folder("counted"));
        AtomicInteger reads = new AtomicInteger();
        Lake watched = HELD.watching(
                Map.of(),
                "newInputFile",
                file -> reads.addAndGet(file.fileName().contains(".checkpoint.") ? 1 : 0));
        watched.run("DESCRIBE counted");
        int forHeader = reads.get();
        assertThat(watched.count("SELECT count(*) FROM counted")).isEqualTo(22);
        assertThat(reads).hasValue(forHeader);
        assertThat(watched.count("SELECT count(*) FROM counted WHERE nationkey > 20"))
                .isEqualTo(6);
        assertThat(reads).hasValueGreaterThan(forHeader);
    }

    /** Gives a table of one file more of them, which do not exist, and a checkpoint with typed statistics. */
    private static void addMissingFiles(String table, IntFunction<String> statistics) {
        Log log = new Log(HELD.folder(table));
        ObjectNode real = log.action(0, "add");
        log.writeCommit(
                1,
                IntStream.range(0, FILES)
                        .mapToObj(index -> Handmade.add(
                                real.deepCopy().put("path", "missing" + index).put("stats", statistics.apply(index))))
                        .toArray());
        HELD.run("CALL system.checkpoint('s', '%s')".formatted(table));
    }

    @Test
    void aColumnWithADotIsNotTakenForAField() {
        HELD.run("CREATE TABLE dotted AS SELECT 1 \"a.b\", CAST(ROW(2) AS ROW(b integer)) a");
        addMissingFiles("dotted", _ -> """
                {"numRecords":1,"minValues":{"a.b":0,"a":{"b":0}},"maxValues":{"a.b":0,"a":{"b":0}}}""");
        first().assertRows("SELECT a.b FROM dotted WHERE \"a.b\" = 1 AND a.b = 2", "VALUES 2");
    }

    @Test
    void aFilterIsNotEnforcedForAFileThatOnlyTheCheckpointRulesOut() {
        HELD.run("CREATE TABLE doubted AS SELECT 1 x");
        addMissingFiles("doubted", index -> """
                {"numRecords":1,"minValues":{"x":%s},"maxValues":{"x":2},"nullCount":{"x":0}}""".formatted(index == 0 ? 3 : 2));
        for (String statement : List.of("SELECT * FROM doubted WHERE x > 9", "DELETE FROM doubted WHERE x > 9")) {
            assertThat((String) first().value("EXPLAIN " + statement))
                    .contains("pruned on [x]")
                    .doesNotContain("constraint on");
        }
    }

    @Test
    @Tag("slow")
    void aLargeTableIsEstimatedFromASample() {
        int files = 20_000;
        HELD.run("CREATE TABLE large WITH (partitioned_by = ARRAY['part']) AS SELECT 0 x, 0 part");
        Log log = new Log(HELD.folder("large"));
        ObjectNode real = log.action(0, "add");
        log.writeCommit(
                1,
                IntStream.range(1, files)
                        .mapToObj(index -> {
                            ObjectNode file = real.deepCopy()
                                    .put("path", "missing" + index)
                                    .put(
                                            "stats",
                                            "{\"numRecords\":1,\"minValues\":{\"x\":%1$s},\"maxValues\":{\"x\":%1$s},\"nullCount\":{\"x\":0}}"
                                                    .formatted(index));
                            file.putObject("partitionValues").put("part", Integer.toString(index / 10));
                            return Handmade.add(file);
                        })
                        .toArray());
        HELD.run("CALL system.checkpoint('s', 'large')");

        String narrow = "SHOW STATS FOR (SELECT * FROM large WHERE part = 77)";
        assertThat(first().run(narrow).getMaterializedRows())
                .isEqualTo(HELD.run(narrow).getMaterializedRows());
        List<MaterializedRow> estimates = first().run("SHOW STATS FOR large").getMaterializedRows();
        assertThat(estimates.getLast().getField(4)).isEqualTo((double) files);
        assertThat((Double) estimates.get(1).getField(2)).isBetween(files / 12.0, files / 8.0);
        assertThat(Integer.parseInt((String) estimates.getFirst().getField(6))).isGreaterThan(files * 9 / 10);
        // Any other file would be missing.
        assertThat(NEVER_LOADED
                        .with("dynamic_filtering_wait_timeout", "1m")
                        .metrics("SELECT * FROM large JOIN tpch.tiny.region ON x = regionkey WHERE name = 'AFRICA'"))
                .hasEntrySatisfying(
                        "filesPrunedUnread", unread -> assertThat(unread).isEqualTo(files - 1L));

        for (String wholeFiles : List.of("part % 1000 = 0", "x >= 0")) {
            first().run("EXPLAIN ALTER TABLE large EXECUTE optimize WHERE " + wholeFiles);
        }
    }
}
