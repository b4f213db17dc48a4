package dev.sluice.plugin.procedure.restore;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_MISSING_FILE;
import static dev.sluice.plugin.procedure.clone.Folders.ageCommit;
import static dev.sluice.plugin.procedure.clone.Folders.execute;
import static dev.sluice.plugin.procedure.clone.Folders.vacuum;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sluice.log.error.SluiceErrorCode;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import org.junit.jupiter.api.Test;

final class TestRestore {
    private static final Lake LAKE = Lake.create();

    @Test
    void comparesFilesByPathAndVector() {
        LAKE.run(
                "CREATE TABLE vectors WITH (partitioned_by = ARRAY['p'], deletion_vectors_enabled = true, change_data_feed_enabled = true) AS SELECT x, x / 10 p FROM UNNEST(sequence(0, 19)) v(x)");
        LAKE.run("DELETE FROM vectors WHERE x = 1");
        LAKE.run("DELETE FROM vectors WHERE x = 2");
        LAKE.with("txn_app_id", "stream").with("txn_version", "7").run("INSERT INTO vectors VALUES (100, 10)");

        assertThat(execute(LAKE, "vectors", "restore(version => 1)"))
                .containsEntry("num_restored_files", 1L)
                .containsEntry("num_removed_files", 2L)
                .containsEntry("num_of_files_after_restore", 2L);
        LAKE.assertRows("TABLE vectors", "SELECT * FROM vectors FOR VERSION AS OF 1");
        LAKE.assertRows(
                "SELECT x, _change_type FROM TABLE(system.table_changes('s', 'vectors', 3))",
                "VALUES (BIGINT '2', 'insert'), (100, 'delete')");
        LAKE.assertRows("SELECT version FROM \"vectors$txns\"", "VALUES BIGINT '7'");
        Log log = new Log(LAKE.folder("vectors"));
        assertThat(log.action(4, "commitInfo")
                        .at("/operationMetrics/numRestoredFiles")
                        .asText())
                .isEqualTo("1");
        assertThat(log.actions(4, "metaData")).isEmpty();
        LAKE.run("CALL system.restore('s', 'vectors', 1)");
        assertThat(log.commit(5)).doesNotExist();

        // The data files of version 2 are all there, and only its vector is gone.
        vacuum(LAKE, "vectors");
        LAKE.assertFails(
                "CALL system.restore('s', 'vectors', 2)",
                SLUICE_MISSING_FILE,
                "Version 2 has been vacuumed",
                "deletion_vector_");
        LAKE.assertFails("CALL system.restore('s', 'vectors', 3)", SLUICE_MISSING_FILE, "Version 3 has been vacuumed");
        LAKE.run("CALL system.restore('s', 'vectors', 0)");
        assertThat(LAKE.count("SELECT sum(x) FROM vectors")).isEqualTo(190);
    }

    @Test
    void aVacuumedVersionNamesThoseThatRemain() {
        LAKE.run("CREATE TABLE gone WITH (change_data_feed_enabled = true) AS SELECT * FROM (VALUES 1, 2) v(x)");
        LAKE.run("UPDATE gone SET x = 3 WHERE x = 1");
        LAKE.run("UPDATE gone SET x = 4 WHERE x = 2");
        vacuum(LAKE, "gone");

        String remaining = "Vacuum has kept the versions from 2 to the latest";
        LAKE.assertFails("SELECT x FROM gone FOR VERSION AS OF 0", SLUICE_MISSING_FILE, remaining);
        LAKE.assertFails("SELECT x FROM TABLE(system.table_changes('s', 'gone', 0))", SLUICE_MISSING_FILE, remaining);
        LAKE.assertFails("CALL system.restore('s', 'gone', 1)", SLUICE_MISSING_FILE, remaining);
        LAKE.assertRows("SELECT x FROM gone FOR VERSION AS OF 2", "VALUES 3, 4");
    }

    @Test
    void takesTheDefinitionBackButNotWhatMustNeverRepeat() {
        LAKE.run("CREATE TABLE defined (id bigint, x integer) WITH (column_mapping_mode = 'name')");
        Log log = new Log(LAKE.folder("defined"));
        log.edit(0, "protocol", protocol -> protocol.put("minWriterVersion", 6));
        log.edit(
                0,
                "metaData",
                metadata -> metadata.put(
                        "schemaString",
                        metadata.path("schemaString")
                                .asText()
                                .replaceFirst(
                                        "\"metadata\":\\{",
                                        "$0\"delta.identity.start\":1,\"delta.identity.step\":1,\"delta.identity.allowExplicitInsert\":false,")));
        LAKE.run("CALL system.flush_metadata_cache()");
        LAKE.run("INSERT INTO defined (x) VALUES 1");
        ageCommit(log, 0, 4);
        ageCommit(log, 1, 3);
        LAKE.run("INSERT INTO defined (x) VALUES 2");
        LAKE.run("ALTER TABLE defined ADD COLUMN y timestamp(6)");
        LAKE.run("ALTER TABLE defined DROP COLUMN x");
        LAKE.run(
                "ALTER TABLE defined SET PROPERTIES extra_properties = MAP(ARRAY['delta.enableInCommitTimestamps', 'team'], ARRAY['true', 'a'])");

        LAKE.run(
                "ALTER TABLE defined EXECUTE restore(timestamp => CAST(current_timestamp(12) AT TIME ZONE 'Asia/Tokyo' - INTERVAL '1' DAY AS varchar))");
        JsonNode properties = log.action(6, "metaData").path("configuration");
        assertThat(properties.has("team")).isFalse();
        assertThat(properties.path(TableConfiguration.MAX_COLUMN_ID).asInt()).isEqualTo(3);
        assertThat(properties
                        .path(TableConfiguration.IN_COMMIT_TIMESTAMPS_SINCE_VERSION)
                        .asInt())
                .isEqualTo(5);
        assertThat(log.actions(6, "protocol")).isEmpty();
        LAKE.run("INSERT INTO defined (x) VALUES 3");
        LAKE.assertRows("TABLE defined", "VALUES (BIGINT '1', 1), (3, 3)");
    }

    @Test
    void refusesBadInput() {
        LAKE.run(
                "CREATE TABLE ledger (x integer) WITH (extra_properties = MAP(ARRAY['delta.appendOnly'], ARRAY['true']))");
        LAKE.run("INSERT INTO ledger VALUES 1");
        LAKE.assertFails("CALL system.restore('s', 'ledger', 0)", NOT_SUPPORTED, "append-only");
        LAKE.assertFails("CALL system.restore('s', 'ledger')", INVALID_PROCEDURE_ARGUMENT, "version or the timestamp");
        LAKE.assertFails(
                "CALL system.restore('s', 'ledger', -1)", SluiceErrorCode.SLUICE_VERSION_NOT_FOUND, "Version -1");
        LAKE.assertFails(
                "CALL system.restore('s', 'ledger', NULL, '2001-01-01 05:00 +02:00')",
                SluiceErrorCode.SLUICE_VERSION_NOT_FOUND,
                "2001-01-01T03:00");
        LAKE.assertFails(
                "CALL system.restore('s', 'ledger', NULL, '2001-02-30')",
                INVALID_PROCEDURE_ARGUMENT,
                "timestamp is '2001-02-30'");
        assertThat(new Log(LAKE.folder("ledger")).commit(2)).doesNotExist();
    }
}
