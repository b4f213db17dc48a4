package dev.sluice.plugin.acid;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import dev.sluice.log.segment.LogFile;
import dev.sluice.plugin.commit.Logs;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import io.trino.testing.MaterializedRow;
import java.lang.management.ManagementFactory;
import java.util.List;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

/** What other writers leave in a table outlives Sluice's statements and checkpoints. */
final class TestCarriedState {
    private static final Lake LAKE = Lake.create();

    private static Log create(String table, String properties, String rows) {
        LAKE.run("CREATE TABLE %s (x) WITH (%s) AS VALUES %s".formatted(table, properties, rows));
        return new Log(LAKE.folder(table));
    }

    private static void checkpoint(String table) {
        LAKE.run("CALL system.checkpoint('s', '%s')".formatted(table));
    }

    /** Leaves the newest checkpoint as all that is known of a table. */
    private static void forgetHistory(String table, Log log, long lastVersion) {
        checkpoint(table);
        Logs.settle(LAKE, table);
        log.deleteCommits(0, lastVersion - 1);
        LAKE.run("CALL system.flush_metadata_cache()");
    }

    @Test
    void theHintNeverMovesBackwards() {
        Log log = create("hinted", "checkpoint_interval = 100", "1");
        LAKE.run("INSERT INTO hinted VALUES 2");
        Log.write(log.file("_last_checkpoint"), "{\"version\":7}");
        checkpoint("hinted");
        assertThat(log.file(LogFile.checkpointName(1))).exists();
        assertThat(log.file("_last_checkpoint")).hasContent("{\"version\":7}");
    }

    @Test
    void anUnknownWriterFeatureGetsNoCheckpoint() {
        Log log = create("unknown", "checkpoint_interval = 100", "1");
        log.writeCommit(1, Logs.protocol("futureState"));
        LAKE.assertFails("CALL system.checkpoint('s', 'unknown')", SLUICE_UNSUPPORTED_FEATURE, "futureState");
        assertThat(log.file(LogFile.checkpointName(1))).doesNotExist();
    }

    @Test
    void structStatisticsAndOddBoundsPassThroughCheckpoints() {
        Log log = create(
                "bounded", "extra_properties = MAP(ARRAY['delta.checkpoint.writeStatsAsJson'], ARRAY['false'])", "1e0");
        LAKE.run("INSERT INTO bounded VALUES infinity(), nan()");
        log.edit(
                1,
                "add",
                file -> file.put(
                        "stats",
                        "{\"numRecords\":2,\"minValues\":{\"x\":\"Infinity\"},\"maxValues\":{\"x\":\"NaN\"},\"nullCount\":{\"x\":0}}"));
        forgetHistory("bounded", log, 1);
        LAKE.run("INSERT INTO bounded VALUES 2e0");
        checkpoint("bounded");
        log.delete(log.commit(1), log.file(LogFile.checkpointName(1)));
        LAKE.run("CALL system.flush_metadata_cache()");

        assertThat(LAKE.metrics("SELECT x FROM bounded WHERE x = 2").get("filesPrunedByStatistics"))
                .isPositive();
        LAKE.assertRows("SELECT CAST(x AS varchar) FROM bounded WHERE x <> 2", "VALUES '1.0E0', 'Infinity', 'NaN'");
    }

    @Test
    void aVectorCountsInEveryAnswerAndGoesWithItsFile() {
        Log log = create("vectored", "deletion_vectors_enabled = true", "1, 2, 3, NULL");
        LAKE.run("DELETE FROM vectored WHERE x = 1 OR x IS NULL");
        LAKE.run("ALTER TABLE vectored SET PROPERTIES deletion_vectors_enabled = false");
        JsonNode vector = log.action(1, "add").get("deletionVector");
        forgetHistory("vectored", log, 2);

        LAKE.assertRows("SELECT count(*), count(x), min(x) FROM vectored", "VALUES (BIGINT '2', BIGINT '2', 2)");
        LAKE.assertEmpty("SELECT x FROM vectored WHERE x IS NULL");
        LAKE.run("ANALYZE vectored WITH (mode = 'full_refresh')");
        List<MaterializedRow> statistics = LAKE.run("SHOW STATS FOR vectored").getMaterializedRows();
        assertThat((double) statistics.getFirst().getField(2))
                .as("an estimate of distinct values")
                .isBetween(1.5, 2.0);
        assertThat(statistics.getLast().getField(4)).as("rows").isEqualTo(2.0);

        LAKE.run("TRUNCATE TABLE vectored");
        assertThat(log.action(3, "remove").get("deletionVector")).isEqualTo(vector);
        LAKE.assertEmpty("TABLE vectored");
    }

    /** Spark leaves such a column in the files that it rewrites under a change feed. */
    @Test
    void aChangeTypeColumnInADataFileMeansNothing() {
        LAKE.run("CREATE TABLE extra (x, _change_type) AS VALUES (1, 'delete'), (2, NULL)");
        Log log = new Log(LAKE.folder("extra"));
        log.edit(0, "metaData", metadata -> {
            ObjectNode schema = Log.json(metadata.get("schemaString").asText());
            schema.withArrayProperty("fields").remove(1);
            metadata.put("schemaString", schema.toString());
        });
        LAKE.run("CALL system.flush_metadata_cache()");
        LAKE.assertRows("TABLE extra", "VALUES 1, 2");
        LAKE.assertRows(
                "SELECT x, _change_type FROM TABLE(system.table_changes('s', 'extra'))",
                "VALUES (1, 'insert'), (2, 'insert')");
    }

    @Test
    void aCheckpointThatFailsIsCountedAndFailsNoStatement() throws JMException {
        Lake lake = Lake.create();
        lake.run("CREATE TABLE blocked (x) WITH (checkpoint_interval = 1) AS VALUES 1");
        Log.write(new Log(lake.folder("blocked")).file(LogFile.checkpointName(1) + "/in the way"), "");
        lake.run("INSERT INTO blocked VALUES 2");
        Logs.settle(lake, "blocked");
        MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
        ObjectName bean = Iterables.getOnlyElement(
                beans.queryNames(new ObjectName("*:type=CatalogStatistics,name=%s,*".formatted(lake.catalog())), null));
        assertThat(beans.getAttribute(bean, "CheckpointsFailed")).isEqualTo(1L);
        lake.assertRows("TABLE blocked", "VALUES 1, 2");
    }
}
