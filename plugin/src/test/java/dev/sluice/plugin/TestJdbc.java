package dev.sluice.plugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.ObjectStore;
import io.trino.jdbc.TrinoDriver;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a BI tool does, through Trino's driver. */
@Tag("slow")
final class TestJdbc {
    /** A column, and a value of it as a parameter and as a literal. */
    private record Sample(
            String type, int jdbcType, String placeholder, Object parameter, int parameterType, String literal) {
        Sample(String type, int jdbcType, Object parameter, String literal) {
            this(type, jdbcType, "?", parameter, jdbcType, literal);
        }
    }

    private static final ImmutableList<Sample> SAMPLES = ImmutableList.of(
            new Sample("boolean", Types.BOOLEAN, true, "true"),
            new Sample("tinyint", Types.TINYINT, Byte.MIN_VALUE, "TINYINT '-128'"),
            new Sample("smallint", Types.SMALLINT, Short.MAX_VALUE, "SMALLINT '32767'"),
            new Sample("integer", Types.INTEGER, Integer.MIN_VALUE, "INTEGER '-2147483648'"),
            new Sample("bigint", Types.BIGINT, Long.MAX_VALUE, "9223372036854775807"),
            new Sample("real", Types.REAL, 0.1f, "REAL '0.1'"),
            new Sample("double", Types.DOUBLE, 1e-300, "1e-300"),
            new Sample("decimal(5,2)", Types.DECIMAL, new BigDecimal("-999.99"), "-999.99"),
            new Sample("decimal(38,1)", Types.DECIMAL, new BigDecimal("9".repeat(37) + ".9"), "9".repeat(37) + ".9"),
            new Sample("varchar", Types.VARCHAR, "it's\n\"süß\"?", "'it''s\n\"süß\"?'"),
            new Sample("varbinary", Types.VARBINARY, new byte[] {0, -1}, "X'00FF'"),
            new Sample("date", Types.DATE, "1500-03-01", "DATE '1500-03-01'"),
            new Sample(
                    "timestamp(6)",
                    Types.TIMESTAMP,
                    "2024-03-31 02:30:00.123456",
                    "TIMESTAMP '2024-03-31 02:30:00.123456'"),
            new Sample(
                    "timestamp(6) with time zone",
                    Types.TIMESTAMP_WITH_TIMEZONE,
                    "CAST(? AS timestamp(6) with time zone)",
                    "2024-01-01 09:00:00.000001 +09:00",
                    Types.VARCHAR,
                    "TIMESTAMP '2024-01-01 00:00:00.000001 UTC'"),
            new Sample("json", Types.JAVA_OBJECT, "json_parse(?)", "{\"a\": [1]}", Types.VARCHAR, "JSON '{\"a\":[1]}'"),
            new Sample("array(integer)", Types.ARRAY, "ARRAY[?]", 1, Types.INTEGER, "ARRAY[1]"),
            new Sample(
                    "map(varchar, integer)",
                    Types.JAVA_OBJECT,
                    "MAP(ARRAY['k'], ARRAY[?])",
                    2,
                    Types.INTEGER,
                    "MAP(ARRAY['k'], ARRAY[2])"),
            new Sample("row(\"a\" integer)", Types.JAVA_OBJECT, "ROW(?)", 3, Types.INTEGER, "ROW(3)"));

