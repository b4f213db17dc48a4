package dev.sluice.plugin.metastore;

import static io.trino.plugin.hive.HiveErrorCode.HIVE_METASTORE_ERROR;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_EMPTY;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.spi.StandardErrorCode.UNSUPPORTED_TABLE_TYPE;
import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import dev.sluice.log.json.LogJson;
import dev.sluice.plugin.testing.Lake;
import io.trino.spi.StandardErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
final class TestGlueMetastore {
    @TempDir
    private Path root;

    private GlueServer glue;

    @BeforeEach
    void start() throws IOException {
        glue = new GlueServer();
    }

    @AfterEach
    void stop() {
        glue.close();
    }

    @Test
    void writesTheEntriesThatOtherEnginesRead() {
        Lake lake = withSchema(Map.of());
        lake.run("CREATE TABLE managed AS SELECT 1 AS x");
        lake.run("CREATE TABLE outside WITH (location = 'file://%s/outside') AS SELECT 2 AS x".formatted(root));
        Path managed = lake.folder("managed");

        ObjectNode entry = glue.tables().get("s.outside");
        String location = "file://" + root.resolve("outside");
        assertThat(Stream.of(
                                "/TableType",
                                "/Parameters/spark.sql.sources.provider",
                                "/Parameters/EXTERNAL",
                                "/Parameters/numFiles",
                                "/Parameters/totalSize",
                                "/Parameters/location",
                                "/StorageDescriptor/Location",
                                "/StorageDescriptor/SerdeInfo/Parameters/path",
                                "/StorageDescriptor/Columns/0/Type")
                        .map(field -> entry.at(field).asText()))
                .containsExactly(
                        "EXTERNAL_TABLE", "DELTA", "TRUE", "-1", "-1", location, location, location, "array<string>");
        assertThat(glue.tables().get("s.managed").get("TableType").asText()).isEqualTo("MANAGED_TABLE");

        lake.run("ALTER TABLE managed RENAME TO renamed");
        lake.run("CREATE VIEW v AS TABLE renamed");
        lake.run("COMMENT ON VIEW v IS 'both'");
        lake.assertRows("TABLE v UNION ALL TABLE outside", "VALUES 1, 2");
        lake.run("DROP SCHEMA s CASCADE");
        assertThat(glue.tables()).isEmpty();
        assertThat(managed).doesNotExist();
        assertThat(root.resolve("outside/_delta_log")).isNotEmptyDirectory();
    }

    @Test
    void listsSparkEntriesByThePageWhileThrottled() throws IOException {
        Lake lake = withSchema(Map.of());
        lake.run("CREATE TABLE t COMMENT 'one' AS SELECT 7 AS x");
        Path folder = lake.folder("t");
        for (int index = 0; index < 14; index++) {
            putSparkEntry("Spark_" + index, folder);
        }
        put("""
            {"Name": "no_location", "Parameters": {"spark.sql.sources.provider": "delta"}}""");
        put("""
            {"Name": "no_storage"}""");
        glue.calls().clear();
        glue.beforeCall(_ -> {
            if (glue.calls().size() % 3 == 0) {
                throw new GlueServer.Refusal("ThrottlingException");
            }
        });

        assertThat(lake.count("SELECT count(*) FROM information_schema.tables WHERE table_schema = 's'"))
                .isEqualTo(17);
        glue.calls().clear();
        assertThat(lake.count(
                        "SELECT count(*) FROM system.metadata.table_comments WHERE catalog_name = '%s' AND schema_name = 's' AND comment = 'one'"
                                .formatted(lake.catalog())))
                .isEqualTo(15);
        // Only the two malformed entries are asked for by name, and each may be throttled once.
        assertThat(Collections.frequency(glue.calls(), "GetTable")).isBetween(2, 4);
        lake.run("INSERT INTO \"SPARK_3\" VALUES 8");
        lake.assertRows("TABLE t", "VALUES 7, 8");
    }

