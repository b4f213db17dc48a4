package dev.sluice.plugin.unity;

import static io.trino.spi.StandardErrorCode.AMBIGUOUS_NAME;
import static io.trino.spi.StandardErrorCode.GENERIC_USER_ERROR;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.UNSUPPORTED_TABLE_TYPE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sluice.plugin.testing.Lake;
import io.trino.spi.StandardErrorCode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The tests share one catalog. The stub's pages hold two names, so every listing is paged. */
@Tag("slow")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class TestUnityNames {
    private static final String COLUMN =
            "'columns': [{'name': 'id', 'type_json': '{\\'name\\': \\'id\\', \\'type\\': \\'long\\'}'}]";

    @AutoClose
    private final UnityStub unity = new UnityStub();

    private final Lake lake = unity.lake();

    @Test
    void schemasAreCreatedRenamedAndDropped() {
        lake.run("CREATE SCHEMA first WITH (location = 'file://%s/a b')".formatted(lake.root()));
        assertThat(unity.call("GET schemas/main.first", "").path("storage_root").asText())
                .endsWith("/a%20b");
        assertThat((String) lake.value("SHOW CREATE SCHEMA first")).contains("/a b'");
        lake.run("CREATE TABLE first.t AS SELECT 1 x");
        lake.run("CREATE VIEW first.v AS SELECT 2 x");
        lake.run("ALTER SCHEMA first RENAME TO second");
        lake.assertRows("TABLE second.t UNION ALL TABLE second.v", "VALUES 1, 2");
        lake.assertEmpty("SHOW SCHEMAS LIKE 'first'");
        lake.run("DROP SCHEMA second CASCADE");
        lake.assertEmpty("SHOW SCHEMAS LIKE 'second'");
    }

    @Test
    void aManagedTableLivesWhereTheCatalogSaysAndItsFilesAreLeftToIt() {
        lake.run("CREATE TABLE owned AS SELECT 1 x");
        lake.run("INSERT INTO owned VALUES 2");
        lake.run("ALTER TABLE owned RENAME TO kept");
        lake.run("INSERT INTO kept VALUES 3");
        unity.lake().assertRows("TABLE kept", "VALUES 1, 2, 3");
        Path folder = lake.folder("kept");
        assertThat(folder).hasFileName(unity.info("kept").path("table_id").asText());

        lake.run("CREATE SCHEMA elsewhere");
        lake.assertFails(
                "ALTER TABLE kept RENAME TO elsewhere.kept", NOT_SUPPORTED, "moves no table to another schema");
        lake.assertFails(
                "CALL system.unregister_table('s', 'kept')", NOT_SUPPORTED, "deletes the folder of a managed table");
        lake.assertFails("CREATE TABLE \"no space\" (x int)", GENERIC_USER_ERROR, "Name cannot contain");
        lake.run("DROP TABLE kept");
        lake.assertEmpty("SHOW TABLES LIKE 'kept'");
        assertThat(folder.resolve("_delta_log/00000000000000000000.json")).exists();
    }

    @Test
    void anExternalTableOutlivesItsName() {
        String location = "file://%s/50%% off".formatted(lake.root());
        lake.run("CREATE TABLE outside WITH (location = '%s') AS SELECT 1 x".formatted(location));
        assertThat(unity.info("outside").path("storage_location").asText()).endsWith("/50%25%20off");
        lake.run("INSERT INTO outside VALUES 2");
        lake.run("CREATE SCHEMA away");
        lake.assertFails(
                "ALTER TABLE outside RENAME TO away.outside", NOT_SUPPORTED, "unregister_table and register_table");
        lake.run("DROP TABLE outside");
        lake.run("CALL system.register_table('s', 'again', '%s')".formatted(location));
        lake.assertRows("TABLE again", "VALUES 1, 2");
        assertThat(unity.info("again").path("table_type").asText()).isEqualTo("EXTERNAL");
    }

    @Test
    void theCatalogsDefinitionFollowsOurs() {
        for (String table : List.of("follow_managed", "follow_external")) {
            String location =
                    table.endsWith("external") ? ", location = 'file://%s/follow'".formatted(lake.root()) : "";
            lake.run(
                    "CREATE TABLE %s (a array(map(varchar, int)), b int) COMMENT 'old' WITH (column_mapping_mode = 'name', checkpoint_interval = 7%s)"
                            .formatted(table, location));
            assertThat(unity.info(table)
                            .path("properties")
                            .path("delta.checkpointInterval")
                            .asText())
                    .isEqualTo("7");
            lake.run("ALTER TABLE %s RENAME COLUMN b TO c".formatted(table));
            lake.run("COMMENT ON COLUMN %s.c IS 'a number'".formatted(table));
            lake.run("COMMENT ON TABLE %s IS 'new'".formatted(table));
            lake.run("ALTER TABLE %s SET PROPERTIES checkpoint_interval = DEFAULT".formatted(table));
            JsonNode info = unity.info(table);
            assertThat(info.path("columns").findValuesAsText("name")).containsExactly("a", "c");
            assertThat(info.path("columns").toString()).contains("a number", "valueContainsNull");
            assertThat(info.path("comment").asText()).isEqualTo("new");
            assertThat(info.path("properties").has("delta.checkpointInterval")).isFalse();
        }
    }

    @Test
    void aDefinitionThatDidNotArriveIsSentWithTheNextCommit() {
        lake.run("CREATE TABLE late (x int) WITH (location = 'file://%s/late')".formatted(lake.root()));
        unity.fail("POST .*/tables/late", UnityStub.Fault.of(403), 1);
        lake.run("COMMENT ON TABLE late IS 'told'");
        assertThat(unity.info("late").path("comment").textValue()).isNull();
        lake.run("INSERT INTO late VALUES 1");
        assertThat(unity.info("late").path("comment").asText()).isEqualTo("told");
    }

    @Test
    void mixedCaseIsFoundAndTwinsAreReported() {
        lake.run("CREATE TABLE plain WITH (location = 'file://%s/plain') AS SELECT 1 x".formatted(lake.root()));
        unity.call("POST schemas", "{'name': 'Sales'}");
        String table =
                "{'schema_name': 'Sales', 'name': '%s', 'table_type': 'EXTERNAL', 'data_source_format': 'DELTA', 'storage_location': 'file://"
                        + lake.root() + "/plain'}";
        unity.call("POST tables", table.formatted("Orders"));
        lake.run("INSERT INTO sales.orders VALUES 2");
        lake.assertRows("TABLE SALES.ORDERS", "VALUES 1, 2");
        lake.assertFails("CREATE TABLE sales.orders (x int)", StandardErrorCode.TABLE_ALREADY_EXISTS, "already exists");
        lake.run("CREATE TABLE sales.more AS SELECT 3 x");

        unity.call("POST tables", table.formatted("ORDERS"));
        lake.assertRows("SHOW TABLES FROM sales", "VALUES 'more', 'orders'");
        lake.assertFails("TABLE sales.orders", AMBIGUOUS_NAME, "ORDERS and Orders");
        lake.assertFails("DROP TABLE sales.orders", AMBIGUOUS_NAME, "ORDERS and Orders");
        unity.call("DELETE tables/main.Sales.Orders", "");
        lake.assertRows("TABLE sales.orders", "VALUES 1, 2");

        unity.call("POST schemas", "{'name': 'SALES'}");
        lake.assertRows("SHOW SCHEMAS LIKE 'sales'", "VALUES 'sales'");
        lake.assertFails("TABLE sales.more", AMBIGUOUS_NAME, "SALES and Sales");
        unity.call("DELETE schemas/main.SALES", "");
        lake.run("DROP SCHEMA sales CASCADE");
    }

    @Test
    void whatIsNotOursIsListedAndRefusedByName() {
        unity.call("POST schemas", "{'name': 'other'}");
        unity.call(
                "POST tables",
                "{'schema_name': 'other', 'name': 'files', 'table_type': 'EXTERNAL', 'data_source_format': 'PARQUET'}");
        unity.call(
                "POST tables",
                "{'schema_name': 'other', 'name': 'spark', 'table_type': 'VIEW', 'view_definition': 'SELECT 1L id', %s}"
                        .formatted(COLUMN));
        unity.call(
                "POST tables",
                "{'schema_name': 'other', 'name': 'trino', 'table_type': 'VIEW', 'view_definition': 'SELECT 7 id', 'properties': {'dialect': 'trino'}, %s}"
                        .formatted(COLUMN));
        lake.assertRows(
                "SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = 'other'",
                "VALUES ('files', 'BASE TABLE'), ('spark', 'VIEW'), ('trino', 'VIEW')");
        lake.assertFails("TABLE other.files", UNSUPPORTED_TABLE_TYPE, "other.files is not a Delta Lake table");
        lake.assertFails("TABLE other.spark", UNSUPPORTED_TABLE_TYPE, "other.spark", "another SQL dialect");
        lake.assertFails("DROP SCHEMA other CASCADE", UNSUPPORTED_TABLE_TYPE, "not a Delta Lake table");
        lake.assertRows("TABLE other.trino", "VALUES BIGINT '7'");
    }

    @Test
    void aViewKeepsItsTypesOwnerAndCommentsAndSurvivesARefusedReplacement() {
        lake.run(
                "CREATE VIEW draft COMMENT 'it''s' AS SELECT TIME '01:02:03' t, CAST('a' AS varchar(3)) v, current_user u");
        lake.as("other").run("COMMENT ON COLUMN draft.t IS 'when'");
        lake.run("CREATE SCHEMA views");
        lake.run("ALTER VIEW draft RENAME TO views.v");
        lake.assertRows(
                "DESCRIBE views.v",
                "VALUES ('t', 'time(0)', '', 'when'), ('v', 'varchar(3)', '', ''), ('u', 'varchar', '', '')");
        assertThat((String) lake.value("SHOW CREATE VIEW views.v")).contains("COMMENT 'it''s'", "SECURITY DEFINER");
        assertThat(unity.call("GET tables/main.views.v", "")
                        .path("properties")
                        .path("sluice.view.owner")
                        .asText())
                .isEqualTo(lake.session().getUser());

        unity.fail("POST tables", UnityStub.Fault.of(400), 1);
        lake.assertFails("CREATE OR REPLACE VIEW views.v AS SELECT 2 x", GENERIC_USER_ERROR, "400");
        lake.assertRows("SELECT v FROM views.v", "VALUES 'a'");
        lake.run("CREATE OR REPLACE VIEW views.v SECURITY INVOKER AS SELECT 2 x");
        lake.assertRows("TABLE views.v", "VALUES 2");
        lake.assertRows("SHOW TABLES FROM views", "VALUES 'v'");
        lake.run("DROP VIEW views.v");
        lake.assertEmpty("SHOW TABLES FROM views");
    }

    @Test
    void listingsOpenNoLogOfAManagedTable() {
        lake.run("CREATE SCHEMA bi");
        lake.run("CREATE TABLE bi.a (id bigint NOT NULL COMMENT 'key', tags array(varchar)) COMMENT 'first'");
        lake.run("CREATE TABLE bi.b (price decimal(10, 2))");
        Lake blind = unity.lake(Map.of(), _ -> {
            throw new AssertionError("Storage was opened");
        });
        blind.assertRows(
                "SELECT table_name, column_name, data_type, is_nullable FROM information_schema.columns WHERE table_schema = 'bi'",
                "VALUES ('a', 'id', 'bigint', 'NO'), ('a', 'tags', 'array(varchar)', 'YES'), ('b', 'price', 'decimal(10,2)', 'YES')");
        blind.assertRows(
                "SELECT table_name, comment FROM system.metadata.table_comments WHERE catalog_name = '%s' AND schema_name = 'bi'"
                        .formatted(blind.catalog()),
                "VALUES ('a', 'first'), ('b', NULL)");

        // Another engine may have changed an external table without a word to the catalog.
        lake.run("CREATE TABLE bi.c (x int) WITH (location = 'file://%s/bi')".formatted(lake.root()));
        lake.run("CALL system.register_table('s', 'bi_twin', 'file://%s/bi')".formatted(lake.root()));
        lake.run("ALTER TABLE bi_twin ADD COLUMN y int");
        lake.assertRows(
                "SELECT column_name FROM information_schema.columns WHERE table_schema = 'bi' AND table_name > 'b'",
                "VALUES 'x', 'y'");
    }

    @Test
    void aWarmLookupCostsOneRequest() {
        try (UnityStub own = new UnityStub()) {
            Lake warm = own.lake(Map.of("unity.recheck-interval", "10m"), UnaryOperator.identity());
            warm.run("CREATE TABLE m AS SELECT 1 x");
            warm.run("CREATE TABLE e WITH (location = 'file://%s/e') AS SELECT 1 x".formatted(warm.root()));
            for (String table : List.of("m", "e")) {
                Lake.awaitBackgroundWork(warm.folder(table));
                warm.assertRows("SELECT x FROM %s WHERE x = 1".formatted(table), "VALUES 1");
                own.drainCalls();
                warm.assertRows("SELECT x FROM %s WHERE x = 1".formatted(table), "VALUES 1");
                assertThat(own.drainCalls()).containsExactly("GET delta/v1/catalogs/main/schemas/s/tables/" + table);
            }
        }
    }

    @Test
    void aNewTwinIsReportedWithoutAListingOnceTheSpellingsAreDue() {
        try (UnityStub own = new UnityStub()) {
            Lake strict = own.lake(Map.of("unity.recheck-interval", "0s"), UnaryOperator.identity());
            strict.run("CREATE TABLE t AS SELECT 1 x");
            strict.assertRows("TABLE t", "VALUES 1");
            own.call("POST tables", "{'schema_name': 's', 'name': 'T', 'data_source_format': 'PARQUET'}");
            strict.assertFails("TABLE t", AMBIGUOUS_NAME, "T and t");

            own.call("DELETE tables/main.s.T", "");
            strict.assertRows("TABLE t", "VALUES 1");
            own.call("POST schemas", "{'name': 'S'}");
            strict.assertFails("INSERT INTO t VALUES 2", AMBIGUOUS_NAME, "S and s");
        }
    }

    @Test
    void aLargeSchemaIsNotListedForEachNewOrMissingName() {
        try (UnityStub own = new UnityStub()) {
            for (int index = 0; index < 100; index++) {
                own.call(
                        "POST tables",
                        "{'schema_name': 's', 'name': 'Files%s', 'data_source_format': 'PARQUET'}".formatted(index));
            }
            Lake large = own.lake(Map.of("unity.recheck-interval", "10m"), UnaryOperator.identity());
            large.run("SHOW TABLES");
            own.drainCalls();

            large.run("CREATE TABLE t AS SELECT 1 x");
            large.run("CREATE VIEW v AS TABLE t");
            large.assertRows("TABLE v", "VALUES 1");
            large.assertFails("TABLE missing", StandardErrorCode.TABLE_NOT_FOUND, "missing");
            large.assertFails("TABLE files7", UNSUPPORTED_TABLE_TYPE, "files7");
            assertThat(own.drainCalls()).doesNotContain("GET tables");
        }
    }

    @Test
    void neitherTwinsNorAClosedSchemaStopWorkOnOtherNames() {
        try (UnityStub own = new UnityStub()) {
            Lake mixed = own.lake();
            mixed.run("CREATE TABLE t AS SELECT 1 x");
            mixed.run("CREATE VIEW v AS SELECT 1 y");
            for (String name : List.of("files", "FILES")) {
                own.call(
                        "POST tables",
                        "{'schema_name': 's', 'name': '%s', 'data_source_format': 'PARQUET'}".formatted(name));
            }
            mixed.run("CALL system.clone_schema('s', 'z', 'shallow')");
            mixed.run("ALTER TABLE z.t RENAME TO renamed");
            own.call("POST schemas", "{'name': 'closed'}");
            own.deny("closed");

            mixed.assertRows("SELECT name, in_catalog FROM \"t$clones\"", "VALUES ('z.renamed', true)");
            mixed.assertFails("DROP TABLE t", NOT_SUPPORTED, "shallow clones need its files: z.renamed");

            for (String filter : List.of(
                    "column_name IN ('x', 'y')",
                    "table_schema <> 'information_schema' AND column_name IN ('x', 'y')")) {
                mixed.assertRows(
                        "SELECT table_name FROM information_schema.columns WHERE " + filter,
                        "VALUES 't', 'v', 'renamed'");
            }
            mixed.assertRows("SELECT table_name FROM information_schema.views", "VALUES 'v'");
            mixed.assertRows("SELECT table_name FROM system.table_health", "VALUES 'files', 't', 'renamed'");
            mixed.assertFails("SHOW TABLES FROM closed", StandardErrorCode.PERMISSION_DENIED, "403");
        }
    }

    @Test
    void aShallowCloneIsFoundByItsFolderAndKeepsItsSourcesFiles() {
        lake.run("CREATE TABLE source AS SELECT 1 x");
        lake.run("CALL system.clone('s', 'source', 's', 'shallow', 'shallow')");
        lake.run("INSERT INTO shallow VALUES 2");
        lake.run("DELETE FROM source");
        lake.with("vacuum_min_retention", "0s").run("CALL system.vacuum('s', 'source', '0s')");
        lake.assertRows("TABLE shallow", "VALUES 1, 2");
        lake.assertFails("DROP TABLE source", NOT_SUPPORTED, "shallow clones need its files: s.shallow");
        lake.run("DROP TABLE shallow");
        lake.run("DROP TABLE source");
    }
}
