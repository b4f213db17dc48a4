package dev.sluice.plugin.security;

import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import dev.sluice.plugin.testing.Lake;
import io.trino.metadata.QualifiedObjectName;
import io.trino.spi.security.ViewExpression;
import io.trino.testing.TestingAccessControlManager;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class TestAccessControl {
    private static final String RULES =
            """
        {"schemas": [{"owner": true}],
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
            "SELECT id FROM TABLE(system.table_changes('s', 't'))");

    private Lake open;
    private Lake guarded;

    @BeforeAll
    void start() throws IOException {
        open = Lake.create();
        open.run(
                "CREATE TABLE t WITH (change_data_feed_enabled = true, partitioned_by = ARRAY['id']) AS SELECT * FROM (VALUES (1, 'one'), (2, 'two')) t(id, secret)");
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
                "CALL system.unregister_table('s', 't')",
                "CALL system.drop_extended_stats('s', 't')",
                "CALL system.checkpoint('s', 't')")) {
            readOnly.assertFails(sql, PERMISSION_DENIED, "Access Denied");
            guarded.as("reader").assertFails(sql, PERMISSION_DENIED, "Access Denied");
        }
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
}
