package dev.sluice.plugin.write.merge;

import static com.google.common.base.Preconditions.checkState;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_WRITE;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import io.trino.filesystem.Location;
import io.trino.spi.StandardErrorCode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test runs once with rewrites and once with deletion vectors. */
@ParameterizedClass
@ValueSource(booleans = {false, true})
final class TestRowChanges {
    private final boolean vectors;

    TestRowChanges(boolean vectors) {
        this.vectors = vectors;
    }

    @Test
    void statementsChangeRowsAndTellTheHistory() {
        Target t = Target.ofThreeFiles(vectors);
        assertThat(t.change("DELETE FROM t WHERE id < 20 AND id % 10 = 3")).isEqualTo(2);
        assertThat(t.info().get("operation").asText()).isEqualTo("DELETE");
        assertThat(t.info().at("/operationParameters/predicate").asText())
                .isEqualTo("[\"((id % 10) = 3) AND id < 20\"]");
        assertThat(t.metric("numDeletedRows")).isEqualTo(2);
        assertThat(t.metric("numCopiedRows")).isEqualTo(vectors ? 0 : 18);
        assertThat(t.metric("numRemovedFiles")).isEqualTo(vectors ? 0 : 2);
        assertThat(t.metric("numAddedFiles")).isEqualTo(vectors ? 0 : 2);
        assertThat(t.metric("numDeletionVectorsAdded")).isEqualTo(vectors ? 2 : 0);

        assertThat(t.change("UPDATE t SET v = id + 1 WHERE id IN (3, 4, 25)")).isEqualTo(2);
        assertThat(t.info().get("operation").asText()).isEqualTo("UPDATE");
        assertThat(t.metric("numUpdatedRows")).isEqualTo(2);

        assertThat(t.change("""
                MERGE INTO t USING (VALUES 3, 4, 5, 6) s (id) ON t.id = s.id
                WHEN MATCHED AND t.v > 0 THEN DELETE
                WHEN MATCHED AND t.id = 5 THEN UPDATE SET v = -5
                WHEN NOT MATCHED THEN INSERT VALUES (s.id, -3)""")).isEqualTo(3);
        assertThat(t.info().get("operation").asText()).isEqualTo("MERGE");
        assertThat(Stream.of("Inserted", "Updated", "Deleted").map(kind -> t.metric("numTargetRows" + kind)))
                .containsOnly(1L);
        t.lake().reopen(Map.of()).assertRows("SELECT * FROM t", """
                SELECT id, CASE id WHEN 3 THEN -3 WHEN 5 THEN -5 WHEN 25 THEN BIGINT '26' ELSE 0 END
                FROM UNNEST(sequence(0, 29)) AS s (id) WHERE id NOT IN (4, 13)""");

        assertThat(t.change("UPDATE t SET v = 7")).isEqualTo(28);
        t.lake().run("TRUNCATE TABLE t");
        assertThat(t.info().get("operation").asText()).isEqualTo("TRUNCATE");
        assertThat(t.metric("numDeletedRows")).isEqualTo(28);
        t.lake().reopen(Map.of()).assertEmpty("SELECT * FROM t");
    }

    @Test
    void aStatementThatChangesNoRowCommitsNothing() {
        Target t = Target.ofThreeFiles(vectors, "change_data_feed_enabled = true");
        Set<Path> before = t.files();
        for (String sql : List.of(
                "DELETE FROM t WHERE id % 50 = 40",
                "DELETE FROM t WHERE id = 40",
                "DELETE FROM t WHERE false",
                "UPDATE t SET v = 1 WHERE false",
                "MERGE INTO t USING (VALUES 1) s (id) ON t.id = s.id WHEN MATCHED AND t.v + s.id = 9 THEN DELETE")) {
            assertThat(t.change(sql)).as(sql).isZero();
        }
        assertThat(t.version()).isEqualTo(3);
        assertThat(t.files()).isEqualTo(before);
    }

