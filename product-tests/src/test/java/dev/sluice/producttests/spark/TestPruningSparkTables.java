package dev.sluice.producttests.spark;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Random queries over Spark's statistics, deletion vectors and generated partitions give the same rows with pruning on and off. */
@ExtendWith(Engines.Shared.class)
final class TestPruningSparkTables {
    private static final String LONG_TEXT = "p".repeat(31);
    private static final List<String> TIMES = List.of(
            "2023-12-31 09:59:59.999999",
            "2024-01-01 01:02:03.456",
            "2024-01-01 01:02:03.456999",
            "2024-01-03 10:00:00",
            "2024-01-05 23:59:59.9999",
            "2024-01-09 00:00:00.000001",
            "2024-02-29 12:00:00",
            "1969-12-31 23:59:59.999999");

    private static final List<Column> COLUMNS = List.of(
            new Column("n", "BIGINT", "bigint", List.of("-9223372036854775808", "-1", "0", "7", "9007199254740993")),
            new Column("f", "FLOAT", "real", List.of("NaN", "-Infinity", "-1.5", "0.1", "3.4028235e38")),
            new Column("price", "DECIMAL(5,2)", "decimal(5,2)", List.of("-999.99", "-0.01", "0", "0.1", "999.99")),
            new Column(
                    "huge",
                    "DECIMAL(38,6)",
                    "decimal(38,6)",
                    List.of("-1", "100000000000000000000.000001", "100000000000000000000.000002")),
            new Column(
                    "text",
                    "STRING",
                    "varchar",
                    List.of("", "a", "ab", "é", LONG_TEXT + "pq", LONG_TEXT + "😀x", "é" + LONG_TEXT + "\uFFFDy")),
            new Column("born", "DATE", "date", List.of("1500-03-01", "1969-12-31", "2024-02-29", "9999-12-31")),
            new Column("wall", "TIMESTAMP_NTZ", "timestamp(6)", TIMES),
            new Column(
                    "ts",
                    "TIMESTAMP",
                    "timestamp(6) with time zone",
                    TIMES.stream().map(time -> time + " UTC").toList()));

    private static final List<String> OTHER_SHAPES = List.of(
            "SELECT CAST(count(id) AS varchar) FROM (SELECT id FROM $table LIMIT 35)",
            "SELECT format('%s %s %s', day, count(*), min(n)) FROM $table GROUP BY day",
            "SELECT format('%s %s', count(*), max(born)) FROM $table WHERE id >= 100",
            "SELECT CAST(id AS varchar) FROM $table WHERE n IN (-1, 7, 8) AND price IN (0.1, -0.01, 0)",
            "SELECT CAST(id AS varchar) FROM $table WHERE text LIKE 'a%'",
            "SELECT CAST(a.id AS varchar) FROM $table a JOIN $table b ON a.n = b.n WHERE b.id < 3",
            "SELECT CAST(a.id AS varchar) FROM $table a JOIN $table b ON a.text = b.text WHERE b.id > 116");

    private final Engines engines;
    private final Random random = new Random(1);

    private record Column(String name, String sparkType, String trinoType, List<String> values) {}

    TestPruningSparkTables(Engines engines) {
        this.engines = engines;
    }

