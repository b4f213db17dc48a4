package dev.sluice.plugin.procedure.clone;

import static dev.sluice.plugin.procedure.clone.Folders.files;
import static dev.sluice.plugin.procedure.clone.Folders.vacuum;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.log.error.SluiceErrorCode;
import dev.sluice.plugin.testing.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Only proof ends the record that a shallow clone has in its source. */
final class TestCloneRecords {
    private static final Lake LAKE = Lake.create(Map.of("delta.vacuum.min-retention", "0s"));

    /** The clone, which has the source's name and {@code _clone}, alone needs the source's one file. */
    private static Path createWithClone(String source, boolean external) {
        LAKE.run("CREATE TABLE %s AS SELECT 1 x".formatted(source));
        LAKE.run("CALL system.clone('s', '%s', 's', '%s_clone', 'shallow', NULL, NULL, %s)"
                .formatted(
                        source,
                        source,
                        external ? "'%s'".formatted(LAKE.root().resolve("disk of " + source)) : "NULL"));
        LAKE.run("TRUNCATE TABLE " + source);
        return LAKE.folder(source + "_clone");
    }

    private static Path unmount(Path folder) throws IOException {
        return Files.move(folder, Files.createTempDirectory(LAKE.root(), "away").resolve("disk"));
    }

    private static String forget(String source, Object location) {
        return "CALL system.forget_clone('s', '%s', '%s')".formatted(source, location);
    }

    private static void assertStopsDeletion(String source) {
        for (String sql : List.of(
                "CALL system.vacuum('s', '%s', '0s')",
                "CALL system.vacuum('s', '%s', '0s', 'lite')", "DROP TABLE %s")) {
            LAKE.assertFails(
                    sql.formatted(source),
                    SluiceErrorCode.SLUICE_INVALID_TABLE,
                    "Nothing was deleted",
                    source + "_clone",
                    "forget_clone");
        }
        assertThat(files(LAKE.folder(source))).hasSize(1);
    }

    @Test
    void anEmptyOrMissingFolderIsNoProof() throws IOException {
        Path clone = createWithClone("mounted", true);
        String status = "SELECT name, readable, error LIKE '%not mounted%', in_catalog FROM \"mounted$clones\"";
        Path away = unmount(clone);
        assertStopsDeletion("mounted");
        Files.createDirectory(clone);
        assertStopsDeletion("mounted");
        LAKE.assertRows(status, "VALUES ('s.mounted_clone', false, true, true)");

        Files.move(away, clone, StandardCopyOption.REPLACE_EXISTING);
        LAKE.run("ALTER TABLE mounted_clone RENAME TO back");
        LAKE.assertRows(status, "VALUES ('s.back', true, NULL, true)");
        assertThat(vacuum(LAKE, "mounted")).isEqualTo(0);
        LAKE.assertRows("TABLE back", "VALUES 1");
    }

    @Test
    void aCloneThatIsGoneCountsUntilItIsForgotten() throws IOException {
        Path clone = createWithClone("lost", true);
        assertThat(vacuum(LAKE, "lost")).isEqualTo(0);
        Object shown = LAKE.value("SELECT location FROM \"lost$clones\"");
        LAKE.assertFails(forget("lost", shown), INVALID_PROCEDURE_ARGUMENT, "is not gone", "s.lost_clone");
        unmount(clone);
        for (String wrong : List.of(clone.getParent().toString(), "nonsense", "s3://")) {
            LAKE.assertFails(forget("lost", wrong), INVALID_PROCEDURE_ARGUMENT, "no shallow clone at", "lost$clones");
        }
        assertStopsDeletion("lost");
        LAKE.run(forget("lost", shown));
        LAKE.assertEmpty("TABLE \"lost$clones\"");
        assertThat(vacuum(LAKE, "lost")).isEqualTo(1);
    }

    @Test
    void droppingAnExternalCloneLeavesItsFolderAndItsRecord() {
        Path clone = createWithClone("outer_table", true);
        LAKE.run("DROP TABLE outer_table_clone");
        LAKE.assertFails(
                "DROP TABLE outer_table", NOT_SUPPORTED, "s.outer_table_clone (it has no name", "forget_clone");
        LAKE.assertRows(
                "SELECT name, readable, in_catalog FROM \"outer_table$clones\"",
                "VALUES ('s.outer_table_clone', true, false)");
        assertThat(vacuum(LAKE, "outer_table")).isEqualTo(0);
        LAKE.run(forget("outer_table", "local://" + clone + "/"));
        LAKE.run("DROP TABLE outer_table");
    }

    @Test
    void droppingAManagedCloneIsProof() {
        createWithClone("managed", false);
        LAKE.with("drop_retention", "0s").run("DROP TABLE managed_clone");
        assertThat(vacuum(LAKE, "managed")).isEqualTo(1);
    }

    @Test
    void droppingACloneWhoseDiskIsNotMountedIsNoProof() throws IOException {
        unmount(createWithClone("absent", false));
        LAKE.with("drop_retention", "0s").run("DROP TABLE absent_clone");
        assertStopsDeletion("absent");
    }

    @Test
    void checksTheCallersRights() throws IOException {
        Path clone = createWithClone("guarded", true);
        unmount(clone);
        Path rules = Files.writeString(LAKE.root().resolve("rules.json"), """
                {"tables": [
                  {"user": "writer", "privileges": ["SELECT", "INSERT", "DELETE"]},
                  {"user": "dropper", "privileges": ["SELECT", "OWNERSHIP"]},
                  {"user": "filtered", "table": "guarded", "privileges": ["SELECT"], "filter": "x > 1"},
                  {"user": "filtered", "privileges": ["SELECT"]},
                  {"user": "owner", "privileges": ["SELECT", "INSERT", "DELETE", "OWNERSHIP"]}],
                 "procedures": [{"privileges": ["EXECUTE"]}]}""");
        Lake guarded = LAKE.reopen(Map.of("delta.security", "FILE", "security.config-file", rules.toString()));
        for (String user : List.of("writer", "dropper")) {
            guarded.as(user).assertFails(forget("guarded", clone), PERMISSION_DENIED, "s.guarded");
        }
        guarded.as("filtered").assertFails("TABLE \"guarded$clones\"", PERMISSION_DENIED, "s.guarded");
        assertThat(guarded.as("writer").count("SELECT count(*) FROM \"guarded$clones\""))
                .isEqualTo(1);
        guarded.as("owner").run(forget("guarded", clone));
        assertThat(vacuum(LAKE, "guarded")).isEqualTo(1);
    }
}
