package dev.sluice.plugin.upgrade;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.procedure.clone.Folders;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.PlainFiles;
import io.trino.filesystem.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Opens and uses every format of Sluice's own as release 0.1.0 stored it. {@code 0.1.0.sql} tells what the tables hold. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class TestReleasedFormats {
    private ReleasedLake released;
    private Lake lake;

    @BeforeAll
    void unpack() throws IOException {
        released = ReleasedLake.unpack("0.1.0", Instant.now().plus(Duration.ofDays(1)));
        lake = released.lake();
    }

    @Test
    void theCacheAndTheIndexesServeQueries() {
        assertEventually(() -> assertThat(lake.count("SELECT entries FROM system.cache_stats WHERE tier = 'disk'"))
                .isGreaterThanOrEqualTo(3));
        assertThat(lake.metrics("TABLE indexed")).containsEntry("bytesFromStorage", 0L);
        lake.assertRows("SELECT id FROM indexed", "SELECT * FROM UNNEST(sequence(1, 300))");

        assertIndexesFind(2);
        lake.run("INSERT INTO indexed VALUES (301, '0', '0'), (302, 'Z', 'z')");
        lake.run("ALTER TABLE indexed EXECUTE build_index");
        assertIndexesFind(3);
        lake.assertRows("SELECT DISTINCT coverage FROM \"indexed$indexes\"", "VALUES 1e0");
        assertThat((String) lake.value("SHOW CREATE TABLE indexed")).contains("bloom_filter_fpp = 1E-5");
    }

    private void assertIndexesFind(long otherFiles) {
        String byToken = "SELECT id FROM indexed WHERE token = to_hex(md5(to_utf8('150')))";
        String byEmail = "SELECT id FROM indexed WHERE email = '132@example.com'";
        lake.assertRows(byToken, "VALUES BIGINT '150'");
        lake.assertRows(byEmail, "VALUES BIGINT '150'");
        assertThat(lake.metrics(byToken)).containsEntry("filesPrunedByBloomIndex", otherFiles);
        assertThat(lake.metrics(byEmail)).containsEntry("filesPrunedBySortedIndex", otherFiles);
    }

    @Test
    void aSortOrderStillSortsNewFiles() {
        lake.run("INSERT INTO sorted VALUES 7, 9, 8");
        assertThat(lake.run("SELECT id FROM sorted WHERE id > 5").getOnlyColumn())
                .containsExactly(9L, 8L, 7L);
        assertThat(lake.count("SELECT sum(id) FROM sorted")).isEqualTo(39);
    }

    @Test
    void optimizedFilesAreKnownByTheirTags() {
        assertThat(execute("ordered", "optimize(zorder_by => ARRAY['id', 'day'])"))
                .containsEntry("num_removed_files", 0L);
        assertThat(execute("ordered", "optimize(zorder_by => ARRAY['day'])")).containsEntry("num_removed_files", 1L);
        assertThat(execute("clustered", "optimize")).containsEntry("num_removed_files", 0L);
        lake.assertRows("SELECT id FROM ordered", "TABLE clustered");
    }

    @Test
    void loadedFilesStayLoaded() throws IOException {
        String load = "copy_into('memory:///landing')";
        assertThat(execute("loaded", load)).containsEntry("loaded_files", 0L).containsEntry("skipped_files", 2L);
        Path file = PlainFiles.write(lake.root().resolve("c.parquet"), "optional int64 id;", List.of(4));
        released.stores()
                .objects()
                .direct()
                .newOutputFile(Location.of("memory:///landing/c.parquet"))
                .createOrOverwrite(Files.readAllBytes(file));
        assertThat(execute("loaded", load)).containsEntry("loaded_files", 1L);
        assertThat(execute("loaded", load)).containsEntry("skipped_files", 3L);
        lake.assertRows("TABLE loaded", "SELECT * FROM UNNEST(sequence(1, 4))");
    }

    @Test
    void clonesKeepTheirFilesAndTheirOrigin() {
        String rows = "SELECT id, id % 2 FROM UNNEST(sequence(1, 10)) t(id) WHERE id <> 3";
        lake.assertRows("SELECT id FROM TABLE(system.table_changes('s', 'source', 0))", "VALUES BIGINT '3'");
        assertThat(execute("source", "clone(target_schema => 's', target_table => 'deep', replace => true)"))
                .containsEntry("num_copied_files", 0L);
        lake.assertRows("TABLE deep", rows);

        Set<String> files = released.stores().objects().dataFiles("memory:///source");
        lake.run("TRUNCATE TABLE source");
        assertEventually(() ->
                assertThat(execute("source", "vacuum(retention => '0s')")).containsEntry("files_kept_for_clones", 3L));
        files.removeIf(file -> file.contains("_change_data"));
        assertThat(released.stores().objects().dataFiles("memory:///source")).containsAll(files);
        lake.with("cache_enabled", "false").assertRows("TABLE shallow", rows);
    }

    @Test
    void aLiteVacuumGoesOnWhereTheLastOneEnded() {
        lake.run("TRUNCATE TABLE vacuumed");
        // The file of the first row was dealt with before.
        assertEventually(
                () -> assertThat(execute("vacuumed", "vacuum(retention => '0s', mode => 'lite', dry_run => true)"))
                        .containsEntry("listed_files", 1L)
                        .containsEntry("candidate_files", 1L));
    }

    @Test
    void killedJobsHoldOthersBackUntilTheyExpire() throws IOException {
        lake.run("TRUNCATE TABLE half_cloned");
        assertEventually(() -> assertThat(execute("half_cloned", "vacuum(retention => '0s')"))
                .containsEntry("files_kept_for_clones", 1L));
        lake.run("CREATE TABLE other WITH (location = 'memory:///other') AS SELECT BIGINT '5' id");
        String replace =
                "ALTER TABLE other EXECUTE clone(target_schema => 's', target_table => 'half_vacuumed', replace => true)";
        lake.assertFails(replace, TRANSACTION_CONFLICT, "vacuum of s.half_vacuumed");

        Lake later = ReleasedLake.unpack("0.1.0", Instant.EPOCH).lake();
        later.run("""
                ALTER TABLE half_cloned EXECUTE clone(
                    target_schema => 's', target_table => 'unfinished', mode => 'shallow', location => 'memory:///unfinished')""");
        later.assertRows("TABLE unfinished", "VALUES BIGINT '1'");
        later.run(replace.replace("other", "vacuumed"));
        later.assertRows("TABLE half_vacuumed", "VALUES BIGINT '2'");
    }

    private Map<String, Long> execute(String table, String procedure) {
        return Folders.execute(lake, table, procedure);
    }
}
