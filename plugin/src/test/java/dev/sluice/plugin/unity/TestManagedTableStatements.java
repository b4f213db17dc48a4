package dev.sluice.plugin.unity;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_COMMIT_OUTCOME_UNKNOWN;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static dev.sluice.plugin.testing.PlainFiles.row;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.log.segment.LogFile;
import dev.sluice.plugin.testing.FileTree;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.PlainFiles;
import dev.sluice.plugin.unity.UnityStub.Fault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Every kind of statement, on tables whose commits the catalog decides. */
@Tag("slow")
final class TestManagedTableStatements {
    private static final Map<String, String> PROPERTIES =
            Map.of("delta.vacuum.min-retention", "0s", "fs.cache.enabled", "true");

    private final UnityStub unity = new UnityStub();
    private final Lake lake = unity.lake(PROPERTIES, UnaryOperator.identity());

    @AfterEach
    void stop() {
        lake.shutDown();
        unity.close();
    }

    @Test
    void readsSpanPublishedAndUnpublishedCommits() throws IOException {
        lake.run("CREATE TABLE t WITH (change_data_feed_enabled = true) AS SELECT 1 id");
        Path folder = lake.folder("t");
        lake.run("INSERT INTO t VALUES 2");
        leaveUnpublished(folder, 2, "INSERT INTO t VALUES 3", "DELETE FROM t WHERE id = 1");

        for (Lake reader : List.of(lake, unity.lake())) {
            reader.assertRows("SELECT id FROM t", "VALUES 2, 3");
            reader.assertRows("SELECT id FROM t FOR VERSION AS OF 2", "VALUES 1, 2, 3");
            reader.assertRows("SELECT version FROM \"t$history\"", "VALUES BIGINT '0', 1, 2, 3");
            reader.assertRows(
                    "SELECT id FROM t FOR TIMESTAMP AS OF TIMESTAMP '%s'"
                            .formatted(reader.value(
                                    "SELECT CAST(\"timestamp\" AS varchar) FROM \"t$history\" WHERE version = 2")),
                    "VALUES 1, 2, 3");
            reader.assertRows(
                    "SELECT id, _change_type FROM TABLE(system.table_changes('s', 't', 0))",
                    "VALUES (2, 'insert'), (3, 'insert'), (1, 'delete')");
            assertThat(reader.count("SELECT count(*) FROM \"t$transactions\"")).isEqualTo(4);
        }

        lake.run("CALL system.checkpoint('s', 't')");
        assertThat(logFile(folder, LogFile.commitName(3))).exists();
        assertThat(logFile(folder, LogFile.checkpointName(3))).exists();
        unity.lake().assertRows("SELECT id FROM t", "VALUES 2, 3");
    }

    @Test
    void everyWriteWorksWhileTheCatalogHoldsOneCommitAtATime() {
        unity.limit(1);
        lake.run(
                "CREATE TABLE t (id integer, v varchar) WITH (checkpoint_interval = 4, indexed_columns = ARRAY['id'])");
        Path folder = lake.folder("t");
        Path landing = lake.root().resolve("landing");
        PlainFiles.write(landing.resolve("a.parquet"), "optional int32 id;", row(5));
        for (String statement : List.of(
                "INSERT INTO t VALUES (1, 'a'), (2, 'a'), (9, 'a')",
                "INSERT INTO t VALUES (3, 'a')",
                "UPDATE t SET v = 'b' WHERE id = 2",
                "MERGE INTO t USING (VALUES 3, 4) s (id) ON t.id = s.id WHEN MATCHED THEN UPDATE SET v = 'c' WHEN NOT MATCHED THEN INSERT VALUES (s.id, 'd')",
                "DELETE FROM t WHERE id = 9",
                "ALTER TABLE t EXECUTE copy_into(location => 'file://%s')".formatted(landing),
                "ALTER TABLE t EXECUTE copy_into(location => 'file://%s')".formatted(landing),
                "ALTER TABLE t ADD COLUMN more bigint",
                "ALTER TABLE t EXECUTE add_constraint(name => 'positive', expression => 'id > 0')",
                "ALTER TABLE t EXECUTE optimize",
                "ALTER TABLE t EXECUTE build_index",
                "ANALYZE t",
                "CALL system.maintain('s', 't')")) {
            lake.run(statement);
        }
        String rows = "VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd'), (5, NULL)";
        lake.assertRows("SELECT id, v FROM t", rows);
        lake.assertRows("SELECT v FROM t WHERE id = 3", "VALUES 'c'");
        long version = lake.count("SELECT max(version) FROM \"t$history\"");

        lake.run("TRUNCATE TABLE t");
        lake.run("CREATE OR REPLACE TABLE t AS SELECT 'other' name");
        lake.assertRows("SELECT * FROM t", "VALUES 'other'");
        assertThat(unity.info("t").path("columns").findValuesAsText("name")).containsExactly("name");
        lake.run("ALTER TABLE t EXECUTE restore(version => %s)".formatted(version));
        assertThat(unity.info("t").path("columns").findValuesAsText("name")).containsExactly("id", "v", "more");
        lake.run("ALTER TABLE t EXECUTE vacuum(retention => '0s')");

        Lake.awaitBackgroundWork(folder);
        assertThat(logFile(folder, LogFile.checkpointName(4))).exists();
        assertThat(logFile(folder, LogFile.checksumName(version + 5))).exists();
        assertThat(logFile(folder, LogFile.commitName(version + 5))).exists();
        unity.lake().assertRows("SELECT id, v FROM t", rows);
    }

