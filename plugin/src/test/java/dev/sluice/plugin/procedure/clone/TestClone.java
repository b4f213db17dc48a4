package dev.sluice.plugin.procedure.clone;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_MISSING_FILE;
import static dev.sluice.plugin.procedure.clone.Folders.ageCommit;
import static dev.sluice.plugin.procedure.clone.Folders.execute;
import static dev.sluice.plugin.procedure.clone.Folders.files;
import static dev.sluice.plugin.procedure.clone.Folders.vacuum;
import static dev.sluice.plugin.procedure.clone.Folders.writeOld;
import static io.trino.spi.StandardErrorCode.ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import dev.sluice.log.error.SluiceErrorCode;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import io.trino.spi.StandardErrorCode;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

final class TestClone {
    private static final Stores STORES = new Stores();
    private static final Lake LAKE =
            Lake.create(Map.of("delta.vacuum.min-retention", "0s", "delta.drop-retention", "0s"), STORES);

    /** Version 0 has 0 to 29 in three files; version 1 deletes 1 and 11 by vectors and records a batch. */
    private static Path createRich(String table) {
        LAKE.run("""
                CREATE TABLE %s WITH (partitioned_by = ARRAY['p'], deletion_vectors_enabled = true,
                    extra_properties = MAP(ARRAY['delta.enableRowTracking', 'delta.enableInCommitTimestamps'], ARRAY['true', 'true'])) AS
                SELECT x, ARRAY['a:b', '100%%', 'a+b é'][x / 10 + 1] p FROM UNNEST(sequence(0, 29)) v(x)""".formatted(table));
        LAKE.with("txn_app_id", "stream")
                .with("txn_version", "7")
                .run("DELETE FROM %s WHERE x IN (1, 11)".formatted(table));
        return LAKE.folder(table);
    }

    private static void assertSame(String clone, String source) {
        LAKE.assertRows("SELECT * FROM " + clone, "SELECT * FROM " + source);
    }

    private static List<String> vectorKinds(Path table, long version) {
        return new Log(table)
                .actions(version, "add").stream()
                        .flatMap(add -> add.findValuesAsText("storageType").stream())
                        .toList();
    }

    @Test
    void shallowCloneNamesTheSourcesFilesAndNeverTouchesThem() {
        Path source = createRich("source");
        Set<String> sourceFiles = files(source);
        assertThat(execute(LAKE, "source", "clone(target_schema => 's', target_table => 'shallow', mode => 'shallow')"))
                .containsEntry("source_num_of_files", 3L)
                .containsEntry("num_copied_files", 0L);
        assertSame("shallow", "source");
        Path clone = LAKE.folder("shallow");
        Log log = new Log(clone);
        assertThat(files(clone)).isEmpty();
        assertThat(log.actions(0, "add"))
                .hasSize(3)
                .allMatch(add -> add.path("dataChange").asBoolean()
                        && Files.exists(Path.of(URI.create(add.path("path").asText()))));
        assertThat(log.actions(0, "add"))
                .extracting(add -> add.path("baseRowId").asLong())
                .containsExactlyInAnyOrder(0L, 10L, 20L);
        assertThat(vectorKinds(clone, 0)).containsExactly("p", "p");
        assertThat(log.actions(0, "txn")).isEmpty();
        assertThat(log.action(0, "commitInfo")
                        .at("/operationParameters/sourceVersion")
                        .asText())
                .isEqualTo("1");
        JsonNode original = new Log(source).action(0, "metaData");
        for (String own : List.of("/id", "/configuration/" + TableConfiguration.ROW_ID_COLUMN)) {
            assertThat(log.action(0, "metaData").at(own).asText())
                    .isNotEmpty()
                    .isNotEqualTo(original.at(own).asText());
        }

        LAKE.run("UPDATE shallow SET x = -x WHERE x IN (2, 22)");
        LAKE.run("DELETE FROM shallow WHERE p = '100%'");
        vacuum(LAKE, "shallow");
        assertThat(LAKE.count("SELECT sum(x) FROM shallow")).isEqualTo(45 - 1 + 245 - 48);
        assertThat(files(clone)).isNotEmpty();
        LAKE.run("DROP TABLE shallow");
        assertThat(files(source)).isEqualTo(sourceFiles);
    }

