package dev.sluice.plugin.procedure.clone;

import static dev.sluice.plugin.procedure.clone.Folders.execute;
import static dev.sluice.plugin.procedure.clone.Folders.files;
import static dev.sluice.plugin.procedure.clone.Folders.vacuum;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.MoreCollectors;
import com.google.common.io.MoreFiles;
import dev.sluice.log.error.SluiceErrorCode;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import io.trino.spi.StandardErrorCode;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tables that name another table's files, and that Sluice did not clone. */
final class TestForeignClones {
    private static final Map<String, String> NO_FLOOR = Map.of("delta.vacuum.min-retention", "0s");

    private final Stores stores = new Stores();
    private final Lake lake = Lake.create(NO_FLOOR, stores);
    private Path source;

    /** Version 1 holds 2 and 3, in one file with a vector. */
    @BeforeEach
    void createSource() {
        lake.run("CREATE TABLE source WITH (deletion_vectors_enabled = true) AS SELECT * FROM (VALUES 1, 2, 3) v(x)");
        lake.run("DELETE FROM source WHERE x = 1");
        source = lake.folder("source");
    }

    @AfterEach
    void everyTrapSprang() {
        stores.assertAllSprung();
    }

    /** Commits a shallow clone as another engine would. The prefixes lead to the data file and to the vector. */
    private Path writeClone(Path folder, long version, String dataPrefix, String vectorPrefix) {
        Log original = new Log(source);
        ObjectNode add = original.action(1, "add");
        add.put("path", dataPrefix + add.path("path").asText());
        add.withObjectProperty("deletionVector")
                .put("storageType", "p")
                .put("pathOrInlineDv", vectorPrefix + file(".bin"));
        new Log(folder)
                .writeCommit(
                        version,
                        Log.line("protocol", original.action(0, "protocol")),
                        Log.line("metaData", original.action(0, "metaData").put("id", "theirs")),
                        Log.line("add", add));
        return folder;
    }

    private Path writeClone() {
        return writeClone(lake.root().resolve("theirs"), 0, prefix(), prefix());
    }

    private String prefix() {
        return "file:" + source + "/";
    }

    private String file(String ending) {
        return files(source).stream().filter(name -> name.endsWith(ending)).collect(MoreCollectors.onlyElement());
    }

    /** Gives the table a name and nothing else, as another engine does, and as earlier releases did. */
    private void enter(String name, Path folder) throws IOException {
        Path away = Files.move(folder, lake.root().resolve("away"));
        Lake other = lake.reopen(Map.of());
        other.run("CREATE TABLE %s (x integer) WITH (location = '%s')".formatted(name, folder));
        other.shutDown();
        MoreFiles.deleteRecursively(folder);
        Files.move(away, folder);
    }

    private void assertProtected(Lake cleaner, String clone) {
        cleaner.assertFails("DROP TABLE source", NOT_SUPPORTED, "shallow clones need its files", clone);
        cleaner.run("TRUNCATE TABLE source");
        assertThat(vacuum(cleaner, "source")).isEqualTo(0);
    }

    @Test
    void registeringLeavesARecordThatNeedsNoName() {
        Path clone = writeClone();
        lake.register("theirs", clone);
        lake.run("CALL system.unregister_table('s', 'theirs')");
        assertProtected(lake.reopen(NO_FLOOR), "s.theirs");
        lake.register("again", clone);
        lake.assertRows("TABLE again", "VALUES 2, 3");
        lake.assertRows("SELECT name, readable FROM \"source$clones\"", "VALUES ('s.again', true)");
    }

    @Test
    void aVacuumFindsACloneThatWasNeverRegisteredOrRead() throws IOException {
        enter("theirs", writeClone());
        lake.run("TRUNCATE TABLE source");
        lake.assertEmpty("SELECT * FROM TABLE(system.vacuum_candidates('s', 'source', '0s'))");
        assertThat(new Log(source).file("_sluice/clones")).doesNotExist();
        assertThat(execute(lake, "source", "vacuum(retention => '0s')")).containsEntry("files_kept_for_clones", 2L);
        lake.assertRows("TABLE theirs", "VALUES 2, 3");

        lake.run("CALL system.unregister_table('s', 'theirs')");
        assertThat(vacuum(lake, "source")).isEqualTo(0);
    }

