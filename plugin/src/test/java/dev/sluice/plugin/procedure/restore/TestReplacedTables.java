package dev.sluice.plugin.procedure.restore;

import static dev.sluice.log.features.TableConfiguration.DELETED_FILE_RETENTION;
import static dev.sluice.log.features.TableConfiguration.LOG_CLEANUP;
import static dev.sluice.log.features.TableConfiguration.LOG_RETENTION;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code CREATE OR REPLACE} gives a table another definition, and leaves it its history. */
final class TestReplacedTables {
    private static final Lake LAKE = Lake.create();
    private static final String ROW_TRACKING =
            "extra_properties = MAP(ARRAY['delta.enableRowTracking'], ARRAY['true'])";

    /** They use the same names for columns of other types and roles. */
    private static final List<String> DEFINITIONS = List.of(
            "AS SELECT 1 a, 'plain' b",
            "WITH (partitioned_by = ARRAY['a']) AS SELECT 'partitioned' a, 2 b",
            "WITH (clustered_by = ARRAY['b'], column_mapping_mode = 'name') AS SELECT ARRAY[3] a, 3e0 b",
            "WITH (partitioned_by = ARRAY['b'], column_mapping_mode = 'id', deletion_vectors_enabled = true, %s) AS SELECT TIMESTAMP '2024-01-04 00:00:00.000004' a, DATE '2024-01-04' b"
                    .formatted(ROW_TRACKING));

    @Test
    @Tag("slow")
    void everyDefinitionComesBackAfterEveryOther() {
        // CREATE OR REPLACE cannot partition a clustered table, so that one comes last.
        List<Integer> order = List.of(0, 1, 3, 2);
        order.forEach(index -> LAKE.run("CREATE OR REPLACE TABLE t " + DEFINITIONS.get(index)));

        // A walk that takes each step from one of the four to another.
        for (int version : List.of(0, 1, 0, 2, 0, 3, 1, 2, 1, 3, 2, 3)) {
            LAKE.run("CALL system.restore('s', 't', %s)".formatted(version));
            String then = "SELECT * FROM t FOR VERSION AS OF " + version;
            LAKE.assertRows("TABLE t", then);
            String definition = (String) LAKE.value("SHOW CREATE TABLE t");
            for (String property : List.of(
                    "partitioned_by = ARRAY['a']", "partitioned_by = ARRAY['b']", "clustered_by = ARRAY['b']")) {
                assertThat(definition.contains(property))
                        .as(definition)
                        .isEqualTo(DEFINITIONS.get(order.get(version)).contains(property));
            }
            LAKE.run("INSERT INTO t TABLE t");
            LAKE.run("ALTER TABLE t EXECUTE optimize");
            LAKE.assertRows("SELECT * FROM t WHERE b = (SELECT max(b) FROM t)", then + " UNION ALL " + then);
        }
        LAKE.reopen(Map.of()).assertRows("SELECT b FROM t", "VALUES 3e0, 3e0");
    }

    @Test
    void aReplacementByAnotherEngineMayHaveChangedTheId() {
        LAKE.run("CREATE TABLE foreign_id AS SELECT 1 x");
        LAKE.run("CREATE TABLE other (y varchar)");
        Log log = new Log(LAKE.folder("foreign_id"));
        log.writeCommit(
                1,
                Log.line(
                        "metaData",
                        new Log(LAKE.folder("other")).action(0, "metaData").put("id", "new")),
                Log.line("remove", log.action(0, "add").retain("path", "dataChange")));
        LAKE.run("INSERT INTO foreign_id VALUES 'replaced'");

        LAKE.run("ALTER TABLE foreign_id EXECUTE restore(version => 0)");
        LAKE.assertRows("SELECT x FROM foreign_id", "VALUES 1");
        assertThat(log.action(3, "metaData").path("id").asText()).isEqualTo("new");
    }

    @Test
    void onlyAStatementThatNamesTheRetentionShortensIt() {
        LAKE.run("CREATE TABLE kept AS SELECT 1 x");
        LAKE.run("CREATE TABLE careless AS SELECT 2 x");
        LAKE.run(
                "ALTER TABLE kept SET PROPERTIES extra_properties = MAP(ARRAY['%s', '%s', '%s'], ARRAY['90 days', '99 days', 'false'])"
                        .formatted(DELETED_FILE_RETENTION, LOG_RETENTION, LOG_CLEANUP));
        String vacuum = "CALL system.vacuum('s', 'kept', '8d')";
        for (String sql : List.of(
                "CREATE OR REPLACE TABLE kept AS SELECT 3 y",
                "CALL system.restore('s', 'kept', 0)",
                "CALL system.clone('s', 'careless', 's', 'kept', 'deep', NULL, NULL, NULL, true)")) {
            LAKE.run(sql);
            LAKE.assertFails(vacuum, INVALID_PROCEDURE_ARGUMENT, "interval 90 days");
            LAKE.assertRows(
                    "SELECT value FROM \"kept$properties\" WHERE key IN ('%s', '%s')"
                            .formatted(LOG_RETENTION, LOG_CLEANUP),
                    "VALUES 'interval 99 days', 'false'");
        }
        LAKE.run(
                "CREATE OR REPLACE TABLE kept WITH (extra_properties = MAP(ARRAY['%s'], ARRAY['8 days'])) AS SELECT 4 x"
                        .formatted(DELETED_FILE_RETENTION));
        LAKE.run(vacuum);
    }
}
