package dev.sluice.plugin.rules;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static java.util.Locale.ENGLISH;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.sluice.log.expression.Defaults;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import io.trino.spi.StandardErrorCode;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class TestComputedColumns {
    private static final Lake LAKE = Lake.create();
    private static final String DEFAULT = "CURRENT_DEFAULT";

    private static long mark(Log log, long version) {
        return SparkTable.fieldMetadata(log, version, 0)
                .get("delta.identity.highWaterMark")
                .asLong();
    }

    @Test
    void generatedColumnsAreComputedOrChecked() {
        new SparkTable(
                        LAKE,
                        "events",
                        "(ts timestamp(6) with time zone, price decimal(10, 2), day date NOT NULL, gross decimal(14, 4)) WITH (partitioned_by = ARRAY['day'])")
                .generated(2, "CAST ( ts AS DATE )")
                .generated(3, "price * 1.19")
                .register();
        LAKE.run("INSERT INTO events (price, ts) VALUES (10.01, TIMESTAMP '2024-03-01 00:30:00 +01:00')");
        LAKE.run("INSERT INTO events VALUES (TIMESTAMP '2024-03-01 00:00:00 UTC', NULL, DATE '2024-03-01', NULL)");
        LAKE.assertRows(
                "SELECT day, gross FROM events",
                "VALUES (DATE '2024-02-29', CAST(11.9119 AS decimal(14, 4))), (DATE '2024-03-01', NULL)");
        LAKE.assertFails(
                "INSERT INTO events (ts, day) VALUES (TIMESTAMP '2024-03-01 00:00:00 UTC', DATE '2024-03-02')",
                CONSTRAINT_VIOLATION,
                "column day",
                "gives 2024-03-01, not 2024-03-02");
        LAKE.assertFails("INSERT INTO events (price) VALUES 1", CONSTRAINT_VIOLATION, "NOT NULL column: day");
    }

    @Test
    void columnsOfOneInputAreUpdatedTogether() {
        // Without statistics, nothing shows that the rows come from another zone.
        SparkTable table = new SparkTable(
                LAKE,
                "zoned",
                "(ts timestamp(6) with time zone, day date, hour integer, k integer) WITH (extra_properties = MAP(ARRAY['delta.dataSkippingNumIndexedCols'], ARRAY['0']))");
        Log log = table.register();
        // As a writer in Tokyo computes them.
        LAKE.run("INSERT INTO zoned VALUES (TIMESTAMP '2024-03-01 23:30:00 UTC', DATE '2024-03-02', 8, 0)");
        table.generated(1, "CAST(ts AS DATE)").generated(2, "HOUR(ts)");
        log.writeCommit(2, Log.line("metaData", log.action(0, "metaData")));

        LAKE.run("UPDATE zoned SET k = 1");
        LAKE.assertRows("SELECT day, hour FROM zoned", "VALUES (DATE '2024-03-02', 8)");
        LAKE.run("UPDATE zoned SET day = DATE '2024-03-01'");
        LAKE.assertRows("SELECT day, hour FROM zoned", "VALUES (DATE '2024-03-01', 23)");
    }

    @Test
    void overflowInAGeneratedColumnFails() {
        new SparkTable(LAKE, "doubled", "(a integer, b integer)")
                .generated(1, "a * 2")
                .register();
        LAKE.assertFails(
                "INSERT INTO doubled (a) VALUES 2000000000",
                StandardErrorCode.NUMERIC_VALUE_OUT_OF_RANGE,
                "column b",
                "a * 2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"NONE", "NAME"})
    void identityValuesFollowTheMark(String mapping) {
        String table = "numbered_" + mapping.toLowerCase(ENGLISH);
        Log log = new SparkTable(
                        LAKE,
                        table,
                        "(id bigint NOT NULL, k bigint, p bigint) WITH (partitioned_by = ARRAY['p'], column_mapping_mode = '%s', extra_properties = MAP(ARRAY['delta.dataSkippingNumIndexedCols'], ARRAY['0']))"
                                .formatted(mapping))
                .identity(0, 100, -3, false)
                .register();
        LAKE.run("INSERT INTO %s (k) VALUES 1, 2".formatted(table));
        LAKE.assertRows("SELECT id FROM " + table, "VALUES BIGINT '100', 97");
        assertThat(mark(log, 1)).isEqualTo(97);
        LAKE.withSystem("task_min_writer_count", "4")
                .withSystem("task_max_writer_count", "4")
                .run(
                        "INSERT INTO " + table
                                + " (k, p) SELECT orderkey, orderkey % 3 FROM tpch.tiny.orders UNION ALL SELECT custkey, 1 FROM tpch.tiny.customer");
        LAKE.assertRows(
                "SELECT count(*), count(DISTINCT id), min(id) FROM " + table,
                "VALUES (BIGINT '16502', BIGINT '16502', BIGINT '100' - 3 * 16501)");
        assertThat(mark(log, 2)).isEqualTo(100 - 3 * 16501);
        LAKE.assertFails(
                "INSERT INTO %s VALUES (5, 5, 5)".formatted(table), CONSTRAINT_VIOLATION, "id is GENERATED ALWAYS");
    }

    @Test
    void explicitIdentityValuesAreNotGeneratedLater() {
        new SparkTable(LAKE, "lenient", "(id bigint, k integer)")
                .identity(0, 10, 10, true)
                .register();
        LAKE.run("INSERT INTO lenient VALUES (3, 1)");
        LAKE.run("INSERT INTO lenient (k) VALUES 2");
        LAKE.run("INSERT INTO lenient VALUES (35, 3)");
        LAKE.run("INSERT INTO lenient (k) VALUES 4");
        LAKE.assertRows("SELECT * FROM lenient", "VALUES (BIGINT '3', 1), (10, 2), (35, 3), (40, 4)");
    }

    @Test
    void identityValuesDoNotWrap() {
        new SparkTable(LAKE, "last", "(id bigint, k integer)")
                .identity(0, Long.MAX_VALUE - 1, 1, false)
                .register();
        LAKE.run("INSERT INTO last (k) VALUES 1, 2");
        LAKE.assertFails(
                "INSERT INTO last (k) VALUES 3", StandardErrorCode.NUMERIC_VALUE_OUT_OF_RANGE, "identity column id");
    }

    @Test
    void racingInsertsNeverShareAnIdentity() {
        new SparkTable(LAKE, "raced", "(id bigint, k integer)")
                .identity(0, 1, 1, false)
                .register();
        List<CompletableFuture<Boolean>> inserts;
        try (ExecutorService executor = Executors.newFixedThreadPool(4)) {
            inserts = IntStream.range(0, 8)
                    .mapToObj(_ -> CompletableFuture.supplyAsync(TestComputedColumns::insertUnlessBeaten, executor))
                    .toList();
        }
        long rows = 2 * inserts.stream().filter(CompletableFuture::join).count();
        LAKE.assertRows(
                "SELECT count(*), count(DISTINCT id), max(id) FROM raced",
                "SELECT n, n, n FROM (VALUES BIGINT '%s') t(n)".formatted(rows));
    }

    private static boolean insertUnlessBeaten() {
        try {
            LAKE.run("INSERT INTO raced (k) VALUES 1, 2");
            return true;
        } catch (RuntimeException e) {
            assertThat(e).hasMessageContaining("changed the table's metadata");
            return false;
        }
    }

    @Test
    void defaultsFillOnlyWhatIsLeftOut() {
        new SparkTable(
                        LAKE,
                        "filled",
                        "(id bigint, k integer, at timestamp(6) with time zone NOT NULL, token varchar, tags array(varchar), p varchar) WITH (partitioned_by = ARRAY['p'])")
                .identity(0, 1, 1, false)
                .note(2, DEFAULT, "CURRENT_TIMESTAMP")
                .note(3, DEFAULT, "uuid()")
                .note(4, DEFAULT, "ARRAY('new')")
                .note(5, DEFAULT, "'it\\'s'")
                .register();
        LAKE.run("INSERT INTO filled (k) VALUES 1, 2");
        LAKE.run("INSERT INTO filled (p, token, k) VALUES (NULL, NULL, 3)");
        LAKE.assertRows(
                "SELECT id, length(token), tags[1], p, at BETWEEN now() - INTERVAL '1' HOUR AND now() FROM filled",
                "VALUES (BIGINT '1', BIGINT '36', 'new', 'it''s', true), (2, 36, 'new', 'it''s', true), (3, NULL, 'new', NULL, true)");
        assertThat(LAKE.count("SELECT count(DISTINCT token) FROM filled")).isEqualTo(2);
    }

    @Test
    void anUnknownDefaultMattersOnlyWhenItIsNeeded() {
        new SparkTable(LAKE, "audited", "(k integer, who varchar) WITH (partitioned_by = ARRAY['k'])")
                .note(1, DEFAULT, "current_user()")
                .register();
        LAKE.assertFails(
                "INSERT INTO audited (k) VALUES 1",
                SLUICE_UNSUPPORTED_FEATURE,
                "default of column who",
                "current_user");
        LAKE.run("INSERT INTO audited (who) VALUES 'me'");
        LAKE.assertRows("SELECT k IS NULL, who FROM audited", "VALUES (true, 'me')");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            long          | -9223372036854775808                       | -9223372036854775808
            integer       | 0x1F                                       | 31
            integer       | NULL                                       | NULL
            decimal(5,2)  | DECIMAL '1.5'                              | 1.50
            float         | REAL '0.1'                                 | 0.1F
            double        | 1.5E0                                      | 1.5D
            double        | DOUBLE 'NaN'                               | CAST('NaN' AS double)
            string        | 'a''b\\c'                                  | 'a\\'b\\\\c'
            string        | U&'\\00E9\\+01F600'                        | 'é😀'
            binary        | X'00FF'                                    | X'00FF'
            date          | DATE '2024-02-29'                          | DATE '2024-02-29'
            timestamp     | TIMESTAMP '2024-02-29 01:00:00.5 +01:00'   | TIMESTAMP '2024-02-29 00:00:00.5Z'
            timestamp     | TIMESTAMP '2024-02-29 09:00 Asia/Tokyo'    | TIMESTAMP '2024-02-29 00:00:00Z'
            timestamp_ntz | TIMESTAMP '2024-02-29 01:00'               | TIMESTAMP_NTZ '2024-02-29 01:00:00'
            """)
    void defaultsKeepTheirValueBetweenTheDialects(String typeName, String trino, String spark) {
        DeltaType type = DeltaType.fromJson('"' + typeName + '"');
        assertThat(Defaults.toSpark(trino, type)).isEqualTo(spark);
        String back = Defaults.toTrino(
                        new DeltaField("c", type).withMetadata(DEFAULT, TextNode.valueOf(spark)), ZoneOffset.UTC)
                .orElseThrow();
        assertThat(LAKE.value("SELECT %s IS NOT DISTINCT FROM %s".formatted(back, trino)))
                .isEqualTo(true);
    }
}