    @Test
    void positionsCountFromTheFirstRowWhateverWasSkippedOrSplit() {
        Lake lake = Lake.create()
                .with("parquet_writer_row_group_size", "8kB")
                .with("parquet_writer_batch_size", "200")
                .with("max_split_size", "10kB")
                .with("parquet_small_file_threshold", "0B")
                .withSystem("task_max_writer_count", "4");
        Target t = Target.create(lake, "id bigint, text varchar", vectors);
        lake.run(
                "INSERT INTO t SELECT id, to_hex(md5(to_utf8(CAST(id AS varchar)))) FROM UNNEST(sequence(0, 9999)) AS s (id)");
        assertThat(lake.metrics("DELETE FROM t WHERE id IN (4321, 9000)").get("rowGroupsPruned"))
                .isPositive();
        assertThat(t.change("UPDATE t SET id = -id WHERE id % 1000 = 999")).isEqualTo(10);
        lake.assertRows("SELECT * FROM t", """
                SELECT if(id % 1000 = 999, -id, id), to_hex(md5(to_utf8(CAST(id AS varchar))))
                FROM UNNEST(sequence(0, 9999)) AS s (id) WHERE id NOT IN (4321, 9000)""");
    }

    @Test
    void aRemoveRepeatsThePathAsItsAddSpelledIt() {
        Target t = Target.ofThreeFiles(vectors);
        t.log().edit(1, "add", add -> add.put("path", add.get("path").asText().replace("part-", "p%61rt%2d")));
        t.log()
                .edit(
                        2,
                        "add",
                        add -> add.put(
                                "path",
                                "file:"
                                        + t.log()
                                                .table()
                                                .resolve(add.get("path").asText())));
        Lake lake = t.lake().reopen(Map.of());
        lake.run("DELETE FROM t WHERE id IN (1, 11)");
        assertThat(t.last("remove").stream().map(remove -> remove.get("path")))
                .containsExactlyInAnyOrder(
                        t.log().action(1, "add").get("path"),
                        t.log().action(2, "add").get("path"));
        assertThat(lake.count("SELECT count_if(random() >= 0) FROM t")).isEqualTo(28);
    }

    @Test
    void whatAnUpdateDoesNotAssignStaysExact() {
        Lake exact = Lake.create(Map.of("delta.variant-type", "variant"));
        Target.create(exact, """
                id int, p timestamp(6) with time zone, ts timestamp(6) with time zone, doc variant,
                nested row(times array(timestamp(6) with time zone), docs map(varchar, variant))""", vectors, "partitioned_by = ARRAY['p']", "column_mapping_mode = 'id'");
        exact.run("""
                INSERT INTO t SELECT id, ts, ts, doc, if(id <> 4, ROW(ARRAY[ts, NULL], map(ARRAY['k'], ARRAY[doc])))
                FROM UNNEST(sequence(1, 5)) AS s (id),
                    (VALUES (TIMESTAMP '1969-12-31 01:02:03.456789 UTC', CAST(DATE '2024-02-29' AS variant))) AS v (ts, doc)""");
        String values = "SELECT id % 10, p, ts, doc, nested.times, nested.docs['k'] FROM t";
        exact.run("CREATE TABLE before (id, p, ts, doc, times, inner_doc) AS " + values);

        Lake lossy = exact.reopen(Map.of("delta.timestamp-precision", "3"));
        assertThat(lossy.run("""
                UPDATE t SET id = id + 10 WHERE id IN (1, 4) AND ts = TIMESTAMP '1969-12-31 01:02:03.456 UTC'
                AND json_format(doc) = '"2024-02-29"' AND coalesce(nested.times[1], ts) = ts""").getUpdateCount()).hasValue(2);
        assertThat(exact.count("SELECT count(*) FROM (%s INTERSECT TABLE before)".formatted(values)))
                .isEqualTo(5);

        lossy.run("""
                MERGE INTO t USING (VALUES 2, 3, 6) s (id) ON t.id = s.id
                WHEN MATCHED AND s.id = 2 THEN UPDATE SET ts = TIMESTAMP '2000-01-01 00:00:00.123 UTC'
                WHEN MATCHED THEN UPDATE SET doc = JSON '7', nested = ROW(ARRAY[ts], map(ARRAY['k'], ARRAY[JSON '8']))
                WHEN NOT MATCHED THEN INSERT (id, doc) VALUES (6, JSON '9')""");
        exact.assertRows("""
                SELECT id, CAST(ts AS varchar), doc = CAST(DATE '2024-02-29' AS variant), CAST(nested.times[1] AS varchar)
                FROM t WHERE id IN (2, 3, 6)""", """
                VALUES (2, '2000-01-01 00:00:00.123000 UTC', true, '1969-12-31 01:02:03.456789 UTC'),
                    (3, '1969-12-31 01:02:03.456789 UTC', false, '1969-12-31 01:02:03.456000 UTC'), (6, NULL, false, NULL)""");
    }