    @Test
    void vacuumAndDropRespectLivingClones() {
        LAKE.run(
                "CREATE TABLE root WITH (partitioned_by = ARRAY['p'], deletion_vectors_enabled = true) AS SELECT x, x / 10 p FROM UNNEST(sequence(0, 29)) v(x)");
        LAKE.run("DELETE FROM root WHERE x = 1");
        Path root = LAKE.folder("root");
        LAKE.run("CALL system.clone('s', 'root', 's', 'child', 'shallow')");
        LAKE.run("DELETE FROM child WHERE p = 2");
        LAKE.run("CALL system.clone('s', 'child', 's', 'grandchild', 'shallow')");
        LAKE.run("ALTER TABLE grandchild RENAME TO renamed");
        LAKE.run("TRUNCATE TABLE root");

        assertThat(execute(LAKE, "root", "vacuum(retention => '0s')"))
                .containsEntry("deleted_files", 0L)
                .containsEntry("files_kept_for_clones", 4L);
        assertThat(LAKE.count("SELECT sum(x) FROM child FOR VERSION AS OF 0")).isEqualTo(434);
        LAKE.assertFails("DROP TABLE root", NOT_SUPPORTED, "s.child, s.renamed");

        // The child's own vacuum gives up its first version.
        vacuum(LAKE, "child");
        assertThat(vacuum(LAKE, "root")).isEqualTo(1);
        LAKE.run("DROP TABLE child");
        assertThat(vacuum(LAKE, "root")).isEqualTo(0);
        assertThat(LAKE.count("SELECT sum(x) FROM renamed")).isEqualTo(189);

        // A deep clone over it sets it free, once its history is vacuumed.
        LAKE.run("CALL system.clone('s', 'renamed', 's', 'copy')");
        assertThat(vectorKinds(LAKE.folder("copy"), 0)).containsExactly("u");
        LAKE.run("CALL system.clone('s', 'copy', 's', 'renamed', 'deep', NULL, NULL, NULL, true)");
        LAKE.assertFails("DROP TABLE root", NOT_SUPPORTED, "files: s.renamed");
        vacuum(LAKE, "renamed");
        assertThat(execute(LAKE, "root", "vacuum(retention => '0s', mode => 'lite')"))
                .containsEntry("deleted_files", 3L);
        LAKE.run("DROP TABLE root");
        assertThat(root).doesNotExist();
        assertThat(LAKE.count("SELECT sum(x) FROM renamed")).isEqualTo(189);
    }

    @Test
    void aCloneWhoseFilesAnotherEngineDeletedFailsToRead() throws IOException {
        LAKE.run("CREATE TABLE robbed WITH (partitioned_by = ARRAY['p']) AS SELECT p x, p FROM (VALUES 1, 2) v(p)");
        LAKE.run("CALL system.clone('s', 'robbed', 's', 'victim', 'shallow')");
        Path source = LAKE.folder("robbed");
        Files.delete(source.resolve(files(source).iterator().next()));
        LAKE.assertFails("SELECT * FROM victim", SLUICE_MISSING_FILE, source.toString());
        LAKE.assertFails(
                "CALL system.clone('s', 'victim', 's', 'victim_copy')", SLUICE_MISSING_FILE, source.toString());
    }