    @Test
    void leavesOtherTablesAloneOrHidesOrRedirectsThem() throws IOException {
        Lake other = Lake.create();
        other.run("CREATE TABLE hive_table AS SELECT 5 AS y");
        Lake lake = withSchema(Map.of());
        lake.run("CREATE TABLE t (x int)");
        put("""
            {"Name": "hive_table", "TableType": "MANAGED_TABLE", "StorageDescriptor": {"Location": "file://%s", "SerdeInfo": {}}}""".formatted(other.folder("hive_table")));
        put("""
            {"Name": "hive_view", "TableType": "VIRTUAL_VIEW", "ViewOriginalText": "SELECT 1", "StorageDescriptor": {"SerdeInfo": {}}}""");
        String columns = "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 's'";

        lake.assertRows("SHOW TABLES", "VALUES 't', 'hive_table', 'hive_view'");
        lake.assertRows(columns, "VALUES ('t', 'x')");
        for (String sql : List.of(
                "TABLE hive_table",
                "DROP TABLE hive_table",
                "DROP SCHEMA s CASCADE",
                "CALL system.unregister_table('s', 'hive_table')")) {
            lake.assertFails(sql, UNSUPPORTED_TABLE_TYPE, "s.hive_table is not a Delta Lake table");
        }

        lake.assertFails(
                "CREATE OR REPLACE TABLE hive_table (x int)", StandardErrorCode.TABLE_ALREADY_EXISTS, "hive_table");

        Path hiveFolder = Files.createDirectories(root.resolve("hive/p=1"));
        Files.writeString(hiveFolder.resolve("000000_0"), "a row");
        glue.tables()
                .get("s.hive_table")
                .withObject("/StorageDescriptor")
                .put("Location", "file:" + hiveFolder.getParent());
        lake.assertFails(
                "CREATE TABLE over (x int) WITH (location = 'file://%s')".formatted(hiveFolder),
                StandardErrorCode.PERMISSION_DENIED,
                "holds files of another table");

        Lake redirecting = open(Map.of("delta.hive-catalog-name", other.catalog()));
        redirecting.run("INSERT INTO hive_table VALUES 6");
        redirecting.assertRows("TABLE hive_table", "VALUES 5, 6");
        redirecting.assertRows("SELECT version FROM \"hive_table$history\"", "VALUES BIGINT '0', 1");
        redirecting.assertRows(columns, "VALUES ('t', 'x'), ('hive_table', 'y')");
        redirecting.assertFails("TABLE hive_view", UNSUPPORTED_TABLE_TYPE, "not a Delta Lake table");
        lake.with("hive_catalog_name", other.catalog()).assertRows("TABLE hive_table", "VALUES 5, 6");

        Lake hiding = open(Map.of("delta.hide-non-delta-lake-tables", "true"));
        hiding.assertRows("SHOW TABLES", "VALUES 't'");
        hiding.run("DROP TABLE t");
        hiding.assertFails("DROP SCHEMA s", SCHEMA_NOT_EMPTY, "non-empty schema");
        assertThat(glue.tables()).containsOnlyKeys("s.hive_table", "s.hive_view");
    }

    @Test
    void theNoteOfAViewLeavesTheRestOfItsTablesEntry() {
        Lake lake = withSchema(Map.of());
        lake.run("CREATE TABLE t AS SELECT 1 k, 2 x");
        ObjectNode described = glue.tables().get("s.t").deepCopy();
        described.put("Description", "theirs");
        glue.put("s", described);
        lake.run("CREATE MATERIALIZED VIEW v AS SELECT k, sum(x) total FROM t GROUP BY k");
        lake.run("REFRESH MATERIALIZED VIEW v");

        assertThat((String) lake.value("EXPLAIN SELECT sum(x) FROM t")).contains("from materialized view s.v");
        assertThat(glue.tables().get("s.t").path("Description").asText()).isEqualTo("theirs");
    }

    @Test
    void storedMetadataNeverOverwritesAConcurrentChange() {
        Lake lake = withSchema(Map.of(
                "delta.metastore.store-table-metadata",
                "true",
                "delta.metastore.store-table-metadata-interval",
                "0s",
                "hive.metastore.glue.max-error-retries",
                "1"));
        lake.run("CREATE TABLE t (x int) COMMENT 'first'");
        assertEventually(
                () -> assertThat(stored("trino_last_transaction_version")).isEqualTo("0"));
        assertThat(glue.tables().get("s.t").path("Description").asText()).isEqualTo("first");

        AtomicBoolean raced = new AtomicBoolean();
        glue.beforeCall(call -> {
            if (call.equals("UpdateTable") && !raced.getAndSet(true)) {
                ObjectNode theirs = glue.tables().get("s.t").deepCopy();
                theirs.withObject("/Parameters").put("steward", "dana");
                theirs.withObject("/StorageDescriptor/Columns/0").put("Name", "crawled");
                glue.put("s", theirs);
            }
        });
        lake.run("ALTER TABLE t ADD COLUMN added int");
        assertEventually(
                () -> assertThat(stored("trino_last_transaction_version")).isEqualTo("1"));
        assertThat(stored("trino_metadata_schema_string")).contains("\"name\":\"added\"");
        assertThat(stored("steward")).isEqualTo("dana");
        assertThat(glue.tables()
                        .get("s.t")
                        .at("/StorageDescriptor/Columns/0/Name")
                        .asText())
                .isEqualTo("crawled");
    }