    @Test
    void pruningChangesNoAnswer() {
        try (SharedTable table = engines.table("pruning")) {
            table.createInSpark(
                    "id INT, %s, day DATE GENERATED ALWAYS AS (CAST(ts AS DATE)), hr INT GENERATED ALWAYS AS (hour(ts))"
                            .formatted(forEachColumn(column -> column.name() + " " + column.sparkType())),
                    "PARTITIONED BY (day, hr)",
                    "'delta.enableDeletionVectors' = 'true'");
            // The last commit of Spark's writes a checkpoint, and the zones put one instant on different days.
            insert(table, "Pacific/Kiritimati", 0);
            insert(table, "Etc/GMT+12", 100);
            table.spark("DELETE FROM $table WHERE id IN (3, 104, 109)");
            table.querySluice(
                    "ALTER TABLE $table SET PROPERTIES bloom_filter_columns = ARRAY['text', 'price'], indexed_columns = ARRAY['n', 'wall']");
            table.querySluice("ALTER TABLE $table EXECUTE build_index");

            List<String> queries = Stream.concat(COLUMNS.stream().flatMap(this::queries), OTHER_SHAPES.stream())
                    .toList();
            for (List<String> batch : Lists.partition(queries, 20)) {
                String sql = IntStream.range(0, batch.size())
                        .mapToObj(index -> "SELECT %s, * FROM (%s)".formatted(index, batch.get(index)))
                        .collect(joining(" UNION ALL "));
                table.softly()
                        .assertThat(table.querySluice(sql))
                        .as(sql)
                        .containsExactlyInAnyOrderElementsOf(
                                table.querySluice("WITH SESSION %s.file_pruning_enabled = false %s"
                                        .formatted(Sluice.Catalog.MICROS_JSON.sqlName(), sql)));
            }
            Map.of(
                            "filesPrunedByGeneratedColumn",
                            "SELECT id FROM $table WHERE ts < TIMESTAMP '2024-01-02 00:00:00 UTC'",
                            "filesAnsweredFromLog",
                            "SELECT count(*), max(id) FROM $table",
                            "filesPrunedByTopN",
                            "SELECT id FROM $table ORDER BY ts DESC LIMIT 1",
                            "filesPrunedBySortedIndex",
                            "SELECT id FROM $table WHERE n = 3",
                            "filesInCombinedSplits",
                            "SELECT sum(id) FROM $table",
                            "filesPrunedByBloomIndex",
                            "SELECT id FROM $table WHERE text = 'aa'")
                    .forEach((count, query) -> table.softly()
                            .assertThat(table.querySluice(
                                            Map.of("min_splits_per_worker", "1"), "EXPLAIN ANALYZE VERBOSE " + query)
                                    .getFirst())
                            .containsPattern("'%s' = LongCount\\{total=[1-9]".formatted(count)));
        }
    }

    private void insert(SharedTable table, String zone, int firstId) {
        table.spark("SET TIME ZONE '%s'".formatted(zone));
        table.spark(IntStream.range(firstId, firstId + 20)
                .mapToObj(id -> "(%s, %s)"
                        .formatted(
                                id,
                                forEachColumn(column -> "CAST(%s AS %s)"
                                        .formatted(
                                                random.nextInt(7) == 0 ? "NULL" : text(column), column.sparkType()))))
                .collect(joining(
                        ", ", "INSERT INTO $table (id, %s) VALUES ".formatted(forEachColumn(Column::name)), "")));
    }

    private Stream<String> queries(Column column) {
        Supplier<String> literal = () -> "CAST(%s AS %s)".formatted(text(column), column.trinoType());
        String name = column.name();
        return Stream.of(
                "SELECT CAST(id AS varchar) FROM $table WHERE %s = %s".formatted(name, literal.get()),
                "SELECT CAST(id AS varchar) FROM $table WHERE %s %s %s"
                        .formatted(name, pick(List.of("<", "<=", ">", ">=", "<>")), literal.get()),
                "SELECT CAST(min(%s) AS varchar) FROM $table %s".formatted(name, someFilter()),
                "SELECT CAST(max(%1$s) AS varchar) || ' ' || CAST(count(%1$s) AS varchar) FROM $table %2$s"
                        .formatted(name, someFilter()),
                "SELECT CAST(id AS varchar) FROM (SELECT id FROM $table ORDER BY %s %s, id LIMIT %s)"
                        .formatted(name, pick(List.of("ASC", "DESC", "DESC NULLS FIRST")), pick(List.of(1, 3, 10))));
    }

    private String someFilter() {
        return pick(List.of("", "WHERE day > DATE '2024-01-02'", "WHERE hr % 2 = 0"));
    }

    private String text(Column column) {
        return "'" + pick(column.values()) + "'";
    }

    private static String forEachColumn(Function<Column, String> text) {
        return COLUMNS.stream().map(text).collect(joining(", "));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