    @Test
    void deepCloneIsAReplicaThatCopiesOnlyWhatChanged() {
        Path source = createRich("main");
        String replicate =
                "clone(target_schema => 's', target_table => 'replica', location => 'memory:///replica', replace => true)";
        assertThat(execute(LAKE, "main", replicate))
                .containsEntry("num_copied_files", (long) files(source).size());
        assertSame("replica", "main");
        assertThat(STORES.objects().dataFiles("memory:///replica"))
                .containsExactlyInAnyOrderElementsOf(Iterables.transform(files(source), path -> "replica/" + path));
        LAKE.with("txn_app_id", "stream")
                .with("txn_version", "7")
                .run("INSERT INTO replica VALUES (100, 'sent twice')");

        LAKE.run("ALTER TABLE main ADD COLUMN y varchar");
        LAKE.run("UPDATE main SET y = 'new' WHERE x = 2");
        assertThat(execute(LAKE, "main", replicate))
                .containsEntry("num_copied_files", 2L)
                .containsEntry("num_removed_files", 1L);
        assertThat(execute(LAKE, "main", replicate)).containsEntry("num_copied_files", 0L);
        assertSame("replica", "main");
        LAKE.assertRows(
                "SELECT version, operation FROM \"replica$history\"", "VALUES (BIGINT '0', 'CLONE'), (1, 'CLONE')");

        // Back to the disk, from the replica's first version.
        LAKE.run("CALL system.clone('s', 'replica', 's', 'recovered', 'DEEP', 0)");
        assertSame("recovered", "main FOR VERSION AS OF 1");
        assertThat(vectorKinds(LAKE.folder("recovered"), 0)).containsExactly("u", "u");
        LAKE.run("DROP TABLE main");
        vacuum(LAKE, "replica");
        assertThat(LAKE.count("SELECT sum(x) FROM replica")).isEqualTo(423);
    }

    @Test
    void aChangedShallowCloneCanBeClonedBackOverItsSource() {
        Path prod = createRich("prod");
        Set<String> before = files(prod);
        LAKE.run("CALL system.clone('s', 'prod', 's', 'trial', 'shallow')");
        LAKE.run("INSERT INTO trial VALUES (100, 'new')");
        LAKE.run("CALL system.clone('s', 'trial', 's', 'prod', 'deep', NULL, NULL, NULL, true)");
        assertThat(new Log(prod).actions(2, "remove")).isEmpty();
        assertThat(files(prod)).containsAll(before).hasSize(before.size() + 1);
        LAKE.run("DROP TABLE trial");
        assertThat(vacuum(LAKE, "prod")).isEqualTo(0);
        assertThat(LAKE.count("SELECT sum(x) FROM prod")).isEqualTo(523);
    }

    @Test
    void anInterruptedCloneResumes() {
        LAKE.run("CREATE SCHEMA far WITH (location = 'memory:///far')");
        LAKE.run(
                "CREATE TABLE big WITH (partitioned_by = ARRAY['p']) AS SELECT p x, p FROM UNNEST(sequence(1, 6)) v(p)");
        String clone = "CALL system.clone('s', 'big', 'far', 'big')";
        STORES.fail("create memory:///far/.*parquet", 3);
        LAKE.assertFails(clone, SluiceErrorCode.SLUICE_FILESYSTEM_ERROR, "the store is down");
        LAKE.assertEmpty("SHOW TABLES FROM far");
        int copied = STORES.objects().dataFiles("memory:///far").size();
        assertThat(copied).isBetween(3, 5);

        // As if killed between the commit and the name.
        STORES.take("");
        STORES.before("deleteFile memory:///far/.*extended_stats.json", () -> {
            throw new AssertionError("killed");
        });
        assertThatThrownBy(() -> LAKE.run(clone)).hasMessageContaining("killed");
        assertThat(STORES.take("create memory:///far/.*parquet")).isEqualTo(6 - copied);

        LAKE.reopen(Map.of(), STORES).run(clone);
        assertThat(STORES.take("create memory:///far/.*parquet")).isEqualTo(0);
        assertThat(STORES.objects().dataFiles("memory:///far")).hasSize(6);
        assertSame("far.big", "big");
    }

    @Test
    void aResumedCloneRemovesTheCommitThatAKilledOneHadBegun() {
        LAKE.run("CREATE TABLE begun AS SELECT 1 x");
        Log log = new Log(LAKE.root().resolve("resumed"));
        String clone = "CALL system.clone('s', 'begun', 's', 'resumed', 'deep', NULL, NULL, 'file://%s')"
                .formatted(log.table());
        STORES.fail("newStream .*/begun-.*parquet", 0);
        LAKE.assertFails(clone, SluiceErrorCode.SLUICE_FILESYSTEM_ERROR, "the store is down");
        Path spool = log.file(".%s.killed.tmp".formatted(log.commit(0).getFileName()));
        Log.write(spool, "{");
        LAKE.run(clone);
        assertThat(spool).doesNotExist();
        assertSame("resumed", "begun");
    }

