package dev.sluice.plugin.procedure.vacuum;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;
import static dev.sluice.plugin.procedure.clone.Folders.age;
import static dev.sluice.plugin.procedure.clone.Folders.ageCommit;
import static dev.sluice.plugin.procedure.clone.Folders.execute;
import static dev.sluice.plugin.procedure.clone.Folders.files;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sluice.log.segment.LogFile;
import dev.sluice.plugin.commit.Logs;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** How long a table's files and history are kept, and who may give them up. */
final class TestRetention {
    private static final String FILE_RETENTION = "delta.deletedFileRetentionDuration";
    private static final Lake LAKE = Lake.create(Map.of("delta.vacuum.min-retention", "0s"));

    /** Each form of vacuum that takes a retention, with places for the table and the retention. */
    private static final List<String> FORMS = List.of(
            "CALL system.vacuum('s', '%s', '%s')",
            "CALL system.vacuum('s', '%s', '%s', 'lite')",
            "ALTER TABLE %s EXECUTE vacuum(retention => '%s')",
            "ALTER TABLE %s EXECUTE vacuum(retention => '%s', mode => 'lite')",
            "ALTER TABLE %s EXECUTE vacuum(retention => '%s', dry_run => true)",
            "SELECT * FROM TABLE(system.vacuum_candidates('s', '%s', '%s'))");

    /** Version 2 replaced the one file of version 1 some days ago. */
    private static Path replaced(String table, Map<String, String> properties, int days) {
        Log log = Logs.handMade(LAKE, table, Logs.protocol(), properties);
        LAKE.run("INSERT INTO %s VALUES 1".formatted(table));
        LAKE.run("UPDATE %s SET id = 2".formatted(table));
        ageAll(table, log, 2, days);
        return log.table();
    }

    private static void ageAll(String table, Log log, long lastVersion, int days) {
        Logs.settle(LAKE, table);
        files(log.table()).forEach(file -> age(log.table().resolve(file), days));
        for (long version = 0; version <= lastVersion; version++) {
            ageCommit(log, version, days);
        }
        LAKE.run("CALL system.flush_metadata_cache()");
    }

    private static void followAdvice(String refused) {
        String message = catchThrowable(() -> LAKE.run(refused)).getMessage();
        LAKE.run(message.substring(message.indexOf("ALTER TABLE")));
    }

    @Test
    void theTablesRetentionIsAFloorUntilItIsLoweredAsTheRefusalSays() {
        Path folder = replaced("promised", Map.of(FILE_RETENTION, "interval 30 days"), 10);
        for (String form : FORMS) {
            LAKE.assertFails(
                    form.formatted("promised", "719h"), INVALID_PROCEDURE_ARGUMENT, FILE_RETENTION, "interval 30 days");
            LAKE.run(form.formatted("promised", "30d"));
        }
        LAKE.run("CALL system.vacuum('s', 'promised')");
        LAKE.run("CALL system.maintain('s', 'promised')");
        LAKE.assertRows("SELECT id FROM promised FOR VERSION AS OF 1", "VALUES 1");

        String vacuum = "CALL system.vacuum('s', 'promised', '36h')";
        followAdvice(vacuum);
        LAKE.run(vacuum);
        assertThat(files(folder)).hasSize(1);
    }

    @Test
    void aRetentionThatCannotBeParsedStopsEveryVacuum() {
        Path folder = replaced("garbled", Map.of(FILE_RETENTION, "interval 2 months"), 40);
        for (String form : FORMS) {
            LAKE.assertFails(form.formatted("garbled", "35d"), INVALID_TABLE_PROPERTY, FILE_RETENTION, "2 months");
        }
        LAKE.assertFails("CALL system.vacuum('s', 'garbled')", INVALID_TABLE_PROPERTY, "2 months");
        LAKE.assertFails("ALTER TABLE garbled EXECUTE maintain", INVALID_TABLE_PROPERTY, "2 months");
        assertThat(files(folder)).hasSize(2);

        followAdvice("CALL system.vacuum('s', 'garbled')");
        LAKE.run("CALL system.vacuum('s', 'garbled')");
        assertThat(files(folder)).hasSize(1);
    }

