package dev.sluice.plugin.procedure.vacuum;

import static dev.sluice.plugin.procedure.clone.Folders.execute;
import static dev.sluice.plugin.procedure.clone.Folders.files;
import static dev.sluice.plugin.procedure.clone.Folders.liveFiles;
import static dev.sluice.plugin.procedure.clone.Folders.vacuum;
import static dev.sluice.plugin.procedure.clone.Folders.writeOld;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import dev.sluice.log.error.SluiceErrorCode;
import dev.sluice.log.storage.LogPaths;
import dev.sluice.plugin.procedure.clone.Stores;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import io.trino.execution.QueryManager;
import io.trino.filesystem.Location;
import io.trino.spi.StandardErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

final class TestVacuum {
    private static final Stores STORES = new Stores();
    private static final Lake LAKE = Lake.create(Map.of("delta.vacuum.min-retention", "0s"), STORES);

    @Test
    void deletesWhatNoVersionNeedsWhateverThePathsLookLike() {
        LAKE.run("""
                CREATE TABLE escaped WITH (partitioned_by = ARRAY['t', 'p'], change_data_feed_enabled = true) AS
                SELECT x, TIMESTAMP '2024-01-01 10:00:00.000000 UTC' t, p FROM (VALUES (1, 'a:b'), (2, '100%'), (3, 'a+b é'), (4, 'gone')) v(x, p)""");
        LAKE.run("UPDATE escaped SET x = x + 10 WHERE x < 3");
        LAKE.run("DELETE FROM escaped WHERE p = 'gone'");
        Path folder = LAKE.folder("escaped");
        writeOld(folder, "orphan.parquet", ".orphan.parquet.crc");
        Set<String> before = files(folder);
        Set<String> live = liveFiles(LAKE, "escaped");
        Set<String> needless = Sets.filter(Sets.difference(before, live), path -> !path.startsWith("."));
        assertThat(needless).anyMatch(path -> path.startsWith("_change_data/")).anyMatch(path -> path.contains("%3A"));

        assertThat(LAKE.run("SELECT path FROM TABLE(system.vacuum_candidates('s', 'escaped', '0s'))")
                        .getOnlyColumnAsSet())
                .containsExactlyInAnyOrderElementsOf(
                        Iterables.transform(needless, path -> "file://" + folder.resolve(path)));
        long bytes = needless.stream()
                .mapToLong(path -> folder.resolve(path).toFile().length())
                .sum();
        assertThat(execute(LAKE, "escaped", "vacuum(retention => '0s', dry_run => true)"))
                .containsEntry("candidate_files", (long) needless.size())
                .containsEntry("candidate_bytes", bytes)
                .containsEntry("deleted_files", 0L);
        assertThat(files(folder)).isEqualTo(before);
        assertThat(new Log(folder).commit(3)).doesNotExist();

        assertThat(execute(LAKE, "escaped", "vacuum(retention => '0s')"))
                .containsEntry("deleted_files", (long) needless.size())
                .containsEntry("deleted_bytes", bytes);
        assertThat(files(folder)).isEqualTo(live);
        assertThat(folder.resolve("_change_data")).doesNotExist();
        LAKE.assertRows("SELECT x FROM escaped", "VALUES 11, 12, 3");
        Log log = new Log(folder);
        assertThat(log.action(3, "commitInfo").path("operation").asText()).isEqualTo("VACUUM START");
        assertThat(log.action(4, "commitInfo").path("operation").asText()).isEqualTo("VACUUM END");
        assertThat(log.action(4, "commitInfo")
                        .at("/operationMetrics/numDeletedFiles")
                        .asInt())
                .isEqualTo(needless.size());
    }

