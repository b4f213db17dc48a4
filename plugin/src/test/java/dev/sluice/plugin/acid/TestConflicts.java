package dev.sluice.plugin.acid;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.ObjectStore;
import io.trino.testing.MaterializedResult;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What each statement declares that it read and wrote; the rules themselves are tested in the log's module. The loser has
 * worked out its change, and the winner commits from another cluster just before it does.
 */
final class TestConflicts {
    private static final ObjectStore STORE = new ObjectStore();
    private static final AtomicReference<Runnable> BEFORE_COMMIT = new AtomicReference<>();
    private static final AtomicInteger TABLES = new AtomicInteger();
    private static final Lake WINNER = Lake.create(Map.of(), _ -> STORE.direct());
    private static final Lake LOSER = WINNER.reopen(
            Map.of(),
            _ -> STORE.through(request -> {
                if (request.isCommit()) {
                    BEFORE_COMMIT.getAndSet(() -> {}).run();
                }
                return request.send().call();
            }));

    /** Two files with the ids 1, 2 and 11, 12, and no partitions. */
    private static String create(String properties) {
        String table = "t" + TABLES.incrementAndGet();
        WINNER.run(
                "CREATE TABLE %s (id, v) WITH (location = 'memory:///%s', extra_properties = MAP_FROM_ENTRIES(ARRAY[%s])) AS VALUES (1, 0), (2, 0)"
                        .formatted(table, table, properties));
        WINNER.run("INSERT INTO %s VALUES (11, 0), (12, 0)".formatted(table));
        return table;
    }

    private static String settings(boolean deletionVectors, String isolation) {
        return "('delta.enableDeletionVectors', '%s'), ('delta.isolationLevel', '%s')"
                .formatted(deletionVectors, isolation);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | Serializable      | UPDATE t SET v = 1 WHERE id = 1 | UPDATE t SET v = 2 WHERE id = 11                | (1, 1), (2, 0), (11, 2), (12, 0)
            false | Serializable      | UPDATE t SET v = 1 WHERE id = 1 | DELETE FROM t WHERE id > 10                     | (1, 1), (2, 0)
            false | Serializable      | DELETE FROM t WHERE id > 1      | INSERT INTO t VALUES (5, 5)                     | (1, 0), (5, 5)
            false | Serializable      | INSERT INTO t VALUES (20, 0)    | UPDATE t SET v = 2 WHERE id < 5                 | (1, 2), (2, 2), (11, 0), (12, 0), (20, 0)
            true  | WriteSerializable | INSERT INTO t VALUES (3, 0)     | DELETE FROM t WHERE id < 12                     | (3, 0), (12, 0)
            true  | Serializable      | DELETE FROM t WHERE id = 1      | MERGE INTO t USING (VALUES 12) s (k) ON id = k WHEN MATCHED THEN DELETE | (2, 0), (11, 0)
            """)
    void independentChangesBothLand(
            boolean deletionVectors, String isolation, String winner, String loser, String rows) {
        String table = create(settings(deletionVectors, isolation));
        BEFORE_COMMIT.set(() -> WINNER.run(on(table, winner)));
        LOSER.run(on(table, loser));
        WINNER.assertRows("TABLE " + table, "VALUES " + rows);
        WINNER.assertRows(
                "SELECT read_version FROM \"%s$history\" WHERE version = 3".formatted(table), "VALUES BIGINT '1'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            false | WriteSerializable | DELETE FROM t WHERE id = 1                  | DELETE FROM t WHERE id = 2                | DELETE      | same file
            true  | WriteSerializable | UPDATE t SET v = v + 1 WHERE id = 1         | UPDATE t SET v = v + 1 WHERE id = 1       | UPDATE      | same row
            false | WriteSerializable | UPDATE t SET id = 12 WHERE id = 1           | UPDATE t SET v = 1 WHERE id = 12          | UPDATE      | added rows
            false | Serializable      | INSERT INTO t VALUES (3, 0)                 | DELETE FROM t WHERE id < 5                | WRITE       | added rows
            false | WriteSerializable | INSERT INTO t SELECT max(id) + 1, 0 FROM t  | INSERT INTO t SELECT max(id) + 1, 0 FROM t | WRITE       | added rows
            false | WriteSerializable | DELETE FROM t WHERE id > 10                 | INSERT INTO t SELECT id + 50, v FROM t    | DELETE      | removed a file
            false | WriteSerializable | ALTER TABLE t ADD COLUMN w integer          | INSERT INTO t VALUES (3, 0)               | ADD COLUMNS | metadata
            false | WriteSerializable | CREATE OR REPLACE TABLE t AS SELECT 1 other | INSERT INTO t VALUES (3, 0)               | CREATE OR REPLACE TABLE AS SELECT | metadata
            false | WriteSerializable | INSERT INTO t VALUES (3, 0)                 | CREATE OR REPLACE TABLE t AS SELECT 1 other | WRITE     | added rows
            false | WriteSerializable | ALTER TABLE t EXECUTE add_constraint('small', 'v < 5') | INSERT INTO t VALUES (3, 9)    | ADD CONSTRAINT | changed the table
            false | WriteSerializable | INSERT INTO t VALUES (3, 9)                 | ALTER TABLE t EXECUTE add_constraint('small', 'v < 5') | WRITE | added rows
            false | WriteSerializable | ALTER TABLE t SET PROPERTIES extra_properties = MAP(ARRAY['delta.enableRowTracking'], ARRAY['true']) | INSERT INTO t VALUES (3, 0) | SET TBLPROPERTIES | changed the table
            false | WriteSerializable | INSERT INTO t VALUES (3, 0)                 | ALTER TABLE t SET PROPERTIES extra_properties = MAP(ARRAY['delta.enableRowTracking'], ARRAY['true']) | WRITE | added rows
            """)
    void theLoserFailsAndRemovesOnlyItsOwnFiles(
            boolean deletionVectors, String isolation, String winner, String loser, String operation, String reason) {
        String table = create(settings(deletionVectors, isolation));
        String location = "memory:///" + table;
        Set<String> kept = new TreeSet<>(STORE.dataFiles(location));
        AtomicReference<MaterializedResult> rows = new AtomicReference<>();
        BEFORE_COMMIT.set(() -> {
            Set<String> before = STORE.dataFiles(location);
            WINNER.run(on(table, winner));
            kept.addAll(Sets.difference(STORE.dataFiles(location), before));
            rows.set(WINNER.run("TABLE " + table));
        });
        LOSER.assertFails(
                on(table, loser), TRANSACTION_CONFLICT, "s." + table, "Version 2 (%s)".formatted(operation), reason);
        assertThat(STORE.dataFiles(location)).isEqualTo(kept);
        assertThat(LOSER.run("TABLE " + table).getMaterializedRows())
                .containsExactlyInAnyOrderElementsOf(rows.get().getMaterializedRows());
    }

