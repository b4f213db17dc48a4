package dev.sluice.plugin.view;

import static dev.sluice.plugin.view.Checks.assertComputed;
import static dev.sluice.plugin.view.Checks.assertStored;
import static dev.sluice.plugin.view.Checks.readsStorage;
import static dev.sluice.plugin.view.Checks.refresh;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.plugin.testing.Lake;
import io.trino.Session;
import io.trino.execution.QueryManager;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.type.TimeZoneKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class TestMaterializedViews {
    private static final String TOTALS = "SELECT k, sum(n) total FROM t GROUP BY k";

    private final Lake lake = Lake.create();

    @BeforeEach
    void createTable() {
        lake.run(
                "CREATE TABLE t WITH (column_mapping_mode = 'name') AS SELECT * FROM (VALUES ('a', 1), ('a', 2), ('b', 3)) t(k, n)");
    }

    private void create(String query) {
        lake.run("CREATE OR REPLACE MATERIALIZED VIEW v AS " + query);
        lake.run("REFRESH MATERIALIZED VIEW v");
    }

    @Test
    void isComputedUntilItIsRefreshedAndOutlastsACompaction() {
        lake.run("CREATE MATERIALIZED VIEW v AS " + TOTALS);
        assertComputed(lake, TOTALS);
        assertThat(refresh(lake)).startsWith("full: it has not been refreshed");
        lake.run("INSERT INTO t VALUES ('c', 4)");
        assertComputed(lake, TOTALS);
        lake.assertRows(
                "SELECT statement, stale_reason, last_fresh_time IS NOT NULL FROM system.table_health WHERE table_name = 'v'",
                "VALUES ('REFRESH MATERIALIZED VIEW \"%s\".\"s\".\"v\"', 'the rows of s.t have changed', true)"
                        .formatted(lake.catalog()));
        assertThat(refresh(lake)).isEqualTo("incremental: rows were appended to s.t");
        assertThat(Checks.last(lake, "ARRAY[source_versions['s.t'], rows_read, rows_written]"))
                .isEqualTo(List.of(1L, 1L, 1L));

        lake.run("ALTER TABLE t EXECUTE optimize");
        lake.run("ALTER TABLE t ADD COLUMN spare int");
        lake.run("REFRESH MATERIALIZED VIEW v");
        assertThat(lake.count("SELECT max(version) FROM \"v$history\"")).isEqualTo(2);
        assertStored(lake.reopen(Map.of()), TOTALS);
    }

    @Test
    void followsItsTableThroughRestoreDropAndSchemaChanges() {
        create(TOTALS);
        for (List<String> change : List.of(
                List.of("DELETE FROM t WHERE n = 1"),
                List.of("CALL system.restore('s', 't', 0)"),
                List.of("CREATE OR REPLACE TABLE t WITH (column_mapping_mode = 'name') AS SELECT 'z' k, 9 n"),
                List.of("ALTER TABLE t DROP COLUMN n", "ALTER TABLE t ADD COLUMN n int"),
                List.of("DROP TABLE t", "CREATE TABLE t AS SELECT 'y' k, 8 n"),
                List.of("ALTER TABLE t RENAME TO other", "CALL system.undrop_table('s', 't')"))) {
            change.forEach(lake::run);
            assertComputed(lake, TOTALS);
            lake.run("REFRESH MATERIALIZED VIEW v");
            assertStored(lake, TOTALS);
        }
    }

    @Test
    void aTransactionSeesItsOwnWritesThroughIt() {
        create(TOTALS);
        Lake transaction = lake.begin();
        transaction.run("INSERT INTO t VALUES ('c', 4)");
        assertComputed(transaction, TOTALS);
        transaction.assertFails("REFRESH MATERIALIZED VIEW v", StandardErrorCode.AUTOCOMMIT_WRITE_CONFLICT, "REFRESH");
    }

    @Test
    void whatCannotBeTrackedIsAlwaysComputed() {
        Map.of(
                        "SELECT k FROM t WHERE random() < 2", "random",
                        "SELECT k FROM t WHERE current_date > DATE '2000-01-01'", "current time",
                        "SELECT \"$path\" file FROM t", "compaction",
                        "SELECT name FROM tpch.tiny.region", "another catalog",
                        "SELECT version FROM \"t$history\"", "more than the tables")
                .forEach((query, reason) -> {
                    lake.run("CREATE OR REPLACE MATERIALIZED VIEW v AS " + query);
                    assertThat(refresh(lake)).contains(reason);
                    assertThat(readsStorage(lake)).as(query).isFalse();
                });
    }

    @Test
    void noReaderGetsTheRowsThatAnotherWouldSee() {
        lake.run("CREATE VIEW own AS SELECT n FROM t WHERE k = current_user");
        for (String definition :
                List.of("AS SELECT n FROM t WHERE k = current_user", "GRACE PERIOD INTERVAL '1' DAY AS TABLE own")) {
            lake.run("CREATE OR REPLACE MATERIALIZED VIEW v " + definition);
            lake.as("a").run("REFRESH MATERIALIZED VIEW v");
            assertComputed(lake.as("b"), "VALUES 3");
            lake.assertRows(
                    "SELECT statement, stale_reason FROM system.table_health WHERE table_name = 'v'",
                    "VALUES (NULL, 'it depends on its reader''s current_user')");
        }
        lake.assertEmpty("TABLE \"v$files\"");
    }

    @Test
    void keepsTheHourThatAZoneRepeats() {
        // 04:30, 05:30 and 06:30 UTC are 00:30, 01:30 and again 01:30 in New York.
        String times = "(TIMESTAMP '2020-11-01 03:30:00 UTC' + n * INTERVAL '1' HOUR) AT TIME ZONE 'America/New_York'";
        create("SELECT %s moment FROM t".formatted(times));
        assertThat(readsStorage(lake)).isTrue();
        lake.assertRows(
                "SELECT to_iso8601(moment) FROM v",
                "VALUES '2020-11-01T00:30:00.000-04:00', '2020-11-01T01:30:00.000-04:00', '2020-11-01T01:30:00.000-05:00'");

        String nested = "SELECT ARRAY[CAST(ROW(%s, n) AS row(moment timestamp with time zone, n int))] a FROM t"
                .formatted(times);
        create(nested + " WHERE n < 3");
        assertStored(lake, nested + " WHERE n < 3");
        assertThatThrownBy(() -> create(nested)).hasMessageContaining("the hour that its zone repeats");
    }

    @Test
    void aReadersLocaleCountsOnlyWhereItShows() {
        Session german =
                Session.builder(lake.session()).setLocale(Locale.GERMANY).build();
        create("SELECT from_unixtime(n) moment FROM t");
        assertThat((String) lake.trino().execute(german, "EXPLAIN TABLE v").getOnlyValue())
                .contains(":s.v@");
        create("SELECT format('%,d', n * 1000) text FROM t WHERE n = 1");
        assertThat(lake.trino().execute(german, "TABLE v").getOnlyValue()).isEqualTo("1.000");
    }

    @Test
    void isNeitherClonedWithItsSchemaNorReplacedByAClone() {
        create(TOTALS);
        lake.run("CALL system.clone_schema('s', 'copy')");
        lake.assertRows("SHOW TABLES FROM copy", "VALUES 't'");
        lake.assertFails(
                "ALTER TABLE t EXECUTE clone(target_schema => 's', target_table => 'v', replace => true)",
                NOT_SUPPORTED,
                "is a materialized view");
        assertStored(lake, TOTALS);
    }

    @Test
    void followsTheViewsThatItReads() {
        lake.run("CREATE VIEW plain AS SELECT * FROM t WHERE n > 1");
        lake.run("CREATE MATERIALIZED VIEW stored GRACE PERIOD INTERVAL '1' DAY AS TABLE plain");
        lake.run("REFRESH MATERIALIZED VIEW stored");
        create("SELECT n FROM stored");
        assertStored(lake, "VALUES 2, 3");
        lake.run("INSERT INTO t VALUES ('c', 4)");
        assertThat(readsStorage(lake)).isFalse();
        refresh(lake);
        assertStored(lake, "VALUES 2, 3, 4");
        lake.run("CREATE OR REPLACE VIEW plain AS SELECT * FROM t WHERE n > 3");
        assertThat(refresh(lake)).isEqualTo("full: the view s.plain was dropped or replaced");
        assertStored(lake, "VALUES 4");
    }

    @Test
    void meansTheSameFromAnotherSchemaAndInEachTimeZone() {
        lake.run("CREATE SCHEMA elsewhere");
        lake.run("CREATE TABLE elsewhere.t AS SELECT 'x' k, 0 n");
        lake.run("CREATE MATERIALIZED VIEW v AS SELECT n, to_unixtime(TIMESTAMP '1970-01-02 00:00:00') seconds FROM t");
        Session tokyo = Session.builder(lake.session())
                .setSchema("elsewhere")
                .setTimeZoneKey(TimeZoneKey.getTimeZoneKey("Asia/Tokyo"))
                .build();
        lake.trino().execute(tokyo, "REFRESH MATERIALIZED VIEW s.v");
        assertThat(lake.trino()
                        .execute(tokyo, "SELECT sum(n * seconds) FROM s.v")
                        .getOnlyValue())
                .isEqualTo(6.0 * 15 * 3600);
        assertComputed(lake, "SELECT n, 86400e0 FROM t");
    }

    @Test
    void itsStorageIsATableThatOnlyRefreshesMayChange() {
        lake.run("CREATE MATERIALIZED VIEW v WITH (location = 'file://%s/v', partitioned_by = ARRAY['k']) AS %s"
                .formatted(lake.root(), TOTALS));
        lake.run("ALTER MATERIALIZED VIEW v SET PROPERTIES checkpoint_interval = 1");
        refresh(lake);
        lake.run("CALL system.maintain('s', 'v')");
        assertStored(lake, TOTALS);
        assertThat((String) lake.value("SHOW CREATE MATERIALIZED VIEW v"))
                .contains("checkpoint_interval = 1", "location = ", "partitioned_by", "sum(n) total");
        assertThat(lake.run("DESCRIBE v").getRowCount()).isEqualTo(2);
        lake.assertFails("ALTER TABLE v ADD COLUMN x int", NOT_SUPPORTED, "is a materialized view");
        lake.assertFails("CREATE OR REPLACE TABLE v AS SELECT 1 x", NOT_SUPPORTED, "is a materialized view");
        lake.assertFails(
                "CREATE OR REPLACE MATERIALIZED VIEW t AS SELECT 1 x",
                StandardErrorCode.ALREADY_EXISTS,
                "not a materialized view");

        lake.register("folder", lake.root().resolve("v"));
        lake.assertRows("SELECT k, total FROM folder", TOTALS);
        lake.run("INSERT INTO folder (k, total) VALUES ('x', 0)");
        assertComputed(lake, TOTALS);
        assertThat(refresh(lake)).startsWith("full: something other than a refresh");

        lake.run("INSERT INTO t VALUES ('', 5)");
        assertThatThrownBy(() -> refresh(lake)).hasMessageContaining("cannot hold an empty string");
        assertComputed(lake, TOTALS);
    }

    @Test
    void aRefreshThatLosesARaceLeavesTheWinnersRows() {
        lake.run("CREATE MATERIALIZED VIEW v AS SELECT n FROM t");
        refresh(lake);
        lake.run("INSERT INTO t VALUES ('c', 4)");
        AtomicBoolean raced = new AtomicBoolean();
        Lake loser = lake.watching(Map.of(), "newOutputFile", _ -> {
            if (!raced.getAndSet(true)) {
                lake.run("REFRESH MATERIALIZED VIEW v");
            }
        });
        loser.assertFails("REFRESH MATERIALIZED VIEW v", TRANSACTION_CONFLICT, "s.v");
        assertStored(lake, "VALUES 1, 2, 3, 4");
    }

    @Test
    void aKilledRefreshLeavesItsChangeToTheNext() {
        create(TOTALS);
        lake.run("INSERT INTO t VALUES ('a', 4)");
        QueryManager queries = lake.trino().getCoordinator().getQueryManager();
        String statement = "REFRESH MATERIALIZED VIEW v -- " + lake.catalog();
        Lake killed = lake.watching(Map.of(), "newInputFile", file -> {
            if (file.path().endsWith(".parquet")) {
                queries.getQueries().stream()
                        .filter(query -> query.getQuery().equals(statement))
                        .forEach(query -> queries.cancelQuery(query.getQueryId()));
            }
        });
        assertThatThrownBy(() -> killed.run(statement)).hasMessageContaining("canceled");
        assertComputed(lake, TOTALS);
        assertThat(refresh(lake)).startsWith("incremental");
        assertStored(lake, TOTALS);
    }

    @Test
    void holdsWhatItsOwnerSeesWhoeverRefreshes() throws IOException {
        Path rules = Files.writeString(lake.root().resolve("rules.json"), """
                {"tables": [
                  {"user": "blind", "table": "t", "privileges": []},
                  {"user": "narrow", "table": "t", "privileges": ["SELECT", "GRANT_SELECT"], "filter": "k = 'a'"},
                  {"user": "masked", "privileges": ["SELECT", "UPDATE"], "columns": [{"name": "total", "mask": "0"}]},
                  {"privileges": ["SELECT", "GRANT_SELECT", "INSERT", "UPDATE", "DELETE", "OWNERSHIP"]}]}""");
        Lake guarded = lake.reopen(Map.of("delta.security", "FILE", "security.config-file", rules.toString()));
        guarded.as("owner").run("CREATE MATERIALIZED VIEW v AS " + TOTALS);
        assertThat(refresh(guarded.as("narrow"))).startsWith("full");
        assertStored(guarded, TOTALS);
        lake.run("INSERT INTO t VALUES ('c', 4)");
        guarded.as("masked")
                .assertFails("REFRESH MATERIALIZED VIEW v", StandardErrorCode.PERMISSION_DENIED, "column mask");
        assertThat(refresh(guarded.as("blind"))).startsWith("incremental");
        assertStored(guarded, TOTALS);

        // The owner's filter counts, also one that came after the refresh.
        lake.as("narrow").run("CREATE OR REPLACE MATERIALIZED VIEW v AS " + TOTALS);
        refresh(lake);
        assertComputed(guarded, "VALUES ('a', BIGINT '3')");
        assertThat(refresh(guarded)).contains("narrow reads s.t through a row filter");
        assertComputed(lake, TOTALS);
    }
}