    @Test
    void theChangeFeedHoldsAllChangesExactly() {
        Lake lake = Lake.create();
        Target t = Target.create(
                lake,
                "id int, p varchar, ts timestamp(6) with time zone",
                vectors,
                "partitioned_by = ARRAY['p']",
                "change_data_feed_enabled = true");
        lake.run(
                "INSERT INTO t SELECT *, TIMESTAMP '2024-01-01 00:00:00.000001 UTC' FROM (VALUES (1, 'a:b'), (2, 'a:b'), (3, 'a:b'), (4, 'c'), (5, NULL))");
        lake.reopen(Map.of("delta.timestamp-precision", "3")).run("""
                MERGE INTO t USING (VALUES 1, 2, 4, 6) s (id) ON t.id = s.id
                WHEN MATCHED AND s.id = 1 THEN UPDATE SET p = 'moved' WHEN MATCHED THEN DELETE
                WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)""");
        assertThat(t.last("cdc")).allMatch(file -> file.get("path").asText().startsWith("_change_data/p="));
        String changes =
                t.filesAsTable("cdc", "id int, p varchar, ts timestamp(6) with time zone, _change_type varchar", "'p'");
        lake.assertRows(
                "SELECT id, p, _change_type, ts = TIMESTAMP '2024-01-01 00:00:00.000001 UTC' FROM " + changes, """
                VALUES (1, 'a:b', 'update_preimage', true), (1, 'moved', 'update_postimage', true),
                    (2, 'a:b', 'delete', true), (4, 'c', 'delete', true), (6, NULL, 'insert', NULL)""");
        lake.assertRows("SELECT id, p FROM t", "VALUES (1, 'moved'), (3, 'a:b'), (5, NULL), (6, NULL)");

        Set<Path> before = t.files();
        assertThat(t.change("DELETE FROM t WHERE id % 4 = 3")).isEqualTo(1);
        assertThat(t.last("cdc")).isEmpty();
        assertThat(t.files()).isEqualTo(before);
        t.change("MERGE INTO t USING (VALUES 7) s (id) ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)");
        assertThat(t.last("cdc")).isEmpty();
        assertThat(t.info().get("isBlindAppend").asBoolean()).isFalse();
    }

    @Test
    void rowsKeepTheirIdsAndCopiesTheirCommitVersions() {
        Lake lake = Lake.create();
        Target t = Target.create(lake, "id bigint, v bigint", vectors);
        t.configure(
                Map.of(
                        "delta.enableRowTracking",
                        "true",
                        "delta.rowTracking.materializedRowIdColumnName",
                        "_id",
                        "delta.rowTracking.materializedRowCommitVersionColumnName",
                        "_version"),
                "rowTracking",
                "domainMetadata");
        t.insertThreeFiles();
        t.change("UPDATE t SET v = 1 WHERE id = 12");
        if (vectors) {
            assertThat(t.last("add"))
                    .filteredOn(add -> add.has("deletionVector"))
                    .singleElement()
                    .matches(add -> add.get("baseRowId").asLong() == 10
                            && add.get("defaultRowCommitVersion").asLong() == 3);
        }
        t.change("UPDATE t SET v = v + 1 WHERE id IN (12, 13)");
        String files = t.filesAsTable("add", "id bigint, _id bigint, _version bigint", "");
        lake.assertRows(
                "SELECT * FROM %s WHERE _id IS NOT NULL".formatted(files),
                "SELECT id, id, if(id NOT IN (12, 13), BIGINT '3') FROM UNNEST(sequence(%s)) AS s (id)"
                        .formatted(vectors ? "12, 13" : "10, 19"));
        assertThat(t.last("add")).noneMatch(add -> add.get("stats").asText().contains("_version"));
    }