    @Test
    void keepsLiveFilesThatTheLogSpellsInOtherWays() throws IOException {
        Path folder = LAKE.root().resolve("spelled here");
        LAKE.run(
                "CREATE TABLE spelled WITH (location = 'local://%s', partitioned_by = ARRAY['p']) AS SELECT x, x || ':' p FROM (VALUES 'a', 'b', 'c', 'd', 'e') v(x)"
                        .formatted(folder));
        Path alias = Files.createSymbolicLink(LAKE.root().resolve("alias"), folder);
        Files.createSymbolicLink(folder.resolve("link"), folder);
        String root = LogPaths.encode(folder.toString());
        Iterator<String> prefixes = List.of("file:" + root + "/", root + "//", "file://" + alias + "/", "./", "link/")
                .iterator();
        new Log(folder)
                .edit(
                        0,
                        "add",
                        add -> add.put(
                                "path", prefixes.next() + add.path("path").asText()));
        Set<String> live = files(folder);
        writeOld(folder, "p=a%3A/orphan.parquet");
        LAKE.run("CALL system.flush_metadata_cache()");

        assertThat(vacuum(LAKE, "spelled")).isEqualTo(1);
        assertThat(files(folder)).isEqualTo(live);
        assertThat(LAKE.value("SELECT listagg(x) WITHIN GROUP (ORDER BY x) FROM spelled"))
                .isEqualTo("abcde");
    }

    private static List<String> tops(Path folder) {
        return files(folder).stream()
                .map(path -> Path.of(path).getName(0).toString())
                .toList();
    }

    @Test
    void leavesHiddenNamesAndOtherTables() throws IOException {
        LAKE.run("CREATE TABLE host WITH (partitioned_by = ARRAY['_p']) AS SELECT 1 x, 1 _p");
        Path folder = LAKE.folder("host");
        Path guest = LAKE.root().resolve("guest");
        LAKE.run("CREATE TABLE guest WITH (location = 'file://%s', partitioned_by = ARRAY['p']) AS SELECT 7 x, 1 p"
                .formatted(guest));
        LAKE.run("DROP TABLE guest");
        LAKE.register(
                "guest",
                Files.move(guest, Files.createDirectories(folder.resolve("a")).resolve("guest")));
        writeOld(
                folder,
                "_checkpoints/offsets/0",
                "_SUCCESS",
                ".hidden/file",
                "_q=1/file",
                "_p=1/_temporary/file",
                "metadata/v1.metadata.json",
                "metadata/snap-1.avro",
                "iceberg/metadata/00000-a.metadata.json",
                "iceberg/data/file.parquet",
                "hudi/.hoodie/hoodie.properties",
                "hudi/file.parquet",
                "a/guest/orphan.parquet");
        Set<String> staying = files(folder);
        writeOld(
                folder,
                "_p=1/orphan.parquet",
                "_change_data/cdc.parquet",
                "_delta_index/file",
                "a/orphan.parquet",
                "a/guests/orphan.parquet");

        assertThat(vacuum(LAKE, "host")).isEqualTo(5);
        assertThat(files(folder)).isEqualTo(staying);

        // Not even a file that the outer table's log has retired.
        String shared = "a/guest/" + Iterables.getOnlyElement(liveFiles(LAKE, "guest"));
        new Log(folder)
                .writeCommit(
                        3,
                        "{\"remove\":{\"path\":\"%s\",\"deletionTimestamp\":1,\"dataChange\":true}}".formatted(shared));
        LAKE.run("CALL system.vacuum('s', 'host', '0s', 'lite')");
        LAKE.with("drop_retention", "0s").run("DROP TABLE host");
        LAKE.assertRows("SELECT x FROM guest", "VALUES 7");
        assertThat(tops(folder)).containsOnly("a", "iceberg", "hudi");
        assertThat(folder.resolve("_delta_log")).doesNotExist();
    }

