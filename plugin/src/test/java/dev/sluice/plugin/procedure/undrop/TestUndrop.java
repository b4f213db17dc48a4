package dev.sluice.plugin.procedure.undrop;

import static dev.sluice.plugin.procedure.clone.Folders.files;
import static dev.sluice.plugin.procedure.clone.Folders.vacuum;
import static io.trino.spi.StandardErrorCode.ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.log.error.SluiceErrorCode;
import dev.sluice.plugin.procedure.clone.Stores;
import dev.sluice.plugin.testing.FileTree;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
final class TestUndrop {
    private static final String UNDROP = "CALL system.undrop_table('s', 't')";
    private static final String PURGE = "CALL system.purge_dropped_tables('s')";
    private static final String LISTED = "SELECT table_name FROM system.dropped_tables";

    private final Stores stores = new Stores();
    private final Lake lake = Lake.create(Map.of(), stores);

    @AfterEach
    void everyTrapSprang() {
        stores.assertAllSprung();
    }

    private Path create(String table, int value) {
        lake.run("CREATE TABLE %s AS SELECT %s x".formatted(table, value));
        return lake.folder(table);
    }

    /** It expires at once, but only a purge deletes it. */
    private void dropExpiring(String table) {
        lake.with("drop_retention", "1ms").run("DROP TABLE " + table);
    }

    @Test
    void aTableComesBackWithItsHistoryUntilItIsPurged() {
        Path first = create("t", 1);
        lake.run("INSERT INTO t VALUES 2");
        lake.as("ann").run("DROP TABLE t");
        Path second = create("t", 3);
        lake.assertFails(UNDROP, TABLE_ALREADY_EXISTS, "new_table_name");
        lake.run("DROP TABLE t");
        lake.assertEmpty("SHOW TABLES");
        Object id = lake.value("""
                SELECT table_id FROM system.dropped_tables WHERE schema_name = 's' AND table_name = 't'
                AND dropped_by = 'ann' AND kept_until = dropped_at + INTERVAL '7' DAY""");
        assertThat(id).isEqualTo(new Log(first).action(0, "metaData").path("id").asText());
        lake.assertFails("CALL system.undrop_table('s', 't', 'u', 'other')", TABLE_NOT_FOUND, "has the id 'other'");
        lake.assertFails("CALL system.undrop_table('s', 'never')", TABLE_NOT_FOUND, "No dropped table s.never");
        lake.assertFails(
                "CALL system.register_table('s', 'u', 'file://%s')".formatted(first), ALREADY_EXISTS, "undrop_table");
        lake.assertFails(
                "CREATE TABLE u (x int) WITH (location = 'file://%s')".formatted(first),
                ALREADY_EXISTS,
                "purge_dropped_tables");

        lake.run("CALL system.maintain()");
        lake.run("CALL system.undrop_table('s', 't', 'old', '%s')".formatted(id));
        lake.assertRows("TABLE old UNION ALL SELECT * FROM old FOR VERSION AS OF 0", "VALUES 1, 2, 1");
        lake.run("DROP TABLE old");
        lake.run(UNDROP);
        lake.assertRows("TABLE t", "VALUES 3");
        lake.assertRows(LISTED, "VALUES 'old'");

        lake.run("CALL system.purge_dropped_tables('s', 'old')");
        assertThat(first).doesNotExist();
        lake.with("drop_retention", "0s").run("DROP TABLE t");
        assertThat(second).doesNotExist();
        lake.assertEmpty(LISTED);
    }

    @Test
    void maintainAndTheEndOfTheSchemaDelete() {
        Path young = create("t", 1);
        lake.run("DROP TABLE t");
        lake.run("CREATE SCHEMA other");
        lake.run("CREATE TABLE other.expired AS SELECT 1 x");
        dropExpiring("other.expired");
        lake.run("CREATE TABLE other.small AS SELECT 1 x");
        lake.run("INSERT INTO other.small VALUES 2");

        lake.run("CALL system.maintain()");
        lake.assertRows(LISTED, "VALUES 't'");
        assertThat(lake.count("SELECT count(*) FROM other.\"small$files\"")).isEqualTo(1);
        assertThat(files(lake.root())).noneMatch(path -> path.contains("expired"));
        lake.run("DROP SCHEMA s");
        assertThat(young.getParent()).doesNotExist();
    }

    @Test
    void aFolderWithoutASuffixIsNotTakenTwice() {
        Lake plain = lake.reopen(Map.of("delta.unique-table-location", "false"));
        for (String folder : List.of("t", "t.2", "t.3")) {
            plain.run("CREATE TABLE t AS SELECT '%s' x".formatted(folder));
            assertThat(plain.folder("t")).hasFileName(folder);
            plain.run("DROP TABLE t");
        }
        plain.run(UNDROP);
        plain.run(PURGE);
        // The file metastore has its entry in the first table's folder.
        plain.assertRows("TABLE t", "VALUES 't.3'");
        assertThat(files(plain.folder("t").resolveSibling("t"))).allMatch(path -> path.startsWith(".trino"));
        plain.run("CREATE TABLE u AS SELECT 1 x");
        Path own = plain.folder("u");
        plain.with("drop_retention", "0s").run("DROP TABLE u");
        assertThat(own).doesNotExist();
    }

