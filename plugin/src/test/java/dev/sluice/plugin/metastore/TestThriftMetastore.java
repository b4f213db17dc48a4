package dev.sluice.plugin.metastore;

import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import io.trino.hive.thrift.metastore.PrincipalType;
import io.trino.hive.thrift.metastore.PrivilegeGrantInfo;
import io.trino.hive.thrift.metastore.Table;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
final class TestThriftMetastore {
    @Test
    void tablesThatHiveMadeExternalStayManaged(@TempDir Path root) throws Exception {
        try (ThriftServer hive = new ThriftServer()) {
            Lake lake = Lake.ofCatalog(
                    root,
                    Map.of(
                            "hive.metastore.uri",
                            hive.uri(),
                            "fs.local.enabled",
                            "true",
                            "local.location",
                            "/",
                            "delta.register-table-procedure.enabled",
                            "true",
                            "delta.metastore.store-table-metadata-interval",
                            "0s"));
            lake.run("CREATE SCHEMA s WITH (location = 'file://%s/s')".formatted(root));
            lake.run("CREATE TABLE managed AS SELECT 1 AS x");
            lake.run("CREATE TABLE outside WITH (location = 'file://%s/outside') AS SELECT 2 AS x".formatted(root));
            Path managed = lake.folder("managed");

            lake.with("store_table_metadata", "true").run("COMMENT ON TABLE managed IS 'kept'");
            assertEventually(() -> assertThat(hive.tables().get("s.managed").getParameters())
                    .containsEntry("comment", "kept")
                    .containsEntry("trino_last_transaction_version", "1")
                    .containsEntry("TRANSLATED_TO_EXTERNAL", "TRUE"));
            assertThat(hive.tables().get("s.outside").getParameters())
                    .doesNotContainKey("trino_last_transaction_version");

            // Hive would move such a table's folder, so its entry is copied instead.
            PrivilegeGrantInfo select = new PrivilegeGrantInfo("select", 0, "admin", PrincipalType.USER, false);
            hive.tables().get("s.managed").getPrivileges().putToUserPrivileges("ann", List.of(select));
            lake.run("ALTER TABLE managed RENAME TO moved");
            assertThat(hive.tables().get("s.moved").getPrivileges().getUserPrivileges())
                    .containsEntry("ann", List.of(select))
                    .containsKey(lake.session().getUser());
            assertThat(lake.folder("moved")).isEqualTo(managed);
            assertThat(hive.tables()).doesNotContainKey("s.managed");
            lake.run("DROP TABLE moved");
            lake.run("CALL system.undrop_table('s', 'moved', 'managed')");
            lake.run("ALTER TABLE outside RENAME TO renamed");

            copy(hive, "renamed", "purged").putToParameters("external.table.purge", "TRUE");
            copy(hive, "renamed", "mistyped").setTableType("MANAGED_TABLE");
            lake.run("CREATE VIEW v AS TABLE renamed");
            lake.assertRows("TABLE v UNION ALL TABLE managed", "VALUES 1, 2");
            lake.run("DROP SCHEMA s CASCADE");

            assertThat(hive.tables()).isEmpty();
            assertThat(hive.droppedWithData()).containsExactly("s.managed");
            assertThat(managed).doesNotExist();
            assertThat(root.resolve("outside/_delta_log/00000000000000000000.json"))
                    .exists();

            // As when Spark has made a managed table in a Glue database.
            lake.run("CREATE SCHEMA s WITH (location = 'file://%s/s')".formatted(root));
            for (String location : Arrays.asList(null, "hdfs://127.0.0.1/not-in-this-catalog")) {
                hive.schema("s").setLocationUri("file://%s/s".formatted(root));
                lake.run("CREATE TABLE unlisted AS SELECT 1 AS x");
                Path unlisted = lake.folder("unlisted");
                hive.schema("s").setLocationUri(location);
                lake.run("DROP TABLE unlisted");
                lake.assertEmpty("SHOW TABLES");
                lake.run("CALL system.undrop_table('s', 'unlisted')");
                lake.assertRows("TABLE unlisted", "VALUES 1");
                assertThat(hive.tables()).containsOnlyKeys("s.unlisted");

                lake.with("drop_retention", "1ms").run("DROP TABLE unlisted");
                hive.schema("s").setLocationUri("file://%s/s".formatted(root));
                lake.assertRows("SELECT table_name FROM system.dropped_tables", "VALUES 'unlisted'");
                lake.run("CALL system.maintain()");
                assertThat(unlisted).doesNotExist();
                assertThat(hive.tables()).isEmpty();
            }
        }
    }

    private static Table copy(ThriftServer hive, String from, String to) {
        Table copy = hive.tables().get("s." + from).deepCopy().setTableName(to);
        hive.tables().put("s." + to, copy);
        return copy;
    }
}