    @Test
    void aCachedEntryIsFlushedAndNeverCostsFiles() {
        Lake elsewhere = withSchema(Map.of());
        Lake cached = open(Map.of("hive.metastore-cache-ttl", "1h"));
        cached.assertFails("TABLE t", TABLE_NOT_FOUND, "does not exist");
        elsewhere.run("CREATE TABLE t AS SELECT 1 AS x");
        cached.assertFails("TABLE t", TABLE_NOT_FOUND, "does not exist");
        cached.run("CALL system.flush_metadata_cache(schema_name => 's', table_name => 't')");
        cached.assertRows("TABLE t", "VALUES 1");

        elsewhere.run("ALTER TABLE t RENAME TO kept");
        elsewhere.run("CREATE TABLE t AS SELECT 2 AS x");
        cached.assertFails("DROP TABLE t", TRANSACTION_CONFLICT, "now stands for another table");
        cached.assertRows("TABLE kept UNION ALL TABLE t", "VALUES 1, 2");

        cached.assertRows("SHOW TABLES", "VALUES 't', 'kept'");
        elsewhere.run("DROP TABLE kept");
        cached.assertRows("SHOW TABLES", "VALUES 't', 'kept'");
        cached.run("CALL system.flush_metadata_cache()");
        cached.assertRows("SHOW TABLES", "VALUES 't'");
    }

    @Test
    void aFailedRenameLeavesOneName() {
        Lake lake = withSchema(Map.of());
        lake.run("CREATE TABLE t AS SELECT 1 AS x");
        glue.beforeCall(call -> {
            if (call.equals("DeleteTable") && Collections.frequency(glue.calls(), call) <= 2) {
                throw new GlueServer.Refusal("AccessDeniedException");
            }
        });
        lake.assertFails("ALTER TABLE t RENAME TO u", HIVE_METASTORE_ERROR, "AccessDenied");
        assertThat(glue.tables()).containsOnlyKeys("s.t");

        // The copy is made, but its answer is lost and the request repeated.
        glue.beforeCall(call -> {
            if (call.equals("CreateTable")) {
                glue.put("s", glue.tables().get("s.t").deepCopy().put("Name", "u"));
            }
        });
        lake.run("ALTER TABLE t RENAME TO u");
        assertThat(glue.tables()).containsOnlyKeys("s.u");
        lake.assertRows("TABLE u", "VALUES 1");
    }

    private String stored(String parameter) {
        return glue.tables().get("s.t").get("Parameters").path(parameter).asText();
    }

    @Test
    void aSchemaWithoutALocationKeepsItsDroppedTables() {
        Lake lake = withSchema(Map.of("hive.metastore-cache-ttl", "1h"));
        Lake.ofCatalog(
                        root,
                        ImmutableMap.<String, String>builder()
                                .put("hive.metastore", "glue")
                                .putAll(glue.clientProperties())
                                .buildOrThrow())
                .run("CREATE SCHEMA bare");
        assertThat((String) lake.value("SHOW CREATE SCHEMA bare")).doesNotContain("location");
        lake.run("CREATE TABLE t AS SELECT 1 x");
        Path folder = lake.folder("t");
        lake.run("ALTER TABLE t RENAME TO bare.t");

        lake.run("DROP TABLE bare.t");
        lake.assertEmpty("SHOW TABLES FROM bare");
        lake.assertRows("SELECT schema_name, table_name FROM system.dropped_tables", "VALUES ('bare', 't')");
        lake.run("CALL system.undrop_table('bare', 't')");
        lake.assertRows("TABLE bare.t", "VALUES 1");
        lake.assertEmpty("TABLE system.dropped_tables");

        lake.run("DROP TABLE bare.t");
        lake.run("DROP SCHEMA bare");
        assertThat(folder).doesNotExist();
    }

    private void putSparkEntry(String name, Path folder) throws IOException {
        put("""
            {"Name": "%s", "TableType": "EXTERNAL_TABLE", "Parameters": {"spark.sql.sources.provider": "delta"},
             "StorageDescriptor": {"Location": "file:/warehouse/t-__PLACEHOLDER__", "NumberOfBuckets": -1,
                 "SerdeInfo": {"Parameters": {"path": "file:%s"}}}}""".formatted(name, folder));
    }

    private void put(String entry) throws IOException {
        glue.put("s", LogJson.MAPPER.readTree(entry));
    }

    private Lake withSchema(Map<String, String> properties) {
        Lake lake = open(properties);
        lake.run("CREATE SCHEMA s");
        return lake;
    }

    private Lake open(Map<String, String> properties) {
        return Lake.ofCatalog(
                root,
                ImmutableMap.<String, String>builder()
                        .put("hive.metastore", "glue")
                        .putAll(glue.clientProperties())
                        .put("hive.metastore.glue.default-warehouse-dir", "file://" + root)
                        .put("fs.local.enabled", "true")
                        .put("local.location", "/")
                        .putAll(properties)
                        .buildOrThrow());
    }
}