    @Test
    void droppedClonesKeepTheirSource() {
        Path source = create("t", 1);
        lake.run("CALL system.clone('s', 't', 's', 'copy', 'shallow')");
        lake.run("TRUNCATE TABLE t");
        lake.assertFails("DROP TABLE t", NOT_SUPPORTED, "s.copy");
        // As if another engine had made it.
        Path clone = lake.folder("copy");
        for (Path notes : List.of(new Log(source).file("_sluice/clones"), new Log(clone).file("_sluice/sources"))) {
            new Log(source).delete(FileTree.files(notes).toArray(Path[]::new));
        }
        lake.run("DROP TABLE copy");
        assertThat(vacuum(lake, "t")).isEqualTo(0);
        lake.with("drop_retention", "0s").assertFails("DROP TABLE t", NOT_SUPPORTED, "s.copy (it was dropped");

        dropExpiring("t");
        lake.run("CALL system.maintain('s')");
        lake.run("CALL system.undrop_table('s', 'copy')");
        lake.assertFails(PURGE, NOT_SUPPORTED, "Cannot purge the table s.t", "s.copy");
        lake.assertRows("TABLE copy", "VALUES 1");

        lake.run("DROP TABLE copy");
        lake.run(PURGE);
        assertThat(List.of(source, clone))
                .allSatisfy(folder -> assertThat(folder).doesNotExist());
    }

    @Test
    void aFailedPurgeIsCompletedAndNeverUndone() {
        Path folder = create("t", 1);
        lake.run("DROP TABLE t");
        stores.fail("deleteDirectory .*/t-.*", 0);
        lake.assertFails(PURGE, SluiceErrorCode.SLUICE_FILESYSTEM_ERROR, "the store is down");
        lake.assertFails(UNDROP, TRANSACTION_CONFLICT, "a purge has begun");
        lake.run(PURGE);
        assertThat(folder).doesNotExist();
        lake.assertEmpty(LISTED);
    }

    @Test
    void anUndropAndAPurgeNeverBothSucceed() {
        Lake other = lake.reopen(Map.of());
        Path folder = create("t", 1);
        lake.run("DROP TABLE t");
        // The undrop has its claim, and looks at the mark for the last time.
        stores.before(
                "newStream .*/dropped.json", 2, () -> other.assertFails(PURGE, TRANSACTION_CONFLICT, "undrop of s.t"));
        lake.run(UNDROP);
        lake.assertRows("TABLE t", "VALUES 1");

        lake.run("DROP TABLE t");
        stores.before("deleteFile .*/dropped.json", () -> other.assertFails(UNDROP, TRANSACTION_CONFLICT, "purge"));
        lake.run(PURGE);
        assertThat(folder).doesNotExist();
    }

    @Test
    void aRecordThatWasLeftBehindDeletesNothing() {
        for (String table : List.of("named", "unregistered")) {
            create(table, 1);
            dropExpiring(table);
            // As if killed just after the name was given.
            stores.fail("deleteFile .*/dropped.json", 0);
            lake.assertFails(
                    "CALL system.undrop_table('s', '%s')".formatted(table),
                    SluiceErrorCode.SLUICE_FILESYSTEM_ERROR,
                    "the store is down");
        }
        Path folder = lake.folder("unregistered");
        lake.run("CALL system.unregister_table('s', 'unregistered')");
        lake.assertEmpty(LISTED);

        lake.run("CALL system.maintain('s')");
        lake.register("again", folder);
        lake.assertRows("TABLE named UNION ALL TABLE again", "VALUES 1, 1");
        assertThat(files(lake.root())).noneMatch(path -> path.contains("dropped"));
    }

    @Test
    void itTakesTheRightsOfTheName() throws IOException {
        create("t", 1);
        lake.run("DROP TABLE t");
        Path rules = Files.writeString(lake.root().resolve("rules.json"), """
                {"schemas": [{"user": "stranger", "owner": false}, {"owner": true}],
                 "procedures": [{"privileges": ["EXECUTE"]}], "tables": [
                 {"user": "reader", "table": "t", "privileges": ["SELECT"]},
                 {"user": "stranger", "table": "t", "privileges": []},
                 {"user": "owner", "table": "u", "privileges": []},
                 {"privileges": ["SELECT", "OWNERSHIP"]}]}""");
        Lake guarded = lake.reopen(Map.of("delta.security", "FILE", "security.config-file", rules.toString()));
        guarded.as("stranger").assertEmpty(LISTED);
        guarded.as("stranger").run(PURGE);
        guarded.as("reader").assertRows(LISTED, "VALUES 't'");
        guarded.as("reader").assertFails(PURGE, PERMISSION_DENIED, "Cannot drop table");
        for (String user : List.of("reader", "stranger")) {
            guarded.as(user)
                    .assertFails("CALL system.undrop_table('s', 't', 'mine')", PERMISSION_DENIED, "Cannot drop table");
        }
        guarded.as("owner")
                .assertFails("CALL system.undrop_table('s', 't', 'u')", PERMISSION_DENIED, "Cannot create table");
        guarded.as("owner").run(UNDROP);
        lake.assertRows("TABLE t", "VALUES 1");
    }
}
