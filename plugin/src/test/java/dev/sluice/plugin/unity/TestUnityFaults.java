package dev.sluice.plugin.unity;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_METASTORE_ERROR;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Throwables;
import com.google.common.io.MoreFiles;
import com.google.inject.Key;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.segment.LogFile;
import dev.sluice.plugin.testing.FileTree;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.LogTexts;
import dev.sluice.plugin.unity.UnityStub.Fault;
import io.airlift.json.JsonCodecFactory;
import io.trino.execution.QueryInfo;
import io.trino.testing.QueryRunner;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Faults at each call that a statement makes. */
@Tag("slow")
final class TestUnityFaults {
    private static final String TABLES = "delta/v1/catalogs/main/schemas/s/tables";

    @AutoClose
    private final UnityStub unity = new UnityStub();

    /** Each kind of call fails once in each statement, and a change then either has or has not had its effect. */
    @Test
    void everyStatementOutlastsAPassingFaultAndHasItsEffectOnce() {
        Lake lake = unity.lake();
        for (Fault fault : List.of(Fault.of(429), new Fault(503, true))) {
            for (String sql : List.of(
                    "CREATE SCHEMA a",
                    "ALTER SCHEMA a RENAME TO b",
                    "CREATE TABLE b.t AS SELECT 1 x",
                    "INSERT INTO b.t VALUES 2",
                    "ALTER TABLE b.t RENAME TO u",
                    "CREATE VIEW b.v AS SELECT sum(x) total FROM b.u",
                    "check",
                    "DROP VIEW b.v",
                    "DROP TABLE b.u",
                    "DROP SCHEMA b")) {
                unity.heal();
                if (sql.equals("check")) {
                    lake.assertRows("TABLE b.v", "VALUES BIGINT '3'");
                    continue;
                }
                for (String call : List.of(
                        "POST schemas",
                        "PATCH .*",
                        "DELETE .*",
                        "POST .*staging-tables",
                        "POST .*/tables",
                        "POST tables",
                        "POST .*/rename",
                        UnityStub.COMMIT,
                        UnityStub.REPORT)) {
                    unity.fail(call, fault, 1);
                }
                for (String call : List.of(
                        "GET schemas",
                        "GET schemas/.*",
                        "GET tables",
                        "GET tables/.*",
                        "GET .*/tables/\\w+",
                        "GET .*/credentials")) {
                    unity.fail(call, Fault.of(429), 1);
                }
                lake.run(sql);
            }
            unity.heal();
            lake.assertRows("SHOW SCHEMAS", "VALUES 'information_schema', 's', 'system'");
        }
    }

    @Test
    void aCommitWhoseAnswerIsLostLandsOnce() {
        Lake lake = unity.lake();
        lake.run("CREATE TABLE t (x int)");
        List<Fault> faults =
                List.of(Fault.LOST_ANSWER, Fault.NO_ANSWER, new Fault(200, true), Fault.of(200), Fault.of(500));
        for (int index = 0; index < faults.size(); index++) {
            unity.fail(UnityStub.COMMIT, faults.get(index), 1);
            lake.run("INSERT INTO t VALUES " + index);
        }
        lake.assertRows("TABLE t", "VALUES 0, 1, 2, 3, 4");

        unity.fail(UnityStub.COMMIT, Fault.of(403), 1);
        lake.assertFails(
                "INSERT INTO t VALUES 5", PERMISSION_DENIED, "commit version 6 of main.s.t", "Grant the privilege");
        unity.fail(UnityStub.COMMIT, Fault.of(404), 1);
        lake.assertFails("INSERT INTO t VALUES 5", TRANSACTION_CONFLICT, "dropped or renamed");
        assertThat(lake.count("SELECT count(*) FROM t")).isEqualTo(5);
    }

    @Test
    void aCreationInDoubtKeepsItsFilesAndARefusedOneDoesNot() throws IOException {
        Lake lake = unity.lake(Map.of("unity.max-retries", "1"), UnaryOperator.identity());
        unity.fail("POST " + TABLES, Fault.of(403), 1);
        lake.assertFails("CREATE TABLE t AS SELECT 1 x", PERMISSION_DENIED, "create main.s.t");
        assertThat(FileTree.files(lake.root())).isEmpty();

        unity.fail("POST " + TABLES, Fault.LOST_ANSWER, 1);
        unity.failAlways("GET tables/.*", 403);
        lake.assertFails("CREATE TABLE t AS SELECT 1 x", SLUICE_METASTORE_ERROR, "may have been made all the same");
        unity.heal();
        lake.assertRows("TABLE t", "VALUES 1");
    }