    @Test
    void anAppendOnlyTableTakesOnlyInserts() {
        Target t = Target.ofThreeFiles(vectors);
        t.configure(Map.of("delta.appendOnly", "true"));
        Set<Path> before = t.files();
        String merge =
                "MERGE INTO t USING (VALUES 1, 50) s (id) ON t.id = s.id %s WHEN NOT MATCHED THEN INSERT VALUES (s.id, 0)";
        for (String sql : List.of(
                "DELETE FROM t", "DELETE FROM t WHERE id % 50 = 40", "UPDATE t SET v = 1", "TRUNCATE TABLE t")) {
            t.lake().assertFails(sql, NOT_SUPPORTED, "delta.appendOnly");
        }
        t.lake()
                .withSystem("task_max_writer_count", "1")
                .assertFails(merge.formatted("WHEN MATCHED THEN DELETE"), NOT_SUPPORTED, "delta.appendOnly");
        assertThat(t.files()).isEqualTo(before);
        assertThat(t.change(merge.formatted(""))).isEqualTo(1);
    }

    @Test
    void aRowMatchedByTwoClausesFailsTheMerge() {
        Target t = Target.ofThreeFiles(vectors);
        t.lake().assertFails("""
                MERGE INTO t USING (VALUES (1, 1), (1, 2)) s (id, v) ON t.id = s.id
                WHEN MATCHED AND s.v = 1 THEN UPDATE SET v = 1 WHEN MATCHED THEN UPDATE SET v = 2""", StandardErrorCode.MERGE_TARGET_ROW_MULTIPLE_MATCHES, "more than one source row");
        assertThat(t.version()).isEqualTo(3);
    }

    @Test
    void aWriterThatFailsRemovesOnlyItsOwnFiles() {
        Target t = Target.ofThreeFiles(vectors);
        Set<Path> before = t.files();
        AtomicInteger created = new AtomicInteger();
        t.watching("newOutputFile", _ -> checkState(created.incrementAndGet() < 2, "disk full"))
                .withSystem("task_max_writer_count", "1")
                .assertFails("UPDATE t SET v = 1 WHERE id % 10 = 1", SLUICE_BAD_WRITE, "disk full");
        assertThat(t.files()).isEqualTo(before);
    }

    @Test
    void changesToOneRowConflictAndTheLoserKeepsLiveFiles() {
        Target t = Target.ofThreeFiles(vectors);
        Set<Path> before = t.files();
        t.losingTo("DELETE FROM t WHERE id = 1")
                .assertFails("UPDATE t SET v = 1 WHERE id IN (1, 12)", TRANSACTION_CONFLICT, "Version 4 (DELETE)");
        assertThat(t.files()).containsAll(before).hasSize(before.size() + 1);
        t.lake().assertRows("SELECT count(*), sum(v) FROM t", "VALUES (BIGINT '29', BIGINT '0')");
    }

    @Test
    void changesToDisjointRangesBothSucceed() {
        Target t = Target.ofThreeFiles(vectors);
        t.losingTo("UPDATE t SET v = 1 WHERE id = 1").run("UPDATE t SET v = 2 WHERE id = 12");
        t.losingTo("UPDATE t SET v = 3 WHERE id = 3")
                .with("dynamic_filtering_wait_timeout", "1m")
                .run(
                        "MERGE INTO t USING (VALUES 21, 40) s (id) ON t.id = s.id WHEN MATCHED THEN UPDATE SET v = 4 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 5)");
        t.lake()
                .assertRows(
                        "SELECT CAST(id AS int), CAST(v AS int) FROM t WHERE v > 0",
                        "VALUES (1, 1), (12, 2), (3, 3), (21, 4), (40, 5)");

        String upsert =
                "MERGE INTO t USING (VALUES 50, 51) s (id) ON t.id = s.id WHEN NOT MATCHED THEN INSERT VALUES (s.id, 0)";
        t.losingTo(upsert).assertFails(upsert, TRANSACTION_CONFLICT, "(MERGE)");
    }