    @Test
    void aDropFindsItToo() throws IOException {
        lake.run("CREATE SCHEMA other");
        enter("other.theirs", writeClone());
        lake.assertFails("DROP SCHEMA s CASCADE", NOT_SUPPORTED, "other.theirs");
        lake.assertFails("DROP TABLE source", NOT_SUPPORTED, "other.theirs");
        lake.assertRows("TABLE other.theirs", "VALUES 2, 3");
    }

    @Test
    void aNameThatWasEnteredSinceTheLastSearchIsFound() throws IOException {
        vacuum(lake, "source");
        enter("theirs", writeClone());
        assertProtected(lake, "s.theirs");
    }

    @Test
    void aKnownTableMayBecomeAClone() {
        lake.run("CREATE TABLE theirs (x integer)");
        vacuum(lake, "source");
        writeClone(lake.folder("theirs"), 1, prefix(), prefix());
        assertProtected(lake, "s.theirs");
        lake.assertRows("TABLE theirs", "VALUES 2, 3");
        lake.with("drop_retention", "0s").run("DROP TABLE theirs");
        assertThat(vacuum(lake, "source")).isEqualTo(2);
    }

    @Test
    void aVectorAloneIsProtected() throws IOException {
        Path clone = writeClone(lake.root().resolve("theirs"), 0, "", prefix());
        Files.copy(source.resolve(file(".parquet")), clone.resolve(file(".parquet")));
        enter("theirs", clone);
        lake.run("TRUNCATE TABLE source");
        assertThat(vacuum(lake, "source")).isEqualTo(1);
        lake.assertRows("TABLE theirs", "VALUES 2, 3");
    }

    @Test
    void filesThatOnlyItsHistoryNamesAreProtectedBehindALinkAndACheckpoint() throws IOException {
        String link = "file://" + Files.createSymbolicLink(lake.root().resolve("link"), source) + "/";
        Path clone = writeClone(lake.root().resolve("theirs"), 0, link, link);
        enter("theirs", clone);
        lake.run("TRUNCATE TABLE theirs");
        lake.run("CALL system.checkpoint('s', 'theirs')");
        assertProtected(lake, "s.theirs");
        lake.assertRows("SELECT * FROM theirs FOR VERSION AS OF 0", "VALUES 2, 3");
    }

    @Test
    void registeringFindsTheSourceBehindALinkToAPartition() throws IOException {
        Path partition = Files.createDirectory(source.resolve("p=1"));
        String link = "file://" + Files.createSymbolicLink(lake.root().resolve("link"), partition) + "/";
        lake.register("theirs", writeClone(lake.root().resolve("theirs"), 0, link, link));
        lake.run("CALL system.unregister_table('s', 'theirs')");
        lake.assertFails("DROP TABLE source", NOT_SUPPORTED, "s.theirs");
    }

    @Test
    void aDamagedCloneStopsTheVacuumAndOtherBrokenTablesDoNot() throws IOException {
        lake.run("CREATE TABLE damaged AS SELECT 1 x");
        lake.run("CREATE TABLE deleted (x integer)");
        lake.run("CREATE TABLE unreachable (x integer) WITH (location = 'memory:///unreachable')");
        new Log(lake.folder("damaged")).writeCommit(1, "{\"add\":");
        lake.run("CREATE TABLE misspelled AS SELECT 1 x");
        new Log(lake.folder("misspelled")).edit(0, "add", add -> add.put("path", "/a%00b/c.parquet"));
        MoreFiles.deleteRecursively(lake.folder("deleted"));
        Lake diskOnly = lake.reopen(NO_FLOOR);
        assertThat(vacuum(diskOnly, "source")).isEqualTo(0);

        Path clone = writeClone();
        new Log(clone).writeCommit(1, "{\"add\":");
        enter("theirs", clone);
        diskOnly.assertFails(
                "CALL system.vacuum('s', 'source', '0s')",
                SluiceErrorCode.SLUICE_INVALID_LOG,
                "Nothing was deleted",
                "s.theirs");
    }

    @Test
    void aStoreThatFailsStopsTheDropUnlessItRefusesForGood() {
        lake.run("CREATE TABLE far (x integer) WITH (location = 'memory:///far')");
        String listing = "listFiles\\w* memory:///far/_delta_log.*";
        stores.fail(listing, 0);
        lake.assertFails("DROP TABLE source", SluiceErrorCode.SLUICE_FILESYSTEM_ERROR, "s.far", "the store is down");
        stores.before(listing, () -> {
            throw new IOException("No answer from Access Denied, status code: 403");
        });
        lake.assertFails("DROP TABLE source", SluiceErrorCode.SLUICE_FILESYSTEM_ERROR, "s.far", "No answer");
        stores.fail(listing, 0);
        vacuum(lake.with("allow_unprotected_clones", "true"), "source");
        stores.before(listing, () -> {
            throw new AccessDeniedException("far/_delta_log");
        });
        lake.run("DROP TABLE source");
    }