    @Test
    void refusesBadInputBeforeAnythingChanges() {
        LAKE.run("CREATE TABLE good AS SELECT 1 x");
        LAKE.run("UPDATE good SET x = 2");
        vacuum(LAKE, "good");
        LAKE.run(
                "CREATE TABLE ledger WITH (extra_properties = MAP(ARRAY['delta.appendOnly'], ARRAY['true'])) AS SELECT 1 x");
        Path occupied = LAKE.root().resolve("occupied");
        writeOld(occupied, "someone/file.parquet");
        Path good = LAKE.folder("good");
        Path ledger = LAKE.folder("ledger");
        Set<String> before = files(LAKE.root());
        String call =
                "CALL system.clone(source_schema => 's', source_table => 'good', target_schema => 's', target_table => %s)";

        LAKE.assertFails(call.formatted("'ledger'"), TABLE_ALREADY_EXISTS, "s.ledger", "replace");
        LAKE.assertFails(call.formatted("'ledger', replace => true"), NOT_SUPPORTED, "append-only");
        LAKE.assertFails(
                call.formatted("'ledger', replace => true, location => 'memory:///other'"),
                INVALID_PROCEDURE_ARGUMENT,
                "cannot have another");
        LAKE.assertFails(call.formatted("'good', replace => true"), INVALID_PROCEDURE_ARGUMENT, "source's folder");
        LAKE.assertFails(
                call.formatted("'bad', location => 'local://%s/x/../in'".formatted(good)),
                INVALID_PROCEDURE_ARGUMENT,
                "lies inside");
        LAKE.assertFails(
                call.formatted("'bad', location => '%s/in'".formatted(ledger)),
                INVALID_PROCEDURE_ARGUMENT,
                "inside the table at");
        LAKE.assertFails(
                call.formatted("'bad', location => '%s'".formatted(ledger)),
                ALREADY_EXISTS,
                "already holds a Delta table");
        LAKE.assertFails(call.formatted("'bad', location => '%s'".formatted(occupied)), ALREADY_EXISTS, "not empty");
        LAKE.assertFails(call.formatted("'bad', mode => 'thin'"), INVALID_PROCEDURE_ARGUMENT, "'deep' or 'shallow'");
        LAKE.assertFails(call.formatted("'bad', version => 9"), SluiceErrorCode.SLUICE_VERSION_NOT_FOUND, "Version 9");
        LAKE.assertFails(
                call.formatted("'bad', version => 1, timestamp => '2026-01-01'"),
                INVALID_PROCEDURE_ARGUMENT,
                "not both");
        LAKE.assertFails(call.formatted("'bad', version => 0"), SLUICE_MISSING_FILE, "Version 0 has been vacuumed");
        LAKE.assertFails(
                call.formatted("'bad', version => 0, mode => 'shallow'"),
                SLUICE_MISSING_FILE,
                "Version 0 has been vacuumed");
        LAKE.assertFails("CALL system.clone('s', 'good', 'absent', 'bad')", StandardErrorCode.NOT_FOUND, "absent");
        String execute = "ALTER TABLE good EXECUTE clone(target_schema => 's', target_table => 'bad')";
        for (String condition : List.of("x = 2", "\"$file_size\" > 1")) {
            // Trino itself refuses a filter that the scan does not enforce.
            assertThatThrownBy(() -> LAKE.run(execute + " WHERE " + condition)).hasMessageContaining("WHERE");
        }
        LAKE.run("EXPLAIN " + execute);
        assertThat(Sets.filter(
                        files(LAKE.root()), path -> !path.endsWith(".crc") && !path.contains("extended_stats.json")))
                .isSubsetOf(before);
    }