    @Test
    void aTransactionIsOneCommitOnTopOfARivals() {
        lake.run("CREATE TABLE t AS SELECT 1 id");
        Lake transaction = lake.begin();
        transaction.run("INSERT INTO t VALUES 2");
        transaction.run("INSERT INTO t VALUES 3");
        unity.lake().run("INSERT INTO t VALUES 4");
        transaction.run("COMMIT");
        lake.assertRows("SELECT id FROM t", "VALUES 1, 2, 3, 4");
        assertThat(lake.count("SELECT max(version) FROM \"t$history\"")).isEqualTo(2);
    }

    @Test
    void anAnswerThatIsLostNeitherLosesNorRepeatsRows() {
        lake.run("CREATE TABLE t (id integer)");
        unity.fail(UnityStub.COMMIT, Fault.LOST_ANSWER, 1);
        lake.run("INSERT INTO t VALUES 1");
        unity.fail(UnityStub.COMMIT, Fault.of(500), 2);
        lake.run("INSERT INTO t VALUES 2");

        unity.fail(UnityStub.COMMIT, Fault.of(500), 1);
        unity.fail(UnityStub.COMMIT, Fault.of(403), 2);
        lake.assertFails("INSERT INTO t VALUES 3", SLUICE_COMMIT_OUTCOME_UNKNOWN, "The catalog did not say");
        lake.assertRows("SELECT id FROM t", "VALUES 1, 2");
    }

    @Test
    void whatTheCatalogRequiresStays() {
        lake.assertFails(
                "CREATE TABLE t (id integer) WITH (deletion_vectors_enabled = false)",
                NOT_SUPPORTED,
                "requires the property delta.enableDeletionVectors");
        lake.run("CREATE TABLE t (id integer) WITH (extra_properties = MAP(ARRAY['mine'], ARRAY['1']))");
        for (String change : List.of(
                "deletion_vectors_enabled = false",
                "extra_properties = MAP(ARRAY['delta.enableInCommitTimestamps'], ARRAY['false'])",
                "extra_properties = MAP(ARRAY['io.unitycatalog.tableId'], ARRAY[NULL])")) {
            lake.assertFails("ALTER TABLE t SET PROPERTIES " + change, NOT_SUPPORTED, "requires the property");
        }
        for (String feature : List.of("catalogManaged", "deletionVectors", "inCommitTimestamp", "v2Checkpoint")) {
            assertThatThrownBy(() -> lake.run("ALTER TABLE t EXECUTE drop_feature(name => '%s')".formatted(feature)))
                    .hasMessageContaining(feature);
        }
        assertThat(lake.count("SELECT max(version) FROM \"t$history\"")).isZero();
        lake.run("ALTER TABLE t SET PROPERTIES extra_properties = DEFAULT");
        assertThat(lake.run("SELECT key FROM \"t$properties\"").getOnlyColumnAsSet())
                .contains("io.unitycatalog.tableId", "delta.checkpointPolicy")
                .doesNotContain("mine");

        assertThat((String) lake.value("SHOW CREATE TABLE t")).doesNotContain("tableId", "catalogManaged");
        lake.run("CREATE TABLE twin (LIKE t INCLUDING PROPERTIES)");
        lake.run("INSERT INTO twin VALUES 1");
    }

    @Test
    void maintenanceKeepsToWhatTheCatalogAllows() {
        lake.run("""
                CREATE TABLE t WITH (extra_properties = MAP(ARRAY['delta.deletedFileRetentionDuration'], ARRAY['interval 0 seconds']))
                AS SELECT 1 id""");
        Path folder = lake.folder("t");
        Path staged = logFile(folder, LogFile.STAGED_COMMITS);
        lake.run("INSERT INTO t VALUES 2");
        lake.run("INSERT INTO t VALUES 3");
        lake.run("DELETE FROM t WHERE id = 3");
        Lake.awaitBackgroundWork(folder);

        unity.allow();
        lake.assertFails("ALTER TABLE t EXECUTE optimize", PERMISSION_DENIED, "DATA_REORGANIZATION");
        lake.assertFails("CALL system.vacuum('s', 't', '0s')", PERMISSION_DENIED, "DATA_CLEANUP");
        lake.run("CALL system.maintain('s', 't')");
        assertThat(lake.count("SELECT max(version) FROM \"t$history\"")).isEqualTo(3);
        assertThat(FileTree.outsideLog(folder)).hasSize(3);

        unity.allow("DATA_CLEANUP", "DATA_REORGANIZATION");
        lake.run("ALTER TABLE t EXECUTE optimize");
        lake.run("CALL system.vacuum('s', 't', '0s')");
        assertThat(FileTree.files(staged).map(Path::toString)).anyMatch(name -> name.contains(LogFile.prefix(1)));

        unity.allow("DATA_CLEANUP", "METADATA_CLEANUP");
        lake.run("CALL system.vacuum('s', 't', '0s')");
        assertThat(FileTree.outsideLog(folder)).hasSize(1);
        assertThat(FileTree.files(staged).map(Path::toString)).noneMatch(name -> name.contains(LogFile.prefix(1)));
        for (Lake reader : List.of(lake, unity.lake())) {
            reader.assertRows("SELECT id FROM t", "VALUES 1, 2");
        }
    }

