package dev.sluice.plugin.procedure.clone;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_FILESYSTEM_ERROR;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_MISSING_FILE;
import static dev.sluice.plugin.procedure.clone.Folders.files;
import static dev.sluice.plugin.procedure.clone.Folders.vacuum;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import dev.sluice.plugin.testing.Lake;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.spi.StandardErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A second cluster runs a whole statement between two requests of the first. */
final class TestHandshake {
    private static final Stores STORES = new Stores();
    private static final Lake LAKE = Lake.create(Map.of(), STORES);
    private static final Lake OTHER = LAKE.reopen(Map.of(), STORES);

    @BeforeAll
    static void createSchema() {
        LAKE.run("CREATE SCHEMA m WITH (location = 'memory:///m')");
    }

    @AfterEach
    void everyRaceHappened() {
        STORES.assertAllSprung();
    }

    /** Version 0 holds 1, in a file that version 1 replaces. */
    private static void create(String table) {
        LAKE.run("CREATE TABLE m.%s AS SELECT 1 x".formatted(table));
        LAKE.run("UPDATE m.%s SET x = 2".formatted(table));
    }

    private static String shallow(String table, long version) {
        return "CALL system.clone('m', '%s', 'm', '%s_clone', 'shallow', %s)".formatted(table, table, version);
    }

    private static String claimOf(String table) {
        return "createOrOverwrite memory:///m/%s-.*/clones/claim.*".formatted(table);
    }

    private static String commitOf(String table) {
        return "createExclusive memory:///m/%s-.*/\\d{20}.json".formatted(table);
    }

    private static List<Location> notes(String table, String kind) throws IOException {
        List<Location> notes = new ArrayList<>();
        for (FileIterator files = STORES.objects().direct().listFiles(Location.of("memory:///m")); files.hasNext(); ) {
            notes.add(files.next().location());
        }
        return notes.stream()
                .filter(note -> note.path().startsWith("m/" + table + "-")
                        && note.fileName().startsWith(kind))
                .toList();
    }

    private static void edit(Location note, String regex, String replacement) throws IOException {
        TrinoFileSystem files = STORES.objects().direct();
        try (InputStream input = files.newInputFile(note).newStream()) {
            files.newOutputFile(note)
                    .createOrOverwrite(new String(input.readAllBytes(), UTF_8)
                            .replaceAll(regex, replacement)
                            .getBytes(UTF_8));
        }
    }

    @Test
    void aVacuumThatEndsBeforeTheClaimFailsTheClone() throws IOException {
        create("early");
        STORES.before(
                claimOf("early"), () -> assertThat(vacuum(OTHER, "m.early")).isEqualTo(1));
        LAKE.assertFails(shallow("early", 0), SLUICE_MISSING_FILE, "Version 0 has been vacuumed");
        assertThat(notes("early", "claim")).isEmpty();
        assertThat(notes("early_clone", "")).isEmpty();
    }

    @Test
    void aVacuumAfterTheClaimKeepsTheFiles() {
        create("late");
        STORES.before(commitOf("late_clone"), () -> {
            assertThat(vacuum(OTHER, "m.late")).isEqualTo(0);
            OTHER.assertFails("DROP TABLE m.late", NOT_SUPPORTED, "m.late_clone");
        });
        LAKE.run(shallow("late", 0));
        LAKE.assertRows("TABLE m.late_clone", "VALUES 1");
    }

    @Test
    void aReplicasVacuumWaitsForTheCopiesToBeCommitted() {
        create("primary");
        LAKE.run("CALL system.clone('m', 'primary', 'm', 'standby', 'deep', 0)");
        // The first takes the copy, which is then made again; the second is refused.
        STORES.before(
                claimOf("standby"), () -> assertThat(vacuum(OTHER, "m.standby")).isEqualTo(1));
        STORES.before(
                commitOf("standby").replace("\\d{20}", "0*3"),
                () -> OTHER.with("vacuum_min_retention", "0s")
                        .assertFails(
                                "CALL system.vacuum('m', 'standby', '0s')",
                                TRANSACTION_CONFLICT,
                                "deep clone of m.primary"));
        LAKE.run("CALL system.clone('m', 'primary', 'm', 'standby', 'deep', NULL, NULL, NULL, true)");
        LAKE.assertRows("TABLE m.standby", "VALUES 2");
    }

