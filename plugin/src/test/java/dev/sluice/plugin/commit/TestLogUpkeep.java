package dev.sluice.plugin.commit;

import static dev.sluice.plugin.commit.Logs.settle;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import dev.sluice.log.segment.LogFile;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

/** Checksums, checkpoints and cleanup, as far as statements and JMX bear on them. */
final class TestLogUpkeep {
    private static final Lake LAKE = Lake.create();

    private static Path checksum(Log log, long version) {
        return log.file("%020d.crc".formatted(version));
    }

    private static void insert(String table) {
        LAKE.run("INSERT INTO %s VALUES 1".formatted(table));
        settle(LAKE, table);
    }

    /** Checkpoints at 2 and 4, with the commits up to 3 expired. The next insert makes a checkpoint due. */
    private static Log expiring(String table) {
        Log log = Logs.handMade(
                LAKE,
                table,
                Logs.protocol(),
                Map.of("delta.enableExpiredLogCleanup", "true", "delta.checkpointInterval", "2"));
        for (int version = 1; version <= 5; version++) {
            LAKE.run("INSERT INTO %s VALUES 1".formatted(table));
        }
        settle(LAKE, table);
        IntStream.rangeClosed(0, 3).forEach(version -> Logs.age(log.commit(version), 40));
        return log;
    }

    @Test
    void replacingATableKeepsTheStartOfItsTimestamps() {
        String stamped = "extra_properties = MAP(ARRAY['delta.enableInCommitTimestamps'], ARRAY['true'])";
        LAKE.run("CREATE TABLE stamped (id integer)");
        LAKE.run("ALTER TABLE stamped SET PROPERTIES " + stamped);
        LAKE.run("CREATE OR REPLACE TABLE stamped (id integer) WITH (%s)".formatted(stamped));

        assertThat(
                        LAKE.value(
                                "SELECT value FROM \"stamped$properties\" WHERE key = 'delta.inCommitTimestampEnablementVersion'"))
                .isEqualTo("1");
    }

    @Test
    void nothingIsDeletedBehindADamagedCheckpoint() throws JMException {
        Log log = expiring("damaged");
        Log.write(log.file(LogFile.checkpointName(2)), "not Parquet");
        insert("damaged");
        assertThat(log.commit(0)).exists();

        MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
        ObjectName bean = Iterables.getOnlyElement(
                beans.queryNames(new ObjectName("*:type=CatalogStatistics,name=%s,*".formatted(LAKE.catalog())), null));
        assertThat(beans.getAttribute(bean, "LogCleanupsFailed")).isEqualTo(1L);
    }

    @Test
    void aDroppedTableStaysGone() {
        LAKE.run("CREATE TABLE dropped (id integer) WITH (checkpoint_interval = 1)");
        Path folder = LAKE.folder("dropped");
        LAKE.run("INSERT INTO dropped VALUES 1");
        LAKE.with("drop_retention", "0s").run("DROP TABLE dropped");
        LAKE.run("CREATE TABLE later (id integer) WITH (checkpoint_interval = 1)");
        insert("later");
        assertThat(folder).doesNotExist();
    }

    @Test
    void checksumsFollowEveryStatement() {
        LAKE.run("CREATE TABLE busy WITH (deletion_vectors_enabled = true) AS SELECT * FROM (VALUES 1, 2, 3) t(id)");
        Log log = new Log(LAKE.folder("busy"));
        long version = 0;
        for (String statement : List.of(
                "UPDATE busy SET id = 9 WHERE id = 1",
                "DELETE FROM busy WHERE id = 9",
                "ALTER TABLE busy SET PROPERTIES extra_properties = MAP(ARRAY['delta.enableRowTracking'], ARRAY['true'])",
                "CREATE OR REPLACE TABLE busy AS SELECT 'a' name",
                "TRUNCATE TABLE busy")) {
            LAKE.run(statement);
            settle(LAKE, "busy");
            ObjectNode checksum = Log.json(Log.read(checksum(log, ++version)));
            assertThat(checksum.path("numFiles").asLong())
                    .as(statement)
                    .isEqualTo(LAKE.count("SELECT count(*) FROM \"busy$files\""));
            assertThat(checksum.path("tableSizeBytes").asLong())
                    .as(statement)
                    .isEqualTo(LAKE.count(
                            "SELECT coalesce(sum(s), 0) FROM (SELECT DISTINCT \"$path\", \"$file_size\" s FROM busy)"));
        }
    }
}