    @Test
    void clonesASchemaAsOfATimeAndDropsItWithItsClones() {
        LAKE.run("CREATE SCHEMA live");
        LAKE.run("CREATE TABLE live.a WITH (column_mapping_mode = 'name') AS SELECT 1 x");
        LAKE.run("CREATE TABLE live.b AS SELECT 2 x");
        for (String table : List.of("a", "b")) {
            ageCommit(
                    new Log(Path.of(((String) LAKE.value(
                                    "SELECT value FROM live.\"%s$properties\" WHERE key = 'location'".formatted(table)))
                            .substring("file://".length()))),
                    0,
                    3);
        }
        LAKE.run("INSERT INTO live.a VALUES 10");
        LAKE.run("CREATE TABLE live.later AS SELECT 3 x");
        String clone = "CALL system.clone_schema('live', 'test', 'shallow', to_iso8601(now() - INTERVAL '1' DAY))";
        LAKE.run(clone);
        LAKE.assertRows("SHOW TABLES FROM test", "VALUES 'a', 'b'");
        LAKE.assertFails(clone, TABLE_ALREADY_EXISTS, "test.");
        // What an interrupted run leaves.
        LAKE.run("DROP TABLE test.b");
        LAKE.run(clone);
        LAKE.assertRows("TABLE test.a UNION ALL TABLE test.b", "VALUES 1, 2");
        LAKE.run(
                "CALL system.clone_schema(source_schema => 'live', target_schema => 'test', mode => 'shallow', replace => true)");
        LAKE.assertRows("TABLE test.a UNION ALL TABLE test.later", "VALUES 1, 10, 3");

        LAKE.run("CALL system.clone('live', 'a', 'live', 'z', 'shallow')");
        LAKE.assertFails("DROP SCHEMA live CASCADE", NOT_SUPPORTED, "shallow clones need its files: test.");
        LAKE.assertRows("SHOW TABLES FROM live", "VALUES 'a', 'b', 'later', 'z'");
        LAKE.run("DROP SCHEMA test CASCADE");
        LAKE.run("DROP SCHEMA live CASCADE");
    }

    @Test
    void aSchemasClonesAreSkippedOnlyIfCurrentOrOfAnInterruptedRun() {
        LAKE.run("CREATE SCHEMA busy");
        LAKE.run("CREATE SCHEMA mirror WITH (location = 'memory:///mirror')");
        LAKE.run("CREATE TABLE busy.a AS SELECT 1 x");
        LAKE.run("CREATE TABLE busy.b AS SELECT 2 x");
        String clone = "CALL system.clone_schema('busy', 'mirror')";
        STORES.fail("create memory:///mirror/b-.*parquet", 0);
        LAKE.assertFails(clone, SluiceErrorCode.SLUICE_FILESYSTEM_ERROR, "the store is down");

        // The source moves on before the second run, which must ask for the same as the first.
        LAKE.run("INSERT INTO busy.a VALUES 10");
        LAKE.assertFails("CALL system.clone_schema('busy', 'mirror', 'shallow')", TABLE_ALREADY_EXISTS, "mirror.a");
        LAKE.run(clone);
        LAKE.assertRows("TABLE mirror.a UNION ALL TABLE mirror.b", "VALUES 1, 2");

        // That run has ended, so its stale clone is a target that exists.
        LAKE.run("CREATE TABLE busy.\"0_first\" AS SELECT 3 x");
        LAKE.assertFails(clone, TABLE_ALREADY_EXISTS, "mirror.a", "replace");
        LAKE.assertRows("SHOW TABLES FROM mirror", "VALUES 'a', 'b'");
    }

    @Test
    void anInterruptedSchemaCloneKeepsWhatItFoundButNotWhatWasWrittenTo() {
        LAKE.run("CREATE SCHEMA moving");
        LAKE.run("CREATE SCHEMA follower WITH (location = 'memory:///follower')");
        LAKE.run("CREATE TABLE moving.a AS SELECT 1 x");
        String clone = "CALL system.clone_schema('moving', 'follower')";
        LAKE.run(clone);
        LAKE.run("CREATE TABLE moving.b AS SELECT 2 x");
        LAKE.run("CREATE TABLE moving.c AS SELECT 3 x");
        STORES.fail("create memory:///follower/c-.*parquet", 0);
        LAKE.assertFails(clone, SluiceErrorCode.SLUICE_FILESYSTEM_ERROR, "the store is down");

        LAKE.run("INSERT INTO moving.a VALUES 10");
        LAKE.run("TRUNCATE TABLE follower.b");
        LAKE.assertFails(clone, TABLE_ALREADY_EXISTS, "follower.b");
        LAKE.run("CALL system.unregister_table('follower', 'b')");
        LAKE.run(clone);
        LAKE.assertRows("TABLE follower.a UNION ALL TABLE follower.b UNION ALL TABLE follower.c", "VALUES 1, 2, 3");
    }