    @Test
    void describesBindsAndBatchesEveryType() throws SQLException {
        Lake lake = Lake.create();
        lake.run("CREATE TABLE t (id integer NOT NULL, %s) COMMENT 'all types'"
                .formatted(each(
                        index -> "c%1$s %2$s COMMENT 'about %1$s'"
                                .formatted(index, SAMPLES.get(index).type()),
                        ", ")));
        lake.run("CREATE VIEW v AS SELECT id FROM t");
        try (Connection connection = connect(lake)) {
            DatabaseMetaData metadata = connection.getMetaData();
            assertThat(rows(metadata.getSchemas(lake.catalog(), null), "TABLE_SCHEM"))
                    .contains("s");
            assertThat(rows(metadata.getTables(lake.catalog(), "s", "%", null), "TABLE_NAME", "TABLE_TYPE"))
                    .containsExactly("t TABLE", "v VIEW");
            assertThat(rows(
                            metadata.getColumns(lake.catalog(), "s", "t", "c%"),
                            "COLUMN_NAME",
                            "TYPE_NAME",
                            "DATA_TYPE",
                            "REMARKS"))
                    .containsExactlyElementsOf(IntStream.range(0, SAMPLES.size())
                            .mapToObj(index -> "c%1$s %2$s %3$s about %1$s"
                                    .formatted(
                                            index,
                                            SAMPLES.get(index).type(),
                                            SAMPLES.get(index).jdbcType()))
                            .toList());
            assertThat(rows(metadata.getColumns(lake.catalog(), "s", "%", "id"), "TABLE_NAME", "IS_NULLABLE"))
                    .containsExactly("t NO", "v YES");

            try (PreparedStatement insert = connection.prepareStatement("INSERT INTO t VALUES (?, %s)"
                    .formatted(each(index -> SAMPLES.get(index).placeholder(), ", ")))) {
                insert.setInt(1, 1);
                bind(insert, 2);
                insert.addBatch();
                insert.setInt(1, 2);
                for (int index = 0; index < SAMPLES.size(); index++) {
                    insert.setNull(index + 2, SAMPLES.get(index).parameterType());
                }
                insert.addBatch();
                assertThat(insert.executeBatch()).containsExactly(1, 1);
            }
            lake.assertRows(
                    "SELECT id FROM t WHERE "
                            + each(
                                    index -> "c%s = %s"
                                            .formatted(index, SAMPLES.get(index).literal()),
                                    " AND "),
                    "VALUES 1");
            lake.assertRows(
                    "SELECT id FROM t WHERE "
                            + each(
                                    index -> "c%s IS %s NULL"
                                            .formatted(
                                                    index,
                                                    SAMPLES.get(index)
                                                                    .placeholder()
                                                                    .matches("(ARRAY|MAP|ROW).*")
                                                            ? "NOT"
                                                            : ""),
                                    " AND "),
                    "VALUES 2");

            String matches =
                    each(index -> "c%s = %s".formatted(index, SAMPLES.get(index).placeholder()), " AND ");
            try (PreparedStatement update = connection.prepareStatement("UPDATE t SET id = 3 WHERE " + matches);
                    PreparedStatement select = connection.prepareStatement("SELECT * FROM t WHERE " + matches)) {
                bind(update, 1);
                assertThat(update.executeUpdate()).isEqualTo(1);
                bind(select, 1);
                assertThat(select.getMetaData().getColumnCount()).isEqualTo(SAMPLES.size() + 1);
                assertThat(rows(select.executeQuery(), "id", "c12", "c13", "c14"))
                        .containsExactly("3 2024-03-31 02:30:00.123456 2024-01-01 00:00:00.000001 UTC {\"a\":[1]}");
            }
        }
    }