    @Test
    void clonesKeepTheirSourcesFiles() throws IOException {
        lake.run("CREATE TABLE t AS SELECT 1 id");
        leaveUnpublished(lake.folder("t"), 1, "INSERT INTO t VALUES 2");
        lake.run("CALL system.clone('s', 't', 's', 'shallow', 'shallow')");
        lake.run("CALL system.clone('s', 't', 's', 'deep', 'deep')");
        lake.run(
                "ALTER TABLE t EXECUTE clone(target_schema => 's', target_table => 'outside', mode => 'deep', location => 'file://%s')"
                        .formatted(lake.root().resolve("outside")));
        lake.run("INSERT INTO shallow VALUES 3");

        lake.run("TRUNCATE TABLE t");
        lake.run("CALL system.vacuum('s', 't', '0s')");
        lake.assertFails("DROP TABLE t", NOT_SUPPORTED, "shallow clones need its files: s.shallow");
        Lake other = unity.lake();
        other.assertRows("SELECT id FROM shallow", "VALUES 1, 2, 3");
        other.assertRows("SELECT id FROM deep", "VALUES 1, 2");

        // The external clone is an ordinary table, which any metastore can take.
        Lake plain = Lake.create();
        plain.register("outside", lake.root().resolve("outside"));
        plain.run("INSERT INTO outside VALUES 4");
        lake.run("ALTER TABLE outside EXECUTE clone(target_schema => 's', target_table => 'deep', replace => true)");
        other.assertRows("SELECT id FROM deep", "VALUES 1, 2, 4");

        lake.run("DROP TABLE shallow");
        lake.run("DROP TABLE t");
        lake.assertFails("CALL system.undrop_table('s', 't')", NOT_SUPPORTED, "undrop_table", "Unity Catalog");
        lake.assertFails("CALL system.purge_dropped_tables('s')", NOT_SUPPORTED, "Unity Catalog");
        lake.assertEmpty("TABLE system.dropped_tables");
    }

    @Test
    void anotherMetastoreNeitherReadsNorWritesIt() throws IOException {
        lake.run("CREATE TABLE t WITH (change_data_feed_enabled = true) AS SELECT 1 id");
        Path folder = lake.folder("t");
        Lake.awaitBackgroundWork(folder);
        Lake plain = Lake.create(PROPERTIES);
        plain.assertFails(
                "CALL system.register_table('s', 't', 'file://%s')".formatted(folder),
                SLUICE_UNSUPPORTED_FEATURE,
                "by its name in that catalog");

        // Another engine has given it a name there, and as a table whose files go with it.
        plain.run("CREATE TABLE t (id integer)");
        Path place = plain.folder("t");
        Lake.awaitBackgroundWork(place);
        Files.move(place, place.resolveSibling("aside"));
        Files.move(folder, place);
        List<Path> before = FileTree.files(place).sorted().toList();
        for (String statement : List.of(
                "SELECT * FROM t",
                "SELECT count(*) FROM t FOR VERSION AS OF 0",
                "SELECT * FROM \"t$history\"",
                "SELECT * FROM TABLE(system.table_changes('s', 't'))",
                "SELECT * FROM TABLE(system.vacuum_candidates('s', 't', '0s'))",
                "INSERT INTO t VALUES 2",
                "CREATE OR REPLACE TABLE t (id integer)",
                "COMMENT ON TABLE t IS 'mine'",
                "DROP TABLE t",
                "CALL system.clone('s', 't', 's', 'copy', 'deep')",
                "CALL system.vacuum('s', 't', '0s')",
                "CALL system.checkpoint('s', 't')",
                "CALL system.maintain('s', 't')",
                "CALL system.drop_extended_stats('s', 't')")) {
            assertThatThrownBy(() -> plain.run(statement), statement).hasMessageContaining("catalogManaged");
        }
        plain.run("CALL system.unregister_table('s', 't')");
        assertThat(FileTree.files(place).sorted()).isEqualTo(before);
    }

    /** As a writer does that is killed as soon as the catalog has accepted its commit. */
    private void leaveUnpublished(Path folder, long firstVersion, String... statements) throws IOException {
        Lake.awaitBackgroundWork(folder);
        unity.failAlways(UnityStub.REPORT, 400);
        List.of(statements).forEach(lake::run);
        Lake.awaitBackgroundWork(folder);
        for (int index = 0; index < statements.length; index++) {
            Files.delete(logFile(folder, LogFile.commitName(firstVersion + index)));
        }
        unity.heal();
    }

    private static Path logFile(Path folder, String name) {
        return folder.resolve("_delta_log").resolve(name);
    }
}
