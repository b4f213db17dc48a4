package dev.sluice.plugin.commit;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_STALE_MANIFEST;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The symlink manifests after each kind of statement. */
final class TestManifests {
    private static final Lake LAKE = Lake.create();
    private static final String KEY = "delta.compatibility.symlinkFormatManifest.enabled";
    private static final String ON = "extra_properties = MAP(ARRAY['%s'], ARRAY['true'])".formatted(KEY);

    /** Returns the manifests' paths, once their lines have proved to be the table's files. */
    private static List<String> currentManifests(String table) throws IOException {
        Path folder = LAKE.folder(table).resolve("_symlink_format_manifest");
        List<String> manifests = new ArrayList<>();
        List<Path> listed = new ArrayList<>();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path manifest : files.filter(Files::isRegularFile).sorted().toList()) {
                manifests.add(folder.relativize(manifest).toString());
                Files.readAllLines(manifest).forEach(line -> listed.add(Path.of(line.substring("file:".length()))));
            }
        }
        assertThat(listed).allMatch(Files::exists);
        assertThat(listed.stream().map(file -> file.getFileName().toString()))
                .containsExactlyInAnyOrderElementsOf(
                        LAKE.run("SELECT DISTINCT regexp_extract(\"$path\", '[^/]*$') FROM " + table)
                                .getOnlyColumn()
                                .map(String.class::cast)
                                .toList());
        return manifests;
    }

    private static void assertAfter(String statement, String... manifests) throws IOException {
        LAKE.run(statement);
        assertThat(currentManifests("t")).as(statement).containsExactly(manifests);
    }

    @Test
    void followEveryStatement() throws IOException {
        String a = "p=a %25%2F/manifest";
        String b = "p=b/manifest";
        String none = "p=__HIVE_DEFAULT_PARTITION__/manifest";
        LAKE.run("CREATE TABLE t (id, p) WITH (partitioned_by = ARRAY['p']) AS VALUES (1, 'a %/')");
        assertAfter("ALTER TABLE t SET PROPERTIES " + ON, a);
        assertAfter("INSERT INTO t VALUES (2, 'a %/'), (3, 'b'), (4, NULL)", none, a, b);
        assertAfter("ALTER TABLE t EXECUTE optimize", none, a, b);
        assertAfter("UPDATE t SET p = 'b' WHERE id = 4", a, b);
        assertAfter("DELETE FROM t WHERE p = 'b'", a);
        assertAfter("MERGE INTO t USING (VALUES 1) s (k) ON id = k WHEN MATCHED THEN DELETE", a);
        assertAfter("TRUNCATE TABLE t");
        assertAfter("CALL system.restore('s', 't', 0)", a);
        assertAfter("CREATE OR REPLACE TABLE t AS SELECT 1 other", "manifest");
        assertAfter("INSERT INTO t VALUES 2", "manifest");
    }

    @Test
    void followAClone() throws IOException {
        LAKE.run("CREATE TABLE source AS SELECT 1 id");
        String clone =
                "ALTER TABLE source EXECUTE clone(target_schema => 's', target_table => 'copy', mode => 'shallow', replace => true)";
        LAKE.run("CREATE TABLE copy WITH (%s) AS SELECT 'x' name".formatted(ON));
        assertThat(currentManifests("copy")).containsExactly("manifest");

        LAKE.run(clone);
        assertThat(currentManifests("copy")).containsExactly("manifest");
        LAKE.run("INSERT INTO source VALUES 2");
        LAKE.run(clone);
        assertThat(currentManifests("copy")).containsExactly("manifest");
    }

    @Test
    void outliveAVacuum() throws IOException {
        LAKE.run(
                "CREATE TABLE cleaned (id, p) WITH (partitioned_by = ARRAY['p'], %s) AS VALUES (1, 'a')".formatted(ON));
        Path manifest = LAKE.folder("cleaned").resolve("_symlink_format_manifest/p=a/manifest");
        Logs.age(manifest, 40);
        Logs.age(manifest.getParent(), 40);
        LAKE.run("CALL system.vacuum('s', 'cleaned', '7d')");

        assertThat(currentManifests("cleaned")).containsExactly("p=a/manifest");
    }

    @Test
    void aStatementSaysWhenTheyAreLeftBehindAndKeepsItsRows() throws IOException {
        LAKE.run(
                "CREATE TABLE blocked (id, p) WITH (partitioned_by = ARRAY['p'], %s) AS VALUES (1, 'a')".formatted(ON));
        Path obstacle = Files.createFile(LAKE.folder("blocked").resolve("_symlink_format_manifest/p=b"));
        LAKE.assertFails(
                "INSERT INTO blocked VALUES (2, 'b')", SLUICE_STALE_MANIFEST, "s.blocked", "Version 1 was committed");
        LAKE.assertRows("SELECT id FROM blocked", "VALUES 1, 2");

        Files.delete(obstacle);
        LAKE.run("COMMENT ON TABLE blocked IS 'any commit'");
        assertThat(currentManifests("blocked")).containsExactly("p=a/manifest", "p=b/manifest");
    }

    @Test
    void areRefusedWhereTheyWouldGiveWrongRows() {
        LAKE.assertFails(
                "CREATE TABLE wrong (id integer) WITH (deletion_vectors_enabled = true, %s)".formatted(ON),
                NOT_SUPPORTED,
                "deletion vectors",
                KEY);
        LAKE.assertFails(
                "CREATE TABLE wrong (id integer) WITH (column_mapping_mode = 'name', %s)".formatted(ON),
                NOT_SUPPORTED,
                "column mapping",
                KEY);
    }
}