    @Test
    void describesBindsAndBatchesTheTypesOfOtherSettings() throws SQLException {
        Lake lake = Lake.create(Map.of("delta.variant-type", "variant", "delta.timestamp-precision", "3"));
        lake.run(
                "CREATE TABLE t (doc variant, seen timestamp(3) with time zone, tags array(integer), pairs map(integer, integer), point row(x integer))");
        try (Connection connection = connect(lake);
                PreparedStatement insert = connection.prepareStatement(
                        "INSERT INTO t VALUES (CAST(json_parse(?) AS variant), CAST(? AS timestamp(3) with time zone), ?, ?, ?)");
                PreparedStatement select = connection.prepareStatement(
                        "SELECT CAST(doc AS json) AS doc, doc AS raw, seen, tags, pairs, point FROM t WHERE seen IS NOT DISTINCT FROM CAST(? AS timestamp(3) with time zone)")) {
            assertThat(rows(connection.getMetaData().getColumns(lake.catalog(), "s", "t", "%"), "TYPE_NAME"))
                    .startsWith("variant", "timestamp(3) with time zone");
            String seen = "2024-01-01 09:00:00.001 +09:00";
            for (int index = 1; index <= 5; index++) {
                insert.setNull(index, index <= 2 ? Types.VARCHAR : Types.NULL);
            }
            insert.addBatch();
            insert.setString(1, "{\"a\": [1]}");
            insert.setString(2, seen);
            insert.addBatch();
            assertThat(insert.executeBatch()).containsExactly(1, 1);

            select.setString(1, seen);
            assertThat(rows(select.executeQuery(), "doc", "seen"))
                    .containsExactly("{\"a\":[1]} 2024-01-01 00:00:00.001 UTC");
            select.setNull(1, Types.VARCHAR);
            assertThat(rows(select.executeQuery(), "raw", "seen", "tags", "pairs", "point"))
                    .containsExactly("null null null null null");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"SELECT * FROM t WHERE x % 2 = ?", "INSERT INTO t SELECT x + ? FROM t", "UPDATE t SET x = x + ?"
            })
    void aCancelledStatementEndsAndCommitsNothing(String sql) throws Exception {
        ObjectStore store = new ObjectStore();
        Lake direct = Lake.create(Map.of(), _ -> store.direct());
        direct.run("CREATE TABLE t WITH (location = 'memory:///t') AS SELECT 1 AS x");
        CountDownLatch reading = new CountDownLatch(1);
        CountDownLatch cancelled = new CountDownLatch(1);
        Lake slow = direct.reopen(
                Map.of(),
                _ -> store.through(request -> {
                    if (request.location().path().endsWith(".parquet")) {
                        reading.countDown();
                        cancelled.await();
                    }
                    return request.send().call();
                }));
        try (Connection connection = connect(slow);
                PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.setInt(1, 1);
            FutureTask<Boolean> running = new FutureTask<>(
                    () -> statement.execute() && statement.getResultSet().next());
            Thread.ofPlatform().start(running);
            assertThat(reading.await(30, TimeUnit.SECONDS)).isTrue();
            statement.cancel();
            assertThatThrownBy(() -> running.get(30, TimeUnit.SECONDS)).hasCauseInstanceOf(SQLException.class);
        } finally {
            cancelled.countDown();
        }
        direct.assertRows("SELECT version FROM \"t$history\"", "VALUES BIGINT '0'");
    }

    private static Connection connect(Lake lake) throws SQLException {
        Properties properties = new Properties();
        properties.setProperty("user", "analyst");
        return new TrinoDriver()
                .connect(
                        "jdbc:trino://127.0.0.1:%s/%s/s"
                                .formatted(
                                        lake.trino()
                                                .getCoordinator()
                                                .getBaseUrl()
                                                .getPort(),
                                        lake.catalog()),
                        properties);
    }

    private static void bind(PreparedStatement statement, int first) throws SQLException {
        for (int index = 0; index < SAMPLES.size(); index++) {
            statement.setObject(
                    first + index,
                    SAMPLES.get(index).parameter(),
                    SAMPLES.get(index).parameterType());
        }
    }

    private static String each(IntFunction<String> text, String separator) {
        return IntStream.range(0, SAMPLES.size()).mapToObj(text).collect(Collectors.joining(separator));
    }

    private static List<String> rows(ResultSet result, String... columns) throws SQLException {
        try (result) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                List<String> values = new ArrayList<>();
                for (String column : columns) {
                    values.add(result.getString(column));
                }
                rows.add(String.join(" ", values));
            }
            return rows;
        }
    }
}
