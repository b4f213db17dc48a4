package dev.sluice.plugin.rules;

import static dev.sluice.plugin.rules.TestConstraints.add;
import static io.trino.spi.StandardErrorCode.CONFIGURATION_INVALID;
import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Suppliers;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.testing.TestingTables;
import dev.sluice.plugin.testing.Handmade;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import dev.sluice.plugin.write.rules.ZoneCheck;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TestExpressionZone {
    private static final String SETTING = "delta.expression-time-zone";
    private static final Lake UTC = Lake.create();
    private static final Supplier<Lake> TOKYO = Suppliers.memoize(() -> UTC.reopen(Map.of(SETTING, "Asia/Tokyo")));
    /** The next morning in Tokyo. */
    private static final String LATE = "TIMESTAMP '2024-03-01 23:30:00 UTC'";

    private static Log partitioned(String table, String type, String expression) {
        return new SparkTable(
                        UTC,
                        table,
                        "(k integer, ts timestamp(6) with time zone, g %s) WITH (partitioned_by = ARRAY['g'])"
                                .formatted(type))
                .generated(2, expression)
                .register();
    }

    private static String insert(String table) {
        return "INSERT INTO %s (k, ts) VALUES (1, %s)".formatted(table, LATE);
    }

    /** Commits another engine's file, which no test reads. Later versions have later files. */
    private static void foreignFile(Log log, long version, String partition, String min, String max, boolean tight) {
        ObjectNode statistics = LogJson.newObject().put("numRecords", 2).put("tightBounds", tight);
        statistics.putObject("minValues").put("ts", min);
        statistics.putObject("maxValues").put("ts", max);
        statistics.putObject("nullCount").put("ts", 0);
        ObjectNode add = LogJson.newObject()
                .put("path", "part-%05d.c000.snappy.parquet".formatted(version))
                .put("size", 100)
                .put("modificationTime", 1_700_000_000_000L + version)
                .put("dataChange", true)
                .put("stats", statistics.toString());
        add.putObject("partitionValues").put("g", partition);
        log.writeCommit(version, Handmade.add(add));
    }

    private static void foreignRow(Log log, long version, String day, String time) {
        foreignFile(log, version, day, time, time, true);
    }

    @Test
    void rulesAreEvaluatedInTheCatalogsZone() {
        Lake tokyo = TOKYO.get();
        new SparkTable(
                        UTC,
                        "local",
                        "(k integer, ts timestamp(6) with time zone, day date, hour integer) WITH (partitioned_by = ARRAY['day'])")
                .note(1, "CURRENT_DEFAULT", "TIMESTAMP '2024-05-01 00:00:00'")
                .generated(2, "CAST(ts AS DATE)")
                .generated(3, "hour(ts)")
                .register();
        tokyo.run(insert("local"));
        tokyo.run("INSERT INTO local (k) VALUES 2");
        tokyo.run("UPDATE local SET ts = ts + INTERVAL '1' HOUR WHERE k = 1");
        tokyo.assertRows(
                "SELECT ts, day, hour FROM local",
                "VALUES (TIMESTAMP '2024-03-02 00:30:00.000000 UTC', DATE '2024-03-02', 9), (TIMESTAMP '2024-04-30 15:00:00.000000 UTC', DATE '2024-05-01', 0)");

        tokyo.run(add("local", "recent", "ts >= '2024-03-02 09:00:00'"));
        tokyo.assertFails(insert("local"), CONSTRAINT_VIOLATION, "recent", "Asia/Tokyo", SETTING);
        tokyo.assertFails(
                "CREATE TABLE made WITH (extra_properties = MAP(ARRAY['delta.constraints.c'], ARRAY['day(ts) = 1'])) AS SELECT %s AS ts"
                        .formatted(LATE),
                CONSTRAINT_VIOLATION,
                "Asia/Tokyo");
        assertThatThrownBy(() -> UTC.reopen(Map.of(SETTING, "Asia/Kyoto"))).hasMessageContaining(SETTING);
    }

    @Test
    void partitionValuesThatNameNoZoneAreInIt() throws IOException {
        Lake tokyo = TOKYO.get();
        String source = TestRowsAsRead.parquet(UTC, "plain", "SELECT 1 AS k");
        Path root = UTC.root().resolve("hive");
        Files.copy(
                Path.of(URI.create(source)).resolve("rows.parquet"),
                Files.createDirectories(root.resolve("p=2024-03-02 08%3A30%3A00"))
                        .resolve("rows.parquet"));
        UTC.run("CREATE TABLE timed (k integer, p timestamp(6) with time zone) WITH (partitioned_by = ARRAY['p'])");
        tokyo.run("ALTER TABLE timed EXECUTE copy_into(location => 'file://%s')".formatted(root));
        UTC.assertRows("SELECT k FROM timed WHERE p = " + LATE, "VALUES 1");

        Log log = new Log(UTC.folder("timed"));
        ObjectNode file = log.action(1, "add");
        ObjectNode zoneless = file.deepCopy().put("path", "zoneless.parquet");
        zoneless.putObject("partitionValues").put("p", "2024-03-02 08:30:00");
        Files.copy(
                log.table().resolve(URI.create(file.get("path").asText()).getPath()),
                log.table().resolve("zoneless.parquet"));
        log.writeCommit(2, Handmade.remove(file), Handmade.add(zoneless));

        String late = "VALUES TIMESTAMP '2024-03-01 23:30:00.000000 UTC'";
        tokyo.assertRows("SELECT p FROM timed WHERE k + 1 = 2 AND p = " + LATE, late);
        tokyo.assertRows("SELECT max(p) FROM timed", late);
        tokyo.assertRows("SELECT partition.p FROM \"timed$partitions\"", late);
        UTC.assertRows("SELECT p FROM timed", "VALUES TIMESTAMP '2024-03-02 08:30:00.000000 UTC'");
        tokyo.run("UPDATE timed SET k = hour(p)");
        tokyo.assertRows("SELECT k, p FROM timed", "VALUES (23, TIMESTAMP '2024-03-01 23:30:00.000000 UTC')");
    }

    @Test
    void everyWriteThatWouldUseTheWrongZoneIsRefused() throws IOException {
        Log log = partitioned("guarded", "date", "CAST(ts AS DATE)");
        TOKYO.get().run(insert("guarded"));
        String source = TestRowsAsRead.parquet(UTC, "arrivals", "SELECT 2 AS k, %s AS ts".formatted(LATE));
        for (String statement : List.of(
                insert("guarded"),
                "UPDATE guarded SET ts = " + LATE,
                "MERGE INTO guarded t USING (VALUES 2) s(k) ON t.k = s.k WHEN NOT MATCHED THEN INSERT (k, ts) VALUES (s.k, %s)"
                        .formatted(LATE),
                "ALTER TABLE guarded EXECUTE copy_into(location => '%s')".formatted(source),
                add("guarded", "c", "hour(ts) > 0"))) {
            UTC.assertFails(statement, CONFIGURATION_INVALID, SETTING + " is UTC", "column g");
        }
        assertThat(log.commit(2)).doesNotExist();
        assertThat(SparkTable.dataFiles(log)).hasSize(1);

        UTC.run("UPDATE guarded SET k = 5");
        UTC.assertRows("SELECT k, g FROM guarded", "VALUES (5, DATE '2024-03-02')");
        UTC.run("DELETE FROM guarded WHERE k = 5");
        UTC.run(insert("guarded"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            day_low     | date    | CAST(ts AS DATE)           | 2024-03-02 | 2024-03-01T15:00:00.000Z      | 2024-03-02T10:00:00.000Z      | true  | true
            day_high    | date    | to_date(ts)                | 2024-03-01 | 2024-03-01T10:00:00.000Z      | 2024-03-02T03:00:00.000Z      | true  | true
            day_fits    | date    | CAST(ts AS DATE)           | 2024-03-01 | 2024-03-01T00:00:00.000Z      | 2024-03-01T23:59:59.999Z      | true  | false
            rounded_up  | date    | CAST(ts AS DATE)           | 2024-03-01 | 2024-03-01T10:00:00.000Z      | 2024-03-02T00:00:00.000Z      | true  | false
            loose       | date    | CAST(ts AS DATE)           | 2024-03-02 | 2024-03-01T15:00:00.000Z      | 2024-03-02T10:00:00.000Z      | false | false
            loose_apart | date    | CAST(ts AS DATE)           | 2024-03-02 | 2024-03-01T15:00:00.000Z      | 2024-03-01T20:00:00.000Z      | false | true
            no_zone     | date    | CAST(ts AS DATE)           | 2020-01-01 | 2024-03-01T10:00:00.000Z      | 2024-03-01T10:00:00.000Z      | true  | false
            printed     | date    | CAST(ts AS DATE)           | 2024-03-01 | 2024-03-01T12:00:00.000+09:00 | 2024-03-01T13:00:00.000+09:00 | true  | true
            compacted   | date    | CAST(ts AS DATE)           | 2024-03-01 | 2024-03-01T12:00:00.000+09:00 | 2024-03-02T08:00:00.000+09:00 | true  | false
            hours       | integer | hour(ts)                   | 19         | 2024-03-01T10:00:00.000Z      | 2024-03-05T10:30:00.000Z      | true  | true
            text        | varchar | date_format(ts, 'yyyy-MM') | 2024-03    | 2024-02-29T20:00:00.000Z      | 2024-03-05T10:30:00.000Z      | true  | true
            unzoned     | bigint  | unix_seconds(ts)           | 1709262000 | 2024-03-01T12:00:00.000+09:00 | 2024-03-01T12:00:00.000+09:00 | true  | false
            zoneless    | timestamp(6) with time zone | date_trunc('hour', ts) | 2024-03-01 19:00:00 | 2024-03-01T10:00:00.000Z | 2024-03-01T10:30:00.000Z | true | true
            """)
    void aFileShowsItsZone(
            String name,
            String type,
            String expression,
            String partition,
            String min,
            String max,
            boolean tight,
            boolean refutesUtc) {
        String table = "shown_" + name;
        foreignFile(partitioned(table, type, expression), 1, partition, min, max, tight);
        if (refutesUtc) {
            UTC.assertFails(insert(table), CONFIGURATION_INVALID, SETTING);
        } else {
            assertThat(UTC.run(insert(table)).getUpdateCount()).hasValue(1);
        }
    }

    @Test
    void anOffsetThatWasPrintedWithoutItsSecondsFitsItsZone() {
        // Tokyo was 9:18:59 ahead until 1888.
        foreignRow(partitioned("early", "date", "CAST(ts AS DATE)"), 1, "1800-01-01", "1800-01-01T12:00:00.000+09:18");
        UTC.assertFails(insert("early"), CONFIGURATION_INVALID, SETTING);
        assertThat(TOKYO.get().run(insert("early")).getUpdateCount()).hasValue(1);
    }

    @Test
    void rowsAreNotChosenByPartitionValuesInTheWrongZone() {
        Log log = new SparkTable(
                        UTC,
                        "hourly",
                        "(k integer, ts timestamp(6) with time zone, g timestamp(6) with time zone) WITH (partitioned_by = ARRAY['g'])")
                .register();
        foreignRow(log, 1, "2024-03-01T23:00:00.000000Z", "2024-03-02T08:30:00.000+09:00");
        String delete = "DELETE FROM hourly WHERE g < TIMESTAMP '2024-03-02 00:00:00 UTC'";
        assertThat(UTC.run(delete).getUpdateCount()).hasValue(2);

        foreignRow(log, 3, "2024-03-02 08:00:00", "2024-03-02T08:30:00.000+09:00");
        UTC.assertFails(delete, CONFIGURATION_INVALID, SETTING, "partition values", "UTC+09:00");
        UTC.assertFails("UPDATE hourly SET k = hour(g)", CONFIGURATION_INVALID, SETTING);
        UTC.run(insert("hourly"));
        assertThat(TOKYO.get().run(delete).getUpdateCount()).hasValue(2);
    }

    @Test
    void theFileListIsLoadedOnlyForTheFirstCheck() {
        Log log = partitioned("busy", "date", "CAST(ts AS DATE)");
        ZoneCheck check = new ZoneCheck();
        List<Long> loaded = new ArrayList<>();
        for (long version = 1; version <= 4; version++) {
            foreignRow(log, version, "2024-03-01", "2024-03-01T23:00:00.000Z");
            if (version != 3) {
                Snapshot snapshot = TestingTables.snapshots().latest(log.open());
                check.beforeNewRows(snapshot);
                snapshot.knownTotals().ifPresent(_ -> loaded.add(snapshot.version()));
            }
        }
        assertThat(loaded).containsExactly(1L);
    }

    @Test
    void nestedInputsAndConstraintsShowItToo() {
        new SparkTable(UTC, "deep", "(r row(k integer, ts timestamp(6) with time zone), g date)")
                .generated(1, "CAST(r.ts AS DATE)")
                .register();
        String nested = "INSERT INTO deep (r) SELECT ROW(1, %s)".formatted(LATE);
        TOKYO.get().run(nested);
        UTC.assertFails(nested, CONFIGURATION_INVALID, SETTING);

        new SparkTable(UTC, "office", "(k integer, ts timestamp(6) with time zone)")
                .constraint("open", "hour(ts) BETWEEN 8 AND 17")
                .register();
        TOKYO.get().run(insert("office"));
        UTC.assertFails(insert("office"), CONFIGURATION_INVALID, SETTING, "constraint open");
    }

    @Test
    void whereFilesDisagreeTheOtherEnginesNewestDecide() {
        Log log = partitioned("mixed", "date", "CAST(ts AS DATE)");
        UTC.run(insert("mixed"));
        foreignRow(log, 2, "2024-03-01", "2024-03-01T12:00:00.000+09:00");
        UTC.assertFails(insert("mixed"), CONFIGURATION_INVALID, SETTING, "UTC+09:00");
        TOKYO.get().run(insert("mixed"));

        // The first fits both zones, and so changes nothing.
        foreignRow(log, 4, "2024-03-05", "2024-03-05T03:00:00.000Z");
        UTC.assertFails(insert("mixed"), CONFIGURATION_INVALID, SETTING);
        foreignRow(log, 5, "2024-03-05", "2024-03-05T23:00:00.000Z");
        TOKYO.get().assertFails(insert("mixed"), CONFIGURATION_INVALID, SETTING + " is Asia/Tokyo");
        UTC.run(insert("mixed"));
    }
}
