package dev.sluice.producttests;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.producttests.spark.Engines;
import dev.sluice.server.UnityServer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;

/** Spark and Sluice take turns on tables that Unity Catalog's own server manages, on disk. */
@ExtendWith({Engines.Shared.class, Lake.Shared.class})
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class TestManagedTablesWithSpark {
    private static final String SESSION = "unity";

    private final Engines engines;
    private final UnityServer unity;
    private final Sql sql;
    /** Both engines call the catalog by the same name. */
    private final String schema;

    TestManagedTablesWithSpark(Engines engines, Lake lake) {
        this.engines = engines;
        sql = new Sql(lake.server());
        unity = UnityServer.start(lake.directory().resolve("unity-on-disk"));

        Map<String, String> properties = new HashMap<>(unity.catalogProperties());
        properties.putAll(lake.catalog(Lake.DISK).store().catalogProperties());
        sql.createCatalog(UnityServer.CATALOG, properties);
        schema = sql.newSchema(UnityServer.CATALOG);
        Map.of(
                        "", "io.unitycatalog.spark.UCSingleCatalog",
                        ".uri", unity.uri().toString(),
                        ".token", "unused",
                        ".deltaRestApi.enabled", "true")
                .forEach((key, value) ->
                        engines.spark(SESSION, "SET spark.sql.catalog." + UnityServer.CATALOG + key + "=" + value));
    }

    @AfterAll
    void stop() {
        try (unity) {
            sql.update("DROP CATALOG " + UnityServer.CATALOG);
        }
    }

    @Test
    void sparkReadsWhatSluiceCommitted() {
        String table = schema + ".ours";
        sql.update("CREATE TABLE " + table + " (id, v) WITH (checkpoint_interval = 3) AS VALUES (1, 'a'), (2, 'b')");
        sql.update("DELETE FROM " + table + " WHERE id = 1");
        sql.update("ALTER TABLE " + table + " ADD COLUMN more bigint");
        sql.update("INSERT INTO " + table + " VALUES (3, 'c', 30)");
        sql.update("CALL %s.system.checkpoint('%s', 'ours')"
                .formatted(UnityServer.CATALOG, schema.substring(UnityServer.CATALOG.length() + 1)));
        assertBothRead(table, "2, b, null", "3, c, 30");
        assertThat(spark("SELECT id FROM " + table + " VERSION AS OF 1")).containsExactly("2");

        // Before its commit, Spark holds the log against Sluice's checksum.
        spark("INSERT INTO " + table + " VALUES (4, 'd', 40)");
        sql.update("UPDATE " + table + " SET more = more + 1");
        assertBothRead(table, "2, b, null", "3, c, 31", "4, d, 41");
    }

    @Test
    void sluiceReadsWhatSparkCommitted() {
        String table = schema + ".theirs";
        spark("CREATE TABLE " + table + " (id bigint, v string) USING delta");
        spark("INSERT INTO " + table + " VALUES (1, 'a'), (2, 'b')");
        spark("DELETE FROM " + table + " WHERE id = 1");
        assertThat(sluice("SELECT * FROM " + table)).containsExactly("2, b");
        assertThat(sluice("SELECT id FROM " + table + " FOR VERSION AS OF 1")).containsExactlyInAnyOrder("1", "2");
        assertThat(sql.column("SELECT key FROM " + schema + ".\"theirs$properties\""))
                .contains("delta.feature.catalogManaged");

        // The table tracks rows, so the catalog must also take the new mark of their ids.
        sql.update("INSERT INTO " + table + " VALUES (3, 'c')");
        assertBothRead(table, "2, b", "3, c");
    }

    private void assertBothRead(String table, String... rows) {
        assertThat(spark("SELECT * FROM " + table)).containsExactlyInAnyOrder(rows);
        assertThat(sluice("SELECT * FROM " + table)).containsExactlyInAnyOrder(rows);
    }

    private List<String> spark(String statement) {
        return engines.spark(SESSION, statement);
    }

    private List<String> sluice(String query) {
        return sql.rows(query).stream()
                .map(row -> row.stream().map(String::valueOf).collect(joining(", ")))
                .toList();
    }
}
