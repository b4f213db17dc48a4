package dev.sluice.plugin.security;

import static io.trino.spi.StandardErrorCode.ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.FileTree;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.ObjectStore;
import dev.sluice.plugin.testing.PlainFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Locations and names as a careless user may type them. */
final class TestLocations {
    @Test
    void aNewTableOrSchemaCannotLieInOrOverAnotherTable() throws IOException {
        Lake lake = Lake.create();
        lake.run("CREATE TABLE theirs WITH (partitioned_by = ARRAY['p']) AS SELECT 1 AS x, 1 AS p");
        Path theirs = lake.folder("theirs");
        Path link = Files.createSymbolicLink(lake.root().resolve("link"), theirs);

        for (String location : List.of(
                "file://%s/p=1".formatted(theirs),
                "local://%s/p=2/".formatted(theirs),
                theirs + "/_delta_log/x",
                "file://%s/none/../%s/p=1".formatted(theirs.getParent(), theirs.getFileName()),
                "file://%s/p=1".formatted(link))) {
            lake.assertFails(
                    "CREATE TABLE mine (x int) WITH (location = '%s')".formatted(location),
                    PERMISSION_DENIED,
                    "inside the folder of a Delta table");
            lake.assertFails(
                    "CREATE SCHEMA mine WITH (location = '%s')".formatted(location),
                    PERMISSION_DENIED,
                    "inside the folder of a Delta table");
        }
        lake.assertFails(
                "CREATE TABLE mine (x int) WITH (location = 'file://%s')".formatted(link),
                ALREADY_EXISTS,
                "already holds a Delta table");
        lake.assertFails(
                "CREATE TABLE mine (x int) WITH (location = 'file://%s')".formatted(theirs.getParent()),
                PERMISSION_DENIED,
                "holds files of another table");

        for (Path location : List.of(theirs, link)) {
            lake.assertFails(
                    "CREATE SCHEMA mine WITH (location = 'file://%s')".formatted(location),
                    PERMISSION_DENIED,
                    "is the folder of a Delta table");
        }

        // A schema may share a folder, and leaves what is not its own.
        lake.run("CREATE SCHEMA mine WITH (location = 'file://%s')".formatted(theirs.getParent()));
        lake.run("CREATE TABLE mine.theirs (x int)");
        lake.run("DROP SCHEMA mine CASCADE");
        lake.run("CREATE TABLE beside (x int) WITH (location = 'file://%s-2')".formatted(theirs));
        lake.assertRows("TABLE theirs", "VALUES (1, 1)");
    }

    @Test
    void theSameHoldsOnAnObjectStore() {
        ObjectStore store = new ObjectStore();
        Lake lake = Lake.create(Map.of(), _ -> store.direct());
        lake.run("CREATE TABLE theirs WITH (location = 'memory:///lake/theirs') AS SELECT 1 AS x");
        lake.assertFails(
                "CREATE TABLE mine (x int) WITH (location = 'memory:///lake/theirs/a/b')",
                PERMISSION_DENIED,
                "inside the folder of a Delta table");
        lake.assertFails(
                "CREATE TABLE mine (x int) WITH (location = 'memory:///lake/a/../theirs')",
                PERMISSION_DENIED,
                "has . or ..");
        lake.assertFails(
                "CREATE TABLE mine (x int) WITH (location = 'memory:///lake')",
                PERMISSION_DENIED,
                "holds files of another table");
        lake.run("CREATE TABLE beside (x int) WITH (location = 'memory:///lake/theirs2')");
    }

    @Test
    void everySpellingOfAFolderIsThatFolder() throws IOException {
        Lake lake = Lake.create();
        Path real = Files.createDirectory(lake.root().resolve("real"));
        Path link = Files.createSymbolicLink(lake.root().resolve("link"), real);
        PlainFiles.write(real.resolve("t/a"), "optional int32 x;", PlainFiles.row(1));
        lake.run("CALL system.convert_to_delta('s', 't', 'file://%s/t')".formatted(real));
        for (String location : List.of("local://%s/t".formatted(real), link + "/t", real + "//./t/")) {
            lake.run("CALL system.convert_to_delta('s', 't', '%s')".formatted(location));
            lake.run("CREATE OR REPLACE TABLE t WITH (location = '%s') AS SELECT 2 x".formatted(location));
        }
        lake.assertRows("TABLE t", "VALUES 2");
    }

    @Test
    void namesAndValuesStayText() throws IOException {
        Lake lake = Lake.create();
        String text = "../../a\"b'c\\d\n{\"add\":{}}/%2F..";
        String name = '"' + text.replace("\"", "\"\"") + '"';
        String literal = "'" + text.replace("'", "''") + "'";
        lake.with("commit_comment", text)
                .run(
                        "CREATE TABLE %s COMMENT %s WITH (partitioned_by = ARRAY['p']) AS SELECT * FROM (VALUES (1, %s), (2, '..'), (3, '_delta_log/x')) t(x, p)"
                                .formatted(name, literal, literal));
        lake.assertRows("TABLE " + name, "VALUES (1, %s), (2, '..'), (3, '_delta_log/x')".formatted(literal));
        assertThat(lake.run(
                                "SELECT table_name, comment FROM system.metadata.table_comments WHERE catalog_name = '%s' AND schema_name = 's'"
                                        .formatted(lake.catalog()))
                        .getMaterializedRows()
                        .getFirst()
                        .getFields())
                .containsExactly(text.toLowerCase(Locale.ROOT), text);

        Path folder = lake.folder(text);
        assertThat(folder.normalize().getParent()).isEqualTo(lake.root().resolve("metastore/s"));
        assertThat(FileTree.files(lake.root()).filter(file -> file.toString().endsWith(".parquet")))
                .hasSize(3)
                .allMatch(file -> file.getParent().getParent().equals(folder));
        assertThat(Files.readAllLines(folder.resolve("_delta_log/00000000000000000000.json")))
                .hasSize(6);
    }
}