    @Test
    void aMergePrunesItsTargetByTheKeysOfItsSource() {
        Target t = Target.ofThreeFiles(vectors);
        Lake lake = t.lake().with("dynamic_filtering_wait_timeout", "1m");
        for (String insert : List.of("", "WHEN NOT MATCHED THEN INSERT VALUES (s.id, 0)")) {
            assertThat(lake.metrics(
                            "MERGE INTO t USING (VALUES 11, 12, 99) s (id) ON t.id = s.id WHEN MATCHED THEN UPDATE SET v = v + 1 "
                                    + insert))
                    .containsEntry("filesPrunedByDynamicFilter", 2L);
        }
        lake.assertRows("SELECT count(*), sum(v) FROM t", "VALUES (BIGINT '31', BIGINT '4')");
    }

    @Test
    void aDeleteOfWholeFilesOpensNone() {
        Target t = Target.ofThreeFiles(vectors);
        t.change("DELETE FROM t WHERE id = 5");
        List<Location> opened = new CopyOnWriteArrayList<>();
        assertThat(t.watching("newInputFile", opened::add)
                        .run("DELETE FROM t WHERE id < 20")
                        .getUpdateCount())
                .hasValue(19);
        assertThat(opened).isEmpty();
        assertThat(t.last("add")).isEmpty();

        t.lake().run("INSERT INTO t VALUES (30, 0), (NULL, 0)");
        assertThat(t.change("DELETE FROM t WHERE id >= 20")).isEqualTo(11);
        t.lake().assertRows("SELECT id FROM t", "VALUES NULL");
    }

    @Test
    void aDeleteOfPartitionsOpensOnlyFootersThatTheLogDoesNotCount() {
        Target t = Target.create(
                Lake.create(), "id int, ts timestamp(6) with time zone", vectors, "partitioned_by = ARRAY['ts']");
        t.change(
                "INSERT INTO t VALUES (1, TIMESTAMP '2024-01-01 23:59:59.999999 UTC'), (2, TIMESTAMP '2024-01-02 00:00:00 UTC'), (3, NULL)");
        t.change(
                "INSERT INTO t VALUES (4, TIMESTAMP '2024-01-01 00:00:00 UTC'), (5, TIMESTAMP '2024-01-01 00:00:00 UTC')");
        t.log().edit(2, "add", add -> add.remove("stats"));
        List<Location> opened = new CopyOnWriteArrayList<>();
        assertThat(t.watching("newInputFile", opened::add)
                        .run("DELETE FROM t WHERE CAST(ts AS date) = DATE '2024-01-01'")
                        .getUpdateCount())
                .hasValue(3);
        assertThat(opened).hasSize(1);
        t.lake().assertRows("SELECT id FROM t", "VALUES 2, 3");
    }

    @Test
    void oldFilesAreChangedInTheCurrentSchema() {
        Lake lake = Lake.create();
        Target t = Target.create(
                lake,
                "Id int, old varchar, p date, s row(x int)",
                vectors,
                "column_mapping_mode = 'name'",
                "partitioned_by = ARRAY['p']");
        t.change("INSERT INTO t SELECT id, 'gone', DATE '2024-01-01', ROW(id) FROM UNNEST(ARRAY[1, 2, 3]) AS s (id)");
        for (String change : List.of(
                "DROP COLUMN old",
                "ADD COLUMN old varchar",
                "RENAME COLUMN p TO day",
                "ALTER COLUMN id SET DATA TYPE bigint",
                "ADD COLUMN s.y int")) {
            lake.run("ALTER TABLE t " + change);
        }
        t.change("UPDATE t SET id = 5000000000, old = 'new' WHERE id = 1");
        t.change("DELETE FROM t WHERE s.x = 2");
        lake.reopen(Map.of())
                .assertRows(
                        "SELECT id, old, s.x, s.y FROM t WHERE day = DATE '2024-01-01'",
                        "VALUES (5000000000, 'new', 1, NULL), (3, NULL, 3, NULL)");
    }
}