    @Test
    void aSchemaThatCannotBeListedStopsTheDropUnlessTheRiskIsAccepted() {
        lake.run("CREATE SCHEMA other");
        Log.write(lake.root().resolve("metastore/other/junk/.trinoSchema"), "{");
        assertThatThrownBy(() -> lake.run("DROP TABLE source"))
                .hasMessageContainingAll("Nothing was deleted", "other/junk", "allow_unprotected_clones");
        lake.with("allow_unprotected_clones", "true")
                .with("drop_retention", "0s")
                .run("DROP TABLE source");
        assertThat(source).doesNotExist();
    }

    @Test
    void registeringFailsIfTheFilesCannotBeProtected() {
        Path clone = writeClone();
        String register = "CALL system.register_table('s', 'theirs', '%s')".formatted(clone);
        Folders.writeOld(source, "stray.parquet");
        stores.before(
                "deleteFiles .*stray.parquet",
                () -> lake.assertFails(register, StandardErrorCode.TRANSACTION_CONFLICT, "vacuum of s.source"));
        vacuum(lake, "source");

        assertThat(new Log(source).file("_sluice/clones").toFile().delete()).isTrue();
        Log.write(new Log(source).file("_sluice/clones"), "no folder, so nothing can be written in it");
        lake.assertFails(register, SluiceErrorCode.SLUICE_FILESYSTEM_ERROR, "allow_unprotected_clones");
        lake.with("allow_unprotected_clones", "true").run(register);
        assertProtected(lake.with("allow_unprotected_clones", "true"), "s.theirs");
    }

    @Test
    void aSecondNameKeepsAManagedTablesFiles() throws IOException {
        lake.run("CREATE SCHEMA other");
        Path link = Files.createSymbolicLink(lake.root().resolve("link"), source);
        lake.run("CALL system.register_table('other', 'alias', '%s')".formatted(link));
        lake.assertFails("DROP TABLE source", NOT_SUPPORTED, "other.alias is another name");
        lake.assertFails("DROP SCHEMA s CASCADE", NOT_SUPPORTED, "other.alias is another name");
        lake.assertRows("TABLE other.alias", "VALUES 2, 3");
        lake.run("ALTER TABLE other.alias RENAME TO s.alias");
        lake.run("DROP SCHEMA s CASCADE");
        assertThat(source).doesNotExist();
    }

    @Test
    void inALargeCatalogOnlyAVacuumWithARetentionTrustsARecentLook() throws IOException {
        lake.run("CREATE VIEW v AS SELECT 1 x");
        Path schema = lake.root().resolve("metastore/s");
        for (int copy = 0; copy < 200; copy++) {
            Log.write(schema.resolve("v" + copy + "/.trinoSchema"), Log.read(schema.resolve("v/.trinoSchema")));
        }
        lake.run("CREATE TABLE idle (x integer) WITH (location = 'memory:///idle')");
        String vacuum = "CALL system.vacuum('s', 'source', '7d')";
        lake.run(vacuum);

        String listing = "listFiles\\w* memory:///idle/.*";
        stores.take("");
        lake.run(vacuum);
        assertThat(stores.take(listing)).isEqualTo(0);
        vacuum(lake, "source");
        assertThat(stores.take(listing)).isEqualTo(1);
        enter("theirs", writeClone());
        lake.run(vacuum);
        assertThat(new Log(source).file("_sluice/clones")).isNotEmptyDirectory();
    }

    @Test
    void aTableThatHasNotChangedCostsOneListingAStatement() {
        lake.run("CREATE SCHEMA far WITH (location = 'memory:///far')");
        lake.run("CREATE TABLE far.idle (x integer)");
        lake.run("CREATE TABLE second AS SELECT 1 x");
        vacuum(lake, "source");
        Lake patient = lake.reopen(Map.of("delta.clone.recheck-interval", "1h"), stores);
        vacuum(patient, "source");

        String requests = "(?!newInputFile )\\w+ memory:///far/.*(?<!crc)";
        stores.take("");
        vacuum(patient, "source");
        assertThat(stores.take(requests)).isEqualTo(0);
        lake.run("DROP SCHEMA s CASCADE");
        assertThat(stores.take(requests)).isEqualTo(1);
    }
}