    /** Versions 0 to 3 are 40 days old, and the insert of version 4 has been followed by a checkpoint, as was 2. */
    private static Log withOldHistory(String table, String... property) {
        Log log = Logs.handMade(
                LAKE,
                table,
                Logs.protocol(),
                property.length == 0
                        ? Map.of("delta.checkpointInterval", "2")
                        : Map.of("delta.checkpointInterval", "2", property[0], property[1]));
        for (int version = 1; version <= 3; version++) {
            LAKE.run("INSERT INTO %s VALUES %s".formatted(table, version));
        }
        ageAll(table, log, 3, 40);
        LAKE.run("INSERT INTO %s VALUES 4".formatted(table));
        Logs.settle(LAKE, table);
        log.awaitCheckpoint(4);
        return log;
    }

    private static long firstVersion(String table) {
        return LAKE.count("SELECT min(version) FROM \"%s$history\"".formatted(table));
    }

    @Test
    void onlyAVacuumGivesUpHistoryAndNotWithinItsRetention() {
        withOldHistory("history");
        LAKE.run("CALL system.checkpoint('s', 'history')");
        LAKE.assertRows("SELECT id FROM history FOR VERSION AS OF 1", "VALUES 1");

        // Two commits, whose checksums went when the test aged them.
        assertThat(execute(LAKE, "history", "vacuum(dry_run => true)")).containsEntry("candidate_log_files", 2L);
        LAKE.run("SELECT * FROM TABLE(system.vacuum_candidates('s', 'history'))");
        LAKE.run("CALL system.vacuum('s', 'history', '50d')");
        LAKE.with("vacuum_min_retention", "50d").run("CALL system.vacuum('s', 'history')");
        assertThat(firstVersion("history")).isZero();

        assertThat(execute(LAKE, "history", "vacuum(mode => 'lite')")).containsEntry("deleted_log_files", 2L);
        assertThat(firstVersion("history")).isEqualTo(2);

        // It has left the commits that the next lite vacuum reads.
        LAKE.run("DELETE FROM history WHERE id = 1");
        assertThat(execute(LAKE, "history", "vacuum(retention => '0s', mode => 'lite')"))
                .containsEntry("deleted_files", 1L);
        LAKE.assertRows("TABLE history", "VALUES 2, 3, 4");
    }

    @Test
    void noCommitIsGivenUpForACheckpointThatDoesNotStandForIt() throws IOException {
        Log log = withOldHistory("swapped");
        Files.copy(
                log.file(LogFile.checkpointName(4)),
                log.file(LogFile.checkpointName(2)),
                StandardCopyOption.REPLACE_EXISTING);
        LAKE.assertFails("CALL system.vacuum('s', 'swapped')", SLUICE_INVALID_LOG, LogFile.checkpointName(2));
        assertThat(log.commit(0)).exists();
    }

    @Test
    void aTableThatSetsItsLogRetentionIsCleanedUpAfterEachCheckpoint() {
        withOldHistory("asking", "delta.logRetentionDuration", "interval 30 days");
        assertThat(firstVersion("asking")).isEqualTo(2);
    }

    @Test
    void theLogIsKeptForAsLongAsTheTableKeepsItsFilesOrForbidsCleanup() {
        withOldHistory("long_kept", FILE_RETENTION, "interval 60 days");
        withOldHistory("never", "delta.enableExpiredLogCleanup", "false");
        for (String table : List.of("long_kept", "never")) {
            LAKE.run("CALL system.vacuum('s', '%s')".formatted(table));
            LAKE.run("CALL system.maintain('s', '%s')".formatted(table));
            assertThat(firstVersion(table)).as(table).isZero();
        }
    }
}
