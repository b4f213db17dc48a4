package dev.sluice.plugin.transaction;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.AUTOCOMMIT_WRITE_CONFLICT;
import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static io.trino.spi.StandardErrorCode.INVALID_SESSION_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_ALREADY_ABORTED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.plugin.testing.FileTree;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TestStagedWrites {
    private static final Lake LAKE = Lake.create();

    /** Version 0 has the ids 1 to 4, with {@code v} 0: the odd ones in the partition 1, and the even ones in 0. */
    private static Log create(String table, String properties) {
        LAKE.run("""
                CREATE TABLE %s WITH (partitioned_by = ARRAY['p']%s)
                AS SELECT id, 0 v, id %% 2 p FROM (VALUES 1, 2, 3, 4) t (id)""".formatted(table, properties));
        return new Log(LAKE.folder(table));
    }

    private static Set<Path> files(Log log) {
        return FileTree.files(log.table())
                .filter(file ->
                        !file.startsWith(log.file("")) || file.toString().endsWith(".index"))
                .collect(toImmutableSet());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void statementsSeeEachOtherAndOthersSeeOneCommit(boolean vectors) {
        String t = "seen_" + vectors;
        Log log = create(t, ", change_data_feed_enabled = true, deletion_vectors_enabled = " + vectors);
        String summary = "SELECT CAST(count(*) AS int), max(id) FROM " + t;
        Lake transaction = LAKE.begin();
        transaction.run("UPDATE %s SET v = 1 WHERE id IN (1, 2)".formatted(t));
        transaction.run("INSERT INTO %s VALUES (5, 0, 1), (6, 0, 0), (7, 0, 7)".formatted(t));
        transaction.run("UPDATE %s SET v = v + 1 WHERE id IN (1, 5)".formatted(t));
        transaction.run("DELETE FROM %s WHERE id IN (2, 6)".formatted(t));

        transaction.assertRows(summary, "VALUES (5, 7)");
        transaction.assertRows("SELECT id FROM %s ORDER BY id DESC LIMIT 1".formatted(t), "VALUES 7");
        transaction.assertRows("SELECT partition.p FROM \"%s$partitions\"".formatted(t), "VALUES 0, 1, 7");
        transaction.assertRows(summary + " FOR VERSION AS OF 0", "VALUES (4, 4)");
        assertThat(transaction.count("SELECT max(version) FROM \"%s$history\"".formatted(t)))
                .isZero();
        LAKE.assertRows(summary, "VALUES (4, 4)");
        transaction.run("COMMIT");

        LAKE.assertRows("SELECT id, v FROM " + t, "VALUES (1, 2), (3, 0), (4, 0), (5, 1), (7, 0)");
        assertThat(log.latestVersion()).isEqualTo(1);
        assertThat(log.action(1, "commitInfo").get("operation").asText()).isEqualTo("TRANSACTION");
        LAKE.assertRows(
                "SELECT _change_type, id, v, p FROM TABLE(system.table_changes('s', '%s', 0))".formatted(t), """
                VALUES ('update_preimage', 1, 0, 1), ('update_postimage', 1, 2, 1), ('delete', 2, 0, 0),
                    ('insert', 5, 1, 1), ('insert', 7, 0, 7)""");
    }

    @Test
    @Tag("slow")
    void aLoneStatementCommitsAsItWouldByItself() {
        Log log = create("lone", ", change_data_feed_enabled = true");
        Lake transaction = LAKE.begin();
        transaction.run("UPDATE lone SET v = 1 WHERE id = 1");
        Set<Path> staged = files(log);
        transaction.run("COMMIT");

        assertThat(files(log)).isEqualTo(staged);
        assertThat(log.action(1, "commitInfo").get("operation").asText()).isEqualTo("UPDATE");
        LAKE.assertRows(
                "SELECT _change_type, id, v FROM TABLE(system.table_changes('s', 'lone', 0))",
                "VALUES ('update_preimage', 1, 0), ('update_postimage', 1, 1)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rollback", "failure", "conflict"})
    void aTransactionThatDoesNotCommitLeavesNoFile(String end) {
        String t = "after_" + end;
        Log log = create(
                t, ", change_data_feed_enabled = true, deletion_vectors_enabled = true, indexed_columns = ARRAY['id']");
        LAKE.run("ALTER TABLE %s EXECUTE add_constraint(name => 'small', expression => 'v < 9')".formatted(t));
        Set<Path> before = files(log);
        Lake transaction = LAKE.begin();
        transaction.run("UPDATE %s SET v = 1 WHERE id = 1".formatted(t));
        transaction.run("INSERT INTO %s VALUES (5, 0, 1)".formatted(t));
        assertThat(files(log)).isNotEqualTo(before);

        switch (end) {
            case "rollback" -> transaction.run("ROLLBACK");
            case "failure" -> {
                transaction.assertFails("INSERT INTO %s VALUES (6, 9, 0)".formatted(t), CONSTRAINT_VIOLATION, "small");
                assertEventually(() -> assertThat(files(log)).isEqualTo(before));
                transaction.assertFails("COMMIT", TRANSACTION_ALREADY_ABORTED, "aborted");
            }
            default -> {
                LAKE.run("COMMENT ON TABLE %s IS 'first'".formatted(t));
                transaction.assertFails("COMMIT", TRANSACTION_CONFLICT, t, "Version 2", "metadata");
                assertThat(files(log)).isEqualTo(before);
            }
        }
        assertEventually(() -> assertThat(files(log)).isEqualTo(before));
        LAKE.assertRows("SELECT id, v FROM " + t, "VALUES (1, 0), (2, 0), (3, 0), (4, 0)");
    }

    @Test
    @Tag("slow")
    void conflictsAreJudgedOnAllThatWasReadOfTheTable() {
        create("judged", ", change_data_feed_enabled = true");
        create("aside", "");
        List<Lake> readers = List.of(
                        "SELECT v FROM judged WHERE id = 1",
                        "SELECT count(*) FROM judged WHERE p = 1",
                        "SELECT count(*) FROM \"judged$files\"",
                        "TABLE judged LIMIT 1",
                        "SELECT * FROM TABLE(system.table_changes('s', 'judged'))")
                .stream()
                .map(query -> {
                    Lake transaction = LAKE.begin();
                    transaction.run(query);
                    transaction.run("INSERT INTO judged VALUES (10, 0, 10)");
                    return transaction;
                })
                .toList();
        Lake elsewhere = LAKE.begin();
        elsewhere.run("INSERT INTO judged SELECT 11, max(v), 11 FROM aside");
        elsewhere.run("SELECT v FROM judged WHERE p = 0");
        LAKE.run("DELETE FROM judged WHERE p = 1");
        LAKE.run("TRUNCATE TABLE aside");

        readers.forEach(transaction -> transaction.assertFails(
                "COMMIT", TRANSACTION_CONFLICT, "Version 1 (DELETE) was committed while this transaction ran"));
        elsewhere.run("COMMIT");
        LAKE.assertRows("SELECT id FROM judged", "VALUES 2, 4, 11");
    }

    @Test
    void whatCannotTakePartIsRefusedByName() {
        Log log = create("kept", "");
        LAKE.run("CREATE VIEW shown AS SELECT 1 id");
        LAKE.run("CREATE SCHEMA spare");
        Map<String, List<String>> statements = Map.ofEntries(
                Map.entry(
                        "CREATE TABLE",
                        List.of("CREATE TABLE other (id int)", "CREATE OR REPLACE TABLE kept AS SELECT 1 id")),
                Map.entry("DROP TABLE", List.of("DROP TABLE kept")),
                Map.entry(
                        "ALTER TABLE",
                        List.of("ALTER TABLE kept RENAME TO other", "ALTER TABLE kept ADD COLUMN more int")),
                Map.entry("ALTER TABLE EXECUTE optimize", List.of("ALTER TABLE kept EXECUTE optimize")),
                Map.entry("ALTER TABLE EXECUTE restore", List.of("ALTER TABLE kept EXECUTE restore(version => 0)")),
                Map.entry("ANALYZE", List.of("ANALYZE kept")),
                Map.entry(
                        "COMMENT",
                        List.of(
                                "COMMENT ON TABLE kept IS 'a'",
                                "COMMENT ON VIEW shown IS 'a'",
                                "COMMENT ON COLUMN shown.id IS 'a'")),
                Map.entry("CREATE VIEW", List.of("CREATE OR REPLACE VIEW shown AS SELECT 2 id")),
                Map.entry("ALTER VIEW", List.of("ALTER VIEW shown RENAME TO other", "ALTER VIEW shown REFRESH")),
                Map.entry("DROP VIEW", List.of("DROP VIEW shown")),
                Map.entry("CREATE SCHEMA", List.of("CREATE SCHEMA other")),
                Map.entry("ALTER SCHEMA", List.of("ALTER SCHEMA spare RENAME TO other")),
                Map.entry("DROP SCHEMA", List.of("DROP SCHEMA spare")));
        statements.forEach((name, forms) -> forms.forEach(
                sql -> LAKE.begin().assertFails(sql, AUTOCOMMIT_WRITE_CONFLICT, name, "cannot run in a transaction")));

        assertThat(log.latestVersion()).isZero();
        assertThat(LAKE.value("TABLE shown")).isEqualTo(1);
        LAKE.assertEmpty("SHOW TABLES LIKE 'other'");
        LAKE.assertRows("SHOW SCHEMAS", "VALUES 's', 'spare', 'information_schema', 'system'");
    }

    @Test
    void aSecondTableIsRefusedUnlessItIsOnlyExplained() {
        Log first = create("first", "");
        Log second = create("second", "");
        Set<Path> before = files(second);
        Lake refused = LAKE.begin();
        refused.run("DELETE FROM first WHERE id = 1");
        refused.assertFails(
                "INSERT INTO second VALUES (5, 0, 1)", NOT_SUPPORTED, "only one table", "s.first", "s.second");
        assertThat(files(second)).isEqualTo(before);

        Lake explained = LAKE.begin();
        explained.run("EXPLAIN INSERT INTO second VALUES (5, 0, 1)");
        explained.run("TRUNCATE TABLE first");
        explained.run("COMMIT");
        assertThat(List.of(first.latestVersion(), second.latestVersion())).containsExactly(1L, 0L);
    }

    @Test
    void manyInsertsLeaveOneIndexedFileForEachPartition() {
        Log log = create("packed", ", indexed_columns = ARRAY['id']");
        Set<Path> before = files(log);
        Lake transaction = LAKE.begin();
        for (int id = 5; id <= 16; id++) {
            transaction.run("INSERT INTO packed VALUES (%1$s, %1$s, %1$s %% 2)".formatted(id));
        }
        transaction.run("COMMIT");

        ObjectNode info = log.action(1, "commitInfo");
        assertThat(info.get("operation").asText()).isEqualTo("WRITE");
        assertThat(info.get("isBlindAppend").asBoolean()).isTrue();
        assertThat(info.get("operationMetrics").get("numFiles").asText()).isEqualTo("2");
        assertThat(files(log)).as("two data files and their indexes").hasSize(before.size() + 4);
        assertThat(LAKE.value("SELECT coverage FROM \"packed$indexes\"")).isEqualTo(1.0);
        LAKE.assertRows("SELECT CAST(sum(id) AS int), max(v) FROM packed WHERE id + 0 > 4", "VALUES (126, 16)");
        assertThat(distinctValues("packed", "id")).isEqualTo(16.0);
    }

    @Test
    @Tag("slow")
    void aFileThatIsLeftOfAWriteKeepsItsIndex() {
        for (int removed = 5; removed <= 6; removed++) {
            String t = "left_" + removed;
            create(t, ", indexed_columns = ARRAY['id']");
            Lake transaction = LAKE.withSystem("task_max_writer_count", "1").begin();
            transaction.run("INSERT INTO %s VALUES (5, 0, 5), (6, 0, 6)".formatted(t));
            transaction.run("DELETE FROM %s WHERE p = %s".formatted(t, removed));
            transaction.run("COMMIT");
            assertThat(LAKE.value("SELECT coverage FROM \"%s$indexes\"".formatted(t)))
                    .isEqualTo(1.0);
        }
    }

    @Test
    @Tag("slow")
    void statisticsForgetWhatWasTruncated() {
        create("reloaded", "");
        Lake transaction = LAKE.begin();
        transaction.run("INSERT INTO reloaded VALUES (5, 5, 1)");
        transaction.run("TRUNCATE TABLE reloaded");
        transaction.run("INSERT INTO reloaded VALUES (8, 8, 0), (8, 9, 0), (8, 10, 0)");
        transaction.run("COMMIT");

        assertThat(distinctValues("reloaded", "id")).isEqualTo(1.0);
    }

    private static Object distinctValues(String table, String column) {
        return LAKE.run("SHOW STATS FOR " + table).getMaterializedRows().stream()
                .filter(row -> column.equals(row.getField(0)))
                .findFirst()
                .orElseThrow()
                .getField(2);
    }

    @Test
    @Tag("slow")
    void identityValuesGoOnThroughTheStatementsAndAfterThem() {
        LAKE.run("CREATE TABLE numbered (id bigint, v int)");
        Log log = new Log(LAKE.folder("numbered"));
        log.edit(
                0,
                "protocol",
                protocol -> protocol.put("minWriterVersion", 7)
                        .withArrayProperty("writerFeatures")
                        .add("identityColumns"));
        log.edit(0, "metaData", metadata -> metadata.put("schemaString", """
                {"type":"struct","fields":[{"name":"id","type":"long","nullable":true,"metadata":\
                {"delta.identity.start":1,"delta.identity.step":1,"delta.identity.allowExplicitInsert":false}},\
                {"name":"v","type":"integer","nullable":true,"metadata":{}}]}"""));
        Lake transaction = LAKE.begin();
        transaction.run("INSERT INTO numbered (v) VALUES 1");
        transaction.run(
                "MERGE INTO numbered t USING (VALUES 2) s (v) ON t.v = s.v WHEN NOT MATCHED THEN INSERT (v) VALUES (s.v)");
        transaction.run("INSERT INTO numbered (v) VALUES 3");
        transaction.run("DELETE FROM numbered WHERE v = 3");
        transaction.run("COMMIT");
        LAKE.run("INSERT INTO numbered (v) VALUES 4");

        LAKE.assertRows("SELECT CAST(id AS int), v FROM numbered", "VALUES (1, 1), (2, 2), (4, 4)");
    }

    @Test
    @Tag("slow")
    void aTransactionIsOneBatch() {
        Log log = create("batched", "");
        Lake loader = LAKE.with("txn_app_id", "loader").with("txn_version", "1");
        for (int run = 0; run < 2; run++) {
            Lake transaction = loader.begin();
            transaction.run("DELETE FROM batched WHERE p = 0");
            transaction.run("INSERT INTO batched VALUES (5, 0, 1)");
            transaction.run("COMMIT");
        }
        LAKE.assertRows("SELECT id FROM batched", "VALUES 1, 3, 5");
        assertThat(files(log)).hasSize(3);

        Lake transaction = loader.begin();
        transaction.run("INSERT INTO batched VALUES (6, 0, 1)");
        loader.with("txn_version", "2")
                .joining(transaction)
                .assertFails("INSERT INTO batched VALUES (7, 0, 1)", INVALID_SESSION_PROPERTY, "one batch");
    }

    @Test
    @Tag("slow")
    void statementsThatOverlapCannotUndoEachOther() {
        Log log = create("overlapped", "");
        Set<Path> before = files(log);
        AtomicReference<Runnable> meanwhile = new AtomicReference<>(() -> {});
        Lake watched = LAKE.watching(
                Map.of(), "newOutputFile", _ -> meanwhile.getAndSet(() -> {}).run());

        Lake updating = watched.begin();
        meanwhile.set(() -> updating.run("DELETE FROM overlapped WHERE p = 1"));
        updating.assertFails(
                "UPDATE overlapped SET v = 1 WHERE id = 1",
                TRANSACTION_CONFLICT,
                "Another statement of this transaction");

        Lake committing = watched.begin();
        meanwhile.set(() -> committing.assertFails("COMMIT", TRANSACTION_CONFLICT, "still writing"));
        assertThatThrownBy(() -> committing.run("UPDATE overlapped SET v = 1 WHERE id = 1"))
                .hasMessageFindingMatch("(?i)transaction|already ended");

        assertEventually(() -> assertThat(files(log)).isEqualTo(before));
        assertThat(log.latestVersion()).isZero();
    }
}