    @Test
    void aDropAndACloneNeverBothSucceed() {
        LAKE.run("CREATE TABLE dropped AS SELECT 1 x");
        LAKE.run("CALL system.clone('s', 'dropped', 's', 'former', 'shallow')");
        LAKE.run("TRUNCATE TABLE former");
        vacuum(LAKE, "former");
        // The drop has listed the records, and reads that of the former clone.
        STORES.before(
                "newStream .*/dropped-.*/claim.*",
                () -> OTHER.assertFails(
                        "CALL system.clone('s', 'dropped', 's', 'late', 'shallow')",
                        TRANSACTION_CONFLICT,
                        "The drop of s.dropped"));
        LAKE.with("drop_retention", "0s").run("DROP TABLE dropped");

        // As when a drop has taken the name and deleted its announcement, but not yet the log.
        create("vanished");
        STORES.before(claimOf("vanished"), () -> OTHER.run("CALL system.unregister_table('m', 'vanished')"));
        LAKE.assertFails(shallow("vanished", 1), TRANSACTION_CONFLICT, "m.vanished was dropped");
        LAKE.assertEmpty("SHOW TABLES FROM m LIKE 'vanished%'");
    }

    @Test
    void whatKilledJobsLeaveBindsOthersUntilItExpires() throws IOException {
        create("killed");
        STORES.before(commitOf("killed_clone"), () -> {
            throw new AssertionError("killed");
        });
        assertThatThrownBy(() -> LAKE.run(shallow("killed", 0))).hasMessageContaining("killed");
        assertThat(vacuum(OTHER, "m.killed")).isEqualTo(0);
        edit(Iterables.getOnlyElement(notes("killed", "claim")), "\"expires\":\\d+", "\"expires\":1");

        STORES.fail("deleteFiles memory:///m/killed-.*", 0);
        assertThatThrownBy(() -> vacuum(OTHER, "m.killed")).hasMessageContaining("the store is down");
        LAKE.assertFails(shallow("killed", 0), TRANSACTION_CONFLICT, "if it was killed");
        edit(Iterables.getOnlyElement(notes("killed", "running")), "\"expires\":\\d+", "\"expires\":1");
        LAKE.run(shallow("killed", 0));

        assertThat(vacuum(OTHER, "m.killed")).isEqualTo(0);
        assertThat(notes("killed", "claim")).hasSize(1);
        assertThat(notes("killed", "running")).isEmpty();
        LAKE.assertRows("TABLE m.killed_clone", "VALUES 1");
    }

    @Test
    void aReadOnlySourceIsClonedShallowlyOnlyByConsent() {
        create("readonly");
        STORES.take("");
        LAKE.run("CALL system.clone('m', 'readonly', 'm', 'deep')");
        assertThat(STORES.take("(create|delete)\\w* memory:///m/readonly-.*(?<!crc)"))
                .isEqualTo(0);

        STORES.fail(claimOf("readonly"), 0);
        LAKE.assertFails(shallow("readonly", 1), SLUICE_FILESYSTEM_ERROR, "allow_unprotected_clones");
        STORES.fail(claimOf("readonly"), 0);
        LAKE.with("allow_unprotected_clones", "true").run(shallow("readonly", 1));
        LAKE.assertRows("TABLE m.readonly_clone", "VALUES 2");
    }

    @Test
    void aSlowCloneLeavesAloneWhatItsTwinFinished() {
        create("twin");
        String clone = "CALL system.clone('m', 'twin', 'm', 'twin_clone')";
        STORES.before("create\\w* memory:///m/twin_clone.*\\.parquet", () -> {
            OTHER.run(clone);
            OTHER.run("INSERT INTO m.twin_clone VALUES 3");
        });
        LAKE.assertFails(clone, StandardErrorCode.TABLE_ALREADY_EXISTS, "while this statement ran");
        LAKE.assertRows("TABLE m.twin_clone", "VALUES 2, 3");
    }
}