    @Test
    void refusesBeforeItDeletesAnything() {
        LAKE.run("CREATE TABLE refused AS SELECT 1 x");
        Path folder = LAKE.folder("refused");
        Log log = new Log(folder);
        writeOld(folder, "orphan.parquet");
        Lake careful = LAKE.with("vacuum_min_retention", "7d");
        careful.assertFails(
                "CALL system.vacuum('s', 'refused', '6d')",
                INVALID_PROCEDURE_ARGUMENT,
                "6d is shorter than the minimum retention",
                "vacuum_min_retention");
        LAKE.reopen(Map.of())
                .assertFails(
                        "ALTER TABLE refused EXECUTE vacuum(retention => '167h')", INVALID_PROCEDURE_ARGUMENT, "7.00d");
        LAKE.assertFails("CALL system.vacuum('s', 'refused', '-1d')", INVALID_PROCEDURE_ARGUMENT, "retention is '-1d'");
        LAKE.assertFails(
                "CALL system.vacuum('s', 'refused', '0s', 'quick')", INVALID_PROCEDURE_ARGUMENT, "'full' or 'lite'");
        LAKE.assertFails("CALL system.vacuum('s', 'absent', '0s')", StandardErrorCode.TABLE_NOT_FOUND, "s.absent");
        LAKE.run("EXPLAIN ALTER TABLE refused EXECUTE vacuum(retention => '0s')");

        log.writeCommit(
                1,
                "{\"protocol\":{\"minReaderVersion\":1,\"minWriterVersion\":7,\"writerFeatures\":[\"futureFiles\"]}}");
        LAKE.assertFails(
                "CALL system.vacuum('s', 'refused', '0s')", SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE, "futureFiles");
        log.delete(log.commit(1));
        log.writeCommit(1, "{\"add\":{\"path\":\"orphan.parq");
        LAKE.assertFails(
                "CALL system.vacuum('s', 'refused', '0s')", SluiceErrorCode.SLUICE_INVALID_LOG, "1.json is corrupt");
        log.deleteCommits(0, 1);
        LAKE.assertFails(
                "CALL system.vacuum('s', 'refused', '0s')", SluiceErrorCode.SLUICE_INVALID_TABLE, "No Delta log");
        assertThat(files(folder)).hasSize(2);
    }

    @Test
    void sparesTheFilesOfARunningStatement() {
        LAKE.run("CREATE TABLE busy WITH (location = 'memory:///busy') AS SELECT 1 x");
        LAKE.run("UPDATE busy SET x = 2");
        // The insert's file is whole and not yet committed. Only the replaced file may go.
        STORES.before(
                "createExclusive memory:///busy/_delta_log/0*2.json",
                () -> assertThat(execute(LAKE, "busy", "vacuum(retention => '0s', dry_run => true)"))
                        .containsEntry("candidate_files", 1L));
        LAKE.run("INSERT INTO busy VALUES 3");
        STORES.assertAllSprung();
    }

    @Test
    void listsManyCandidatesOnceEach() throws IOException {
        LAKE.run("CREATE TABLE many WITH (location = 'memory:///many') AS SELECT 1 x");
        for (int file = 0; file < 1_200; file++) {
            STORES.objects()
                    .direct()
                    .newOutputFile(Location.of("memory:///many/part-" + file))
                    .createOrOverwrite(new byte[1]);
        }
        LAKE.assertRows(
                "SELECT count(*), count(DISTINCT path) FROM TABLE(system.vacuum_candidates('s', 'many', '0s'))",
                "VALUES (BIGINT '1200', BIGINT '1200')");
    }

    @Test
    void stopsWhenCancelled() throws InterruptedException {
        LAKE.run("CREATE TABLE cancelled WITH (location = 'memory:///cancelled') AS SELECT 1 x");
        LAKE.run("UPDATE cancelled SET x = 2");
        CountDownLatch withdrawn = new CountDownLatch(1);
        STORES.before("listFiles memory:///cancelled/_delta_log/_sluice/clones", () -> {
            QueryManager queries = LAKE.trino().getCoordinator().getQueryManager();
            queries.getQueries().stream()
                    .filter(query -> query.getQuery().contains("cancelled EXECUTE"))
                    .forEach(query -> queries.cancelQuery(query.getQueryId()));
            assertThatThrownBy(() -> new CountDownLatch(1).await(20, TimeUnit.SECONDS))
                    .isInstanceOf(InterruptedException.class);
            Thread.currentThread().interrupt();
        });
        STORES.before("deleteFile memory:///cancelled/_delta_log/_sluice/vacuum/running.*", withdrawn::countDown);
        LAKE.assertFails(
                "ALTER TABLE cancelled EXECUTE vacuum(retention => '0s')", StandardErrorCode.USER_CANCELED, "cancel");
        assertThat(withdrawn.await(20, TimeUnit.SECONDS)).isTrue();
        assertThat(STORES.objects().dataFiles("memory:///cancelled")).hasSize(2);
    }
}