    @Test
    void aCreationThatArrivesTwiceKeepsItsFiles() {
        Lake lake = unity.lake();
        unity.fail("POST " + TABLES, Fault.SENT_TWICE, 2);
        lake.run("CREATE TABLE m AS SELECT 1 x");
        lake.run("CREATE TABLE e WITH (location = 'file://%s/e') AS SELECT 2 x".formatted(lake.root()));
        lake.assertRows("TABLE m UNION ALL TABLE e", "VALUES 1, 2");
    }

    @Test
    void aCloneWhoseNameIsAmbiguousKeepsItsSourcesFiles() throws IOException {
        Lake lake = unity.lake(Map.of("delta.vacuum.min-retention", "0s"), UnaryOperator.identity());
        lake.run("CREATE TABLE t AS SELECT 1 x");
        lake.run("CALL system.clone('s', 't', 's', 'copy', 'shallow')");
        lake.run("TRUNCATE TABLE t");
        removeCloneRecords(lake.folder("t"));
        unity.call("POST tables", "{'schema_name': 's', 'name': 'COPY', 'data_source_format': 'PARQUET'}");

        lake.run("CALL system.vacuum('s', 't', '0s')");
        unity.call("DELETE tables/main.s.COPY", "");
        lake.assertRows("TABLE copy", "VALUES 1");
    }

    @Test
    void aDropOutlastsTheDropsAndRenamesOfOtherTables() throws IOException {
        Queue<Runnable> afterListing = new ConcurrentLinkedQueue<>();
        Lake lake = unity.lake(Map.of(), files -> {
            if (!afterListing.isEmpty() && unity.drainCalls().contains("GET tables")) {
                afterListing.remove().run();
            }
            return files;
        });
        for (String name : List.of("t", "first", "second")) {
            lake.run("CREATE TABLE %s AS SELECT 1 x".formatted(name));
        }
        lake.run("CALL system.clone('s', 't', 's', 'copy', 'shallow')");
        removeCloneRecords(lake.folder("t"));
        lake.run("SHOW TABLES");

        unity.drainCalls();
        afterListing.add(() -> unity.call("DELETE " + TABLES + "/second", ""));
        lake.run("DROP TABLE first");
        assertThat(afterListing).isEmpty();

        unity.drainCalls();
        afterListing.add(() -> unity.call("POST " + TABLES + "/copy/rename", "{'new-name': 'moved'}"));
        lake.assertFails("DROP TABLE t", NOT_SUPPORTED, "shallow clones need its files: s.moved");
    }

    /** Other engines leave none. */
    private static void removeCloneRecords(Path source) throws IOException {
        Lake.awaitBackgroundWork(source);
        List<Path> records = FileTree.files(source)
                .filter(file -> file.getFileName().toString().startsWith("claim-"))
                .toList();
        assertThat(records).isNotEmpty();
        for (Path record : records) {
            Files.delete(record);
        }
    }

    @Test
    void aTransactionLosesWhatItHasReadWithItsCredentials() {
        Lake lake = unity.lake();
        lake.run("CREATE TABLE t AS SELECT 1 x");
        Lake transaction = lake.begin();
        assertThat(transaction.count("SELECT count(*) FROM t")).isEqualTo(1);
        unity.failAlways("GET .*/credentials", 403);
        lake.run("CALL system.flush_metadata_cache()");
        transaction.assertFails("SELECT count(*) FROM t", PERMISSION_DENIED, "credentials to read main.s.t");
    }

    @Test
    void aCatalogThatFailsIsNotTakenForOneWithoutClones() {
        Lake lake = unity.lake(Map.of("unity.max-retries", "0"), UnaryOperator.identity());
        lake.run("CREATE TABLE t AS SELECT 1 x");
        lake.run("CREATE TABLE other AS SELECT 1 x");
        for (int status : List.of(401, 500)) {
            unity.failAlways("GET .*/tables/other", status);
            lake.assertFails("DROP TABLE t", SLUICE_METASTORE_ERROR, "Nothing was deleted", Integer.toString(status));
            unity.heal();
        }
        unity.failAlways("GET .*/tables/other", 403);
        lake.run("DROP TABLE t");

        // As for a bucket that the catalog has no role for.
        unity.heal();
        lake.run("CREATE TABLE t AS SELECT 1 x");
        lake.run("CALL system.flush_metadata_cache()");
        unity.failAlways("GET .*/other/credentials", 400);
        lake.run("DROP TABLE t");
    }