    @Test
    void aCloneThatIsInterruptedTwiceAfterItsCommitIsCompleted() {
        LAKE.run(
                "CREATE TABLE twice WITH (location = 'memory:///twice', bloom_filter_columns = ARRAY['x']) AS SELECT 1 x");
        String clone =
                "CALL system.clone('s', 'twice', 's', 'twice_copy', 'deep', NULL, NULL, 'memory:///second/twice')";
        for (int row = 2; row <= 3; row++) {
            STORES.before("\\w+ memory:///twice/_delta_log/_sluice/indexes.*", () -> {
                throw new AssertionError("killed");
            });
            LAKE.assertFails(clone, StandardErrorCode.PROCEDURE_CALL_FAILED, "killed");
            LAKE.run("INSERT INTO twice VALUES " + row);
        }
        LAKE.run(clone);
        LAKE.assertRows("TABLE twice_copy", "VALUES 1, 2, 3");
        assertThat(LAKE.count("SELECT count(*) FROM \"twice_copy$history\"")).isEqualTo(3);
    }

    @Test
    void checksTheCallersRights() throws IOException {
        LAKE.run("CREATE SCHEMA guarded");
        for (String table : List.of("open", "secret", "filtered", "masked")) {
            LAKE.run("CREATE TABLE guarded.%s AS SELECT 1 x, 2 y".formatted(table));
        }
        Path rules = Files.writeString(LAKE.root().resolve("rules.json"), """
                {"tables": [
                  {"schema": "guarded", "table": "open", "privileges": ["SELECT"]},
                  {"schema": "guarded", "table": "secret", "privileges": ["SELECT", "INSERT", "DELETE"], "columns": [{"name": "y", "allow": false}]},
                  {"schema": "guarded", "table": "filtered", "privileges": ["SELECT", "INSERT", "DELETE"], "filter": "x > 1"},
                  {"schema": "guarded", "table": "masked", "privileges": ["SELECT", "INSERT", "DELETE"], "columns": [{"name": "y", "mask": "0"}]},
                  {"schema": "s", "privileges": ["SELECT", "INSERT", "DELETE", "OWNERSHIP"]}],
                 "procedures": [{"privileges": ["EXECUTE"]}], "functions": [{"privileges": ["EXECUTE"]}]}""");
        Lake user = LAKE.reopen(Map.of("delta.security", "FILE", "security.config-file", rules.toString()));
        List<String> denied = new ArrayList<>(List.of(
                "CALL system.vacuum('guarded', 'open')",
                "ALTER TABLE guarded.open EXECUTE vacuum",
                "SELECT * FROM TABLE(system.vacuum_candidates('guarded', 'open'))",
                "CALL system.restore('guarded', 'open', 0)",
                "CALL system.clone('guarded', 'open', 'guarded', 'other')",
                "ALTER TABLE guarded.secret EXECUTE clone(target_schema => 's', target_table => 'leak')",
                "CALL system.clone_schema('guarded', 's')"));
        for (String table : List.of("secret", "filtered", "masked")) {
            denied.add("CALL system.clone('guarded', '%s', 's', 'leak', 'shallow')".formatted(table));
            denied.add("CALL system.restore('guarded', '%s', 0)".formatted(table));
        }
        denied.forEach(sql -> user.assertFails(sql, StandardErrorCode.PERMISSION_DENIED, "Access Denied", "guarded"));
        user.run("CALL system.clone('guarded', 'open', 's', 'open')");
        user.run("CALL system.vacuum('guarded', 'secret')");
    }
}
