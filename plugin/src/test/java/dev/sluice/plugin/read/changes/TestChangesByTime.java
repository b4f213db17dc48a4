package dev.sluice.plugin.read.changes;

import static io.trino.spi.StandardErrorCode.INVALID_FUNCTION_ARGUMENT;

import dev.sluice.log.error.SluiceErrorCode;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import org.junit.jupiter.api.Test;

final class TestChangesByTime {
    @Test
    void rangesThatMeetMissNothingAndRepeatNothing() {
        Lake lake = Lake.create();
        lake.run("CREATE TABLE t WITH (change_data_feed_enabled = true) AS SELECT 0 x");
        lake.run("INSERT INTO t VALUES 1");
        lake.run("INSERT INTO t VALUES 2");
        String changes = "SELECT x FROM TABLE(system.table_changes(schema_name => 's', table_name => 't', %s))";
        String time = "TIMESTAMP '%s'"
                .formatted(lake.value(
                        "SELECT CAST(_commit_timestamp AS varchar) FROM TABLE(system.table_changes('s', 't', 0, 1))"));

        lake.assertRows(changes.formatted("until_timestamp => " + time), "VALUES 0, 1");
        lake.assertRows(changes.formatted("since_timestamp => " + time), "VALUES 2");
        lake.assertRows(changes.formatted("since_version => 0, until_timestamp => " + time), "VALUES 1");
        lake.assertRows(
                changes.formatted("since_timestamp => DATE '2000-01-01', until_timestamp => DATE '3000-01-01'"),
                "VALUES 0, 1, 2");
        lake.assertEmpty(changes.formatted("until_timestamp => DATE '2000-01-01'"));
        lake.assertEmpty(changes.formatted("since_timestamp => DATE '3000-01-01'"));
        lake.assertFails(
                changes.formatted("since_timestamp => DATE '3001-01-01', until_timestamp => DATE '3000-01-01'"),
                INVALID_FUNCTION_ARGUMENT,
                "is before since_timestamp");
        lake.assertFails(
                changes.formatted("since_version => 0, since_timestamp => " + time),
                INVALID_FUNCTION_ARGUMENT,
                "not both");

        lake.run("CALL system.checkpoint('s', 't')");
        Log log = new Log(lake.folder("t"));
        Lake.awaitBackgroundWork(log.table());
        log.delete(log.commit(0));
        lake.assertFails(
                changes.formatted("since_timestamp => DATE '2000-01-01'"),
                SluiceErrorCode.SLUICE_VERSION_NOT_FOUND,
                "no version at or before");
    }
}