    @Test
    void nothingThatIsHeldIsServedOnceCredentialsAreRefused() {
        Lake lake = unity.lake(Map.of("fs.cache.enabled", "true"), UnaryOperator.identity());
        lake.run("CREATE TABLE t AS SELECT 1 x");
        List<String> queries = List.of(
                "SELECT count(*) FROM t", "TABLE t", "SELECT * FROM t FOR VERSION AS OF 0", "TABLE \"t$files\"");
        queries.forEach(lake::run);
        // Snapshots and files are held by their folder, and credentials by the name too.
        unity.failAlways("GET .*/credentials", 403);
        unity.call("POST " + TABLES + "/t/rename", "{'new-name': 'u'}");
        for (String query : queries) {
            lake.assertFails(query.replaceFirst("\\bt\\b", "u"), PERMISSION_DENIED, "credentials to read main.s.u");
        }
        assertThat(lake.run("TABLE system.table_health").getMaterializedRows().toString())
                .contains("credentials to read main.s.u");
    }

    @Test
    void aLostLogStopsNoOtherTablesVacuumUnlessItShowsAClone() throws IOException {
        Lake lake = unity.lake(Map.of("delta.vacuum.min-retention", "0s"), UnaryOperator.identity());
        lake.run("CREATE TABLE t AS SELECT 1 x");
        lake.run("CREATE TABLE lost AS SELECT 1 x");
        Path lost = lake.folder("lost");
        Lake.awaitBackgroundWork(lost);
        MoreFiles.deleteRecursively(lost.resolve("_delta_log"));
        lake.run("CALL system.vacuum('s', 't', '0s')");
        lake.run("DROP TABLE lost");

        lake.run("CALL system.clone('s', 't', 's', 'copy', 'shallow')");
        lake.run("INSERT INTO copy VALUES 2");
        Path copy = lake.folder("copy");
        Lake.awaitBackgroundWork(copy);
        removeCloneRecords(lake.folder("t"));
        Files.delete(copy.resolve("_delta_log").resolve(LogFile.commitName(1)));
        lake.assertFails("CALL system.vacuum('s', 't', '0s')", SLUICE_INVALID_LOG, "Nothing was deleted", "s.copy");
    }

    @Test
    void withVendingOffNoCredentialsAreAskedFor() {
        Lake lake = unity.lake(Map.of("unity.vended-credentials", "false"), UnaryOperator.identity());
        lake.run("CREATE TABLE t AS SELECT 1 x");
        lake.assertRows("TABLE t", "VALUES 1");
        assertThat(unity.drainCalls()).isNotEmpty().noneMatch(call -> call.contains("credentials"));
    }

    @Test
    void noSecretReachesAPlanAQuerysRecordALogAnErrorOrAFile() throws IOException {
        List<String> texts = new CopyOnWriteArrayList<>();
        unity.requireToken("secret-token");
        try (LogTexts _ = new LogTexts(texts)) {
            Lake lake = unity.lake(Map.of("unity.token", "secret-token"), UnaryOperator.identity());
            lake.run("CREATE TABLE t AS SELECT 1 x");
            for (String sql : List.of(
                    "EXPLAIN ANALYZE VERBOSE INSERT INTO t TABLE t",
                    "EXPLAIN (FORMAT JSON) UPDATE t SET x = 2",
                    "SHOW CREATE TABLE t",
                    "INSERT INTO t TABLE t")) {
                QueryRunner.MaterializedResultWithPlan result = lake.trino().executeWithPlan(lake.session(), sql);
                texts.add(result.result().getMaterializedRows().toString());
                JsonNode query = LogJson.MAPPER.readTree(lake.trino()
                        .getCoordinator()
                        .getInstance(new Key<JsonCodecFactory>() {})
                        .jsonCodec(QueryInfo.class)
                        .toJson(lake.trino().getCoordinator().getQueryManager().getFullQueryInfo(result.queryId())));
                // Of a dynamic catalog, Trino itself sends the workers its file as it was written.
                query.findValues("activeCatalogs")
                        .forEach(catalogs -> catalogs.forEach(catalog ->
                                catalog.withObjectProperty("properties").remove("unity.token")));
                texts.add(query.toString());
            }
            Lake.awaitBackgroundWork(lake.folder("t"));
            unity.requireToken("another");
            texts.add(Throwables.getStackTraceAsString(catchThrowable(() -> lake.run("TABLE t"))));
            texts.add(Throwables.getStackTraceAsString(catchThrowable(
                    () -> unity.lake(Map.of("unity.token", "Bearer secret-token"), UnaryOperator.identity()))));
            for (Path file : FileTree.files(lake.root()).toList()) {
                texts.add(Files.readString(file, StandardCharsets.ISO_8859_1));
            }
        }
        for (String expected : List.of(
                "commitInfo", "ownsCommits", "unity.token is wrong or has expired", "must be the token alone")) {
            assertThat(texts.stream().anyMatch(text -> text.contains(expected)))
                    .as(expected)
                    .isTrue();
        }
        assertThat(texts.stream()
                        .flatMap(String::lines)
                        .filter(line -> line.contains("secret-token") || line.contains("secret-grant")))
                .isEmpty();
    }
}