    @Test
    void aNotNullColumnAndRowsWithoutItNeverBothLand() {
        WINNER.run("CREATE TABLE empty (id integer) WITH (location = 'memory:///empty')");
        String alter = "ALTER TABLE empty ADD COLUMN w integer NOT NULL";
        String insert = "INSERT INTO empty VALUES 1";
        BEFORE_COMMIT.set(() -> WINNER.run(insert));
        LOSER.assertFails(alter, TRANSACTION_CONFLICT, "Version 1 (WRITE)", "added rows");

        WINNER.run("TRUNCATE TABLE empty");
        BEFORE_COMMIT.set(() -> WINNER.run(alter));
        LOSER.assertFails(insert, TRANSACTION_CONFLICT, "Version 3 (ADD COLUMNS)");
        WINNER.assertEmpty("SELECT w FROM empty");
    }

    @Test
    void aBlindAppendStopsAnInsertThatReadItsRangeOnlyUnderSerializable() {
        String insert = "INSERT INTO t SELECT CAST(count(v) AS integer) + 100, 0 FROM t WHERE id < 10";
        String relaxed = create(settings(false, "WriteSerializable"));
        BEFORE_COMMIT.set(() -> WINNER.run(on(relaxed, "INSERT INTO t VALUES (5, 0)")));
        LOSER.run(on(relaxed, insert));
        WINNER.assertRows(
                "SELECT is_blind_append FROM \"%s$history\" WHERE version = 3".formatted(relaxed), "VALUES false");

        String strict = create(settings(false, "Serializable"));
        BEFORE_COMMIT.set(() -> WINNER.run(on(strict, "INSERT INTO t VALUES (50, 0)")));
        LOSER.run(on(strict, insert));
        BEFORE_COMMIT.set(() -> WINNER.run(on(strict, "INSERT INTO t VALUES (5, 0)")));
        LOSER.assertFails(on(strict, insert), TRANSACTION_CONFLICT, "Version 4 (WRITE)");
    }

    @Test
    void theLoserOfVersionZeroLeavesTheWinnersFiles() {
        BEFORE_COMMIT.set(() -> WINNER.run("CREATE TABLE first WITH (location = 'memory:///contested') AS SELECT 1 x"));
        LOSER.assertFails(
                "CREATE TABLE second WITH (location = 'memory:///contested') AS SELECT 2 x",
                TRANSACTION_CONFLICT,
                "s.second",
                "memory:///contested");
        WINNER.assertRows("TABLE first", "VALUES 1");
        assertThat(STORE.dataFiles("memory:///contested")).hasSize(1);
        WINNER.assertEmpty("SHOW TABLES LIKE 'second'");
    }

    private static String on(String table, String statement) {
        return statement.replaceAll("\\bt\\b", table);
    }
}
