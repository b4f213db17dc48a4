package dev.sluice.plugin.security;

import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import dev.sluice.plugin.testing.Lake;
import io.trino.metadata.QualifiedObjectName;
import io.trino.spi.security.ViewExpression;
import io.trino.testing.TestingAccessControlManager;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class TestAccessControl {
    private static final String RULES =
            """
        {"schemas": [{"user": "stranger", "owner": false}, {"owner": true}],
         "functions": [{"privileges": ["EXECUTE"]}],
         "procedures": [{"privileges": ["EXECUTE"]}],
         "tables": [
          {"user": "no_column", "table": "t", "privileges": %1$s, "columns": [{"name": "secret", "allow": false}]},
          {"user": "filtered", "table": "t", "privileges": %1$s, "filter": "id = 1"},
          {"user": "masked", "table": "t", "privileges": %1$s, "columns": [{"name": "secret", "mask": "'***'"}]},
          {"user": "narrow_reader", "table": "t", "privileges": ["SELECT"], "columns": [{"name": "secret", "allow": false}]},
          {"user": "reader", "table": "t", "privileges": ["SELECT"]},
          {"user": "stranger", "table": "t", "privileges": []},
          {"privileges": %1$s}]}""".formatted("[\"SELECT\", \"INSERT\", \"UPDATE\", \"DELETE\", \"OWNERSHIP\"]");
    private static final ImmutableList<String> LIMITED_USERS =
            ImmutableList.of("no_column", "filtered", "masked", "stranger");

    /** What shows a table's content past Trino's own checks. */
    private static final ImmutableList<String> SIDE_READS = ImmutableList.of(
            "TABLE \"t$history\"",
            "TABLE \"t$properties\"",
            "TABLE \"t$partitions\"",
            "TABLE \"t$files\"",
            "TABLE \"t$txns\"",
            "TABLE \"t$transactions\"",
            "TABLE \"t$indexes\"",
            "SELECT id FROM TABLE(system.table_changes('s', 't'))");

    private Lake open;
    private Lake guarded;

    @BeforeAll
    void start() throws IOException {
        open = Lake.create();
        open.run(
                "CREATE TABLE t WITH (change_data_feed_enabled = true, partitioned_by = ARRAY['id']) AS SELECT * FROM (VALUES (1, 'one'), (2, 'two')) t(id, secret)");
        open.run("ALTER TABLE t EXECUTE add_constraint('small', 'id < 10')");
        open.run("CREATE TABLE other (x int)");
        guarded = open.reopen(Map.of(
                "delta.security",
                "FILE",
                "security.config-file",
                Files.writeString(open.root().resolve("rules.json"), RULES).toString()));
    }

    @Test
    void queriesSeeWhatTheRulesLeave() {
        guarded.as("filtered").assertRows("SELECT count(*), max(secret) FROM t", "VALUES (BIGINT '1', 'one')");
        guarded.as("masked")
                .assertRows(
                        "SELECT max(secret), count(*) FILTER (WHERE secret = 'two') FROM t",
                        "VALUES ('***', BIGINT '0')");
        guarded.as("filtered").assertRows("SELECT id FROM t FOR VERSION AS OF 0", "VALUES 1");
        guarded.as("no_column").assertFails("SELECT max(secret) FROM t", PERMISSION_DENIED, "Access Denied");
        guarded.as("narrow_reader")
                .assertRows(
                        "SELECT column_name FROM information_schema.columns WHERE table_schema = 's' AND table_name LIKE 't'",
                        "VALUES 'id'");
        guarded.as("stranger").assertEmpty("SHOW TABLES LIKE 't'");
    }

    @Test
    void sideReadsNeedAllOfTheTable() {
        for (String sql : SIDE_READS) {
            guarded.as("reader").run(sql);
            LIMITED_USERS.forEach(user -> guarded.as(user).assertFails(sql, PERMISSION_DENIED, "s.t"));
        }
    }

    @Test
    void aReaderChangesNothing() {
        SoftAssertions softly = new SoftAssertions();
        long version = open.count("SELECT max(version) FROM \"t$history\"");
        Lake readOnly = open.reopen(Map.of("delta.security", "read-only"));
        readOnly.assertRows("SELECT count(*) FROM t, \"t$files\"", "VALUES BIGINT '4'");
        for (String sql : List.of(
                "INSERT INTO t VALUES (3, 'three')",
                "DELETE FROM t",
                "TRUNCATE TABLE t",
                "DROP TABLE t",
                "ANALYZE t",
                "CREATE OR REPLACE TABLE t (x int)",
                "ALTER TABLE t EXECUTE add_constraint('positive', 'id > 0')",
                "ALTER TABLE t EXECUTE drop_constraint('small')",
                "ALTER TABLE t EXECUTE drop_feature('checkConstraints')",
                "ALTER TABLE t EXECUTE build_index",
                "ALTER TABLE t EXECUTE optimize",
                "ALTER TABLE t EXECUTE maintain",
                "ALTER TABLE t EXECUTE vacuum",
                "ALTER TABLE t EXECUTE restore(version => 0)",
                "ALTER TABLE t EXECUTE copy_into('file://%s/incoming')".formatted(open.root()),
                "CALL system.vacuum('s', 't', '7d')",
                "CALL system.restore('s', 't', 0)",
                "CALL system.clone(source_schema => 's', source_table => 'other', target_schema => 's', target_table => 't', replace => true)",
                "CALL system.unregister_table('s', 't')",
                "CALL system.drop_extended_stats('s', 't')",
                "CALL system.checkpoint('s', 't')")) {
            softly.check(() -> assertDenied(readOnly, sql));
            softly.check(() -> assertDenied(guarded.as("reader"), sql));
        }
        softly.assertAll();
        assertDenied(readOnly, SIDE_READS.getLast());
        readOnly.assertFails("CREATE SCHEMA other", PERMISSION_DENIED, "Access Denied");
        assertThat(open.count("SELECT max(version) FROM \"t$history\"")).isEqualTo(version);
    }

    @Test
    void theSystemsRulesApplyInEveryMode() {
        Lake system = open.reopen(Map.of("delta.security", "SYSTEM"));
        TestingAccessControlManager rules = open.trino().getAccessControl();
        for (Lake lake : List.of(open, system)) {
            // The engine is shared, so the rule names a catalog and a user of this test's.
            rules.rowFilter(
                    new QualifiedObjectName(lake.catalog(), "s", "t"),
                    "restricted",
                    ViewExpression.builder().expression("id = 2").build());
            lake.as("restricted").assertRows("SELECT secret FROM t", "VALUES 'two'");
            lake.as("restricted").assertFails("TABLE \"t$files\"", PERMISSION_DENIED, "row filter");
            lake.as("restricted").assertFails(SIDE_READS.getLast(), PERMISSION_DENIED, "row filter");
            lake.run("TABLE \"t$files\"");
        }
    }

    @Test
    void aSecondNameNeedsAllRightsOnTheFirst() throws IOException {
        Path folder = open.folder("t");
        Path link = Files.createSymbolicLink(open.root().resolve("link"), folder);
        String register = "CALL system.register_table('s', 'second', '%s')";
        for (String user : List.of("no_column", "filtered", "masked", "reader")) {
            guarded.as(user)
                    .assertFails(register.formatted("file://" + folder), PERMISSION_DENIED, "do not have all rights");
        }
        for (String spelling :
                List.of("local://" + folder + "/", folder + "/../" + folder.getFileName(), "file://" + link)) {
            guarded.as("masked").assertFails(register.formatted(spelling), PERMISSION_DENIED, "do not have all rights");
        }
        guarded.as("admin").run(register.formatted(folder));
        guarded.as("admin").run("DROP TABLE second");
        assertThat(open.count("SELECT count(secret) FROM t")).isEqualTo(2);
    }

    @Test
    void aCopyNeedsAllOfItsSource() {
        for (String user : LIMITED_USERS) {
            assertDenied(guarded.as(user), "CALL system.clone('s', 't', 's', 'copy')");
            assertDenied(guarded.as(user), "CALL system.clone('s', 't', 's', 'copy', 'shallow')");
            assertDenied(guarded.as(user), "CALL system.restore('s', 't', 0)");
            assertDenied(guarded.as(user), "SELECT * FROM TABLE(system.vacuum_candidates('s', 't'))");
        }
        assertDenied(
                guarded.as("no_column"), "ALTER TABLE t EXECUTE clone(target_schema => 's', target_table => 'copy')");
        Path partition = open.folder("t").resolve("id=2");
        guarded.as("filtered")
                .assertFails(
                        "CALL system.convert_to_delta('s', 'copy', 'file://%s')".formatted(partition),
                        PERMISSION_DENIED,
                        "do not have all rights");
        guarded.as("filtered")
                .assertFails(
                        "ALTER TABLE other EXECUTE copy_into('file://%s')".formatted(partition),
                        PERMISSION_DENIED,
                        "do not have all rights");
        open.assertEmpty("SHOW TABLES LIKE 'copy'");
    }

    @Test
    void cacheFiguresShowNoNames() {
        Lake cached = open.reopen(Map.of("fs.cache.enabled", "true"));
        cached.run("TABLE t");
        assertThat(cached.run("TABLE system.cache_stats").getMaterializedRows())
                .isNotEmpty()
                .asString()
                .doesNotContain(
                        open.root().toString(),
                        ".parquet",
                        open.folder("t").getFileName().toString());
    }

    private static void assertDenied(Lake lake, String sql) {
        assertThatThrownBy(() -> lake.run(sql), "%s as %s", sql, lake.session().getUser())
                .hasMessageContaining("Access Denied");
    }
}
