package dev.sluice.plugin.read;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import io.trino.testing.MaterializedRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random tables of awkward values and random queries give the same rows with pruning on and off. */
final class TestPruningProperty {
    private static final Lake LAKE = Lake.create();
    private static final int FILES = 20;
    private static final int QUERIES_PER_STATEMENT = 18;

    private static final String SOME_COLUMNS = "ARRAY['d_tiny', 'd_price', 'd_text', 'd_local']";
    private static final String OTHER_COLUMNS = "ARRAY['d_big', 'd_huge', 'd_day', 'd_zoned']";
    private static final String INDEXES =
            "bloom_filter_columns = %s, indexed_columns = %s".formatted(SOME_COLUMNS, OTHER_COLUMNS);
    private static final String SWAPPED_INDEXES =
            "bloom_filter_columns = %s, indexed_columns = %s".formatted(OTHER_COLUMNS, SOME_COLUMNS);

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("sluice.seeds", 3));
    }

    /** In turn: indexes; other indexes, deletion vectors and milliseconds; a streamed log that has lost some statistics. */
    @ParameterizedTest
    @MethodSource("seeds")
    void pruningChangesNoAnswer(int seed) {
        Random random = new Random(seed);
        String table = "t" + seed;
        AwkwardType nested = AwkwardType.ALL.get(random.nextInt(AwkwardType.ALL.size()));
        int variant = seed % 3;
        create(
                random,
                table,
                nested,
                List.of(
                                "column_mapping_mode = 'id', " + INDEXES,
                                "column_mapping_mode = 'name', deletion_vectors_enabled = true, checkpoint_interval = 2, "
                                        + SWAPPED_INDEXES,
                                "column_mapping_mode = 'none'")
                        .get(variant));
        Log log = new Log(LAKE.folder(table));
        Lake reader = LAKE;
        if (variant == 1) {
            LAKE.run("DELETE FROM %s WHERE id %% 7 = 0".formatted(table));
            log.awaitCheckpoint(2);
            reader = LAKE.reopen(Map.of("delta.timestamp-precision", "3"));
        } else if (variant == 2) {
            AtomicInteger files = new AtomicInteger();
            log.edit(1, "add", file -> weaken(file, files.getAndIncrement()));
            reader = LAKE.reopen(Map.of("delta.metadata.cache-max-retained-size", "1B"));
        }
        reader = reader.with("min_splits_per_worker", "1");
        RandomQueries queries = new RandomQueries(random, table, nested);
        assertSameAnswers(reader, queries.filters(31), "filesPrunedByStatistics", "filesInCombinedSplits");
        assertSameAnswers(reader, queries.aggregations(), "filesAnsweredFromLog", "filesReadForAnswer");
        assertSameAnswers(
                reader, Stream.concat(queries.limits(3), queries.topRows()), "filesPrunedByLimit", "filesPrunedByTopN");
        assertSameAnswers(reader, queries.joins(4), "filesPrunedByDynamicFilter");
        if (variant != 2) {
            assertSameAnswers(reader, queries.lookups(), "filesPrunedByBloomIndex", "filesPrunedBySortedIndex");
        }
    }

    /** Each file is a partition of its own, whose ids share their tens. */
    private static void create(Random random, String table, AwkwardType nested, String properties) {
        List<AwkwardType> types = Stream.of(AwkwardType.ALL, AwkwardType.ALL, List.of(nested))
                .flatMap(List::stream)
                .toList();
        LAKE.run("CREATE TABLE %s (id integer, %s, %s, s ROW(x %s)) WITH (partitioned_by = ARRAY[%s], %s)"
                .formatted(
                        table,
                        forEachType(type -> "p_" + type.name() + " " + type.type()),
                        forEachType(type -> "d_" + type.name() + " " + type.type()),
                        nested.type(),
                        forEachType(type -> "'p_" + type.name() + "'"),
                        properties));
        List<String> rows = new ArrayList<>();
        for (int file = 0; file < FILES; file++) {
            String partition = forEachType(type -> value(random, type));
            for (int row = random.nextInt(4); row >= 0; row--) {
                rows.add("[%s, %s, %s, %s]"
                        .formatted(
                                file * 10 + row,
                                partition,
                                forEachType(type -> value(random, type)),
                                value(random, nested)));
            }
        }
        // As one JSON text, since planning a thousand literals takes longer than the rest of the test.
        List<String> casts = IntStream.range(0, types.size())
                .mapToObj(index -> "CAST(r[%s] AS %s)"
                        .formatted(index + 2, types.get(index).type()))
                .toList();
        LAKE.run(
                "INSERT INTO %s SELECT CAST(r[1] AS integer), %s, IF(r[1] NOT LIKE '%%2', ROW(%s)) FROM UNNEST(CAST(json_parse('%s') AS array(array(varchar)))) t (r)"
                        .formatted(
                                table, String.join(", ", casts.subList(0, casts.size() - 1)), casts.getLast(), rows));
    }

    private static String forEachType(Function<AwkwardType, String> text) {
        return AwkwardType.ALL.stream().map(text).collect(joining(", "));
    }

    private static String value(Random random, AwkwardType type) {
        return random.nextInt(6) == 0
                ? "null"
                : '"' + type.values().get(random.nextInt(type.values().size())) + '"';
    }

    private static void weaken(ObjectNode file, int number) {
        String statistics = file.get("stats").asText();
        switch (number) {
            case 0 -> file.remove("stats");
            case 1 -> file.put("stats", statistics.replace("\"nullCount\"", "\"tightBounds\":false,\"other\""));
            default -> {}
        }
    }

    /** Partition values as writers in zones all round the world generate them, and no statistics that could prune instead. */
    @Test
    void generatedPartitionsLoseNoRow() {
        Map<String, String> generated = ImmutableMap.<String, String>builder()
                .put("CAST(ts AS DATE)", "CAST(wall AS date)")
                .put("year(ts)", "year(wall)")
                .put("month(ts)", "month(wall)")
                .put("day(ts)", "day(wall)")
                .put("hour(ts)", "hour(wall)")
                .put("date_format(ts, 'yyyy-MM-dd-HH')", "format_datetime(wall, 'yyyy-MM-dd-HH')")
                .put("date_trunc('MONTH', ts)", "date_trunc('month', wall)")
                .put("date_trunc('HOUR', ts)", "with_timezone(date_trunc('hour', CAST(wall AS timestamp(6))), 'UTC')")
                .put("trunc(ts, 'week')", "CAST(date_trunc('week', wall) AS date)")
                .buildOrThrow();
        List<String> names = IntStream.range(0, generated.size())
                .mapToObj(index -> "g" + index)
                .toList();
        LAKE.run("""
                CREATE TABLE zones (%s, ts) WITH (partitioned_by = ARRAY['%s']) AS
                SELECT %s, ts FROM (
                    SELECT ts, at_timezone(ts, ARRAY['-12:00', '+14:00', 'UTC', 'Asia/Kathmandu', 'America/St_Johns'][n %% 5 + 1]) wall
                    FROM (SELECT n, IF(n > 0, TIMESTAMP '2023-12-29 00:00:00.000001 UTC' + n * INTERVAL '3' HOUR) ts FROM UNNEST(sequence(0, 48)) t (n)))""".formatted(
                        String.join(", ", names), String.join("', '", names), String.join(", ", generated.values())));
        Log log = new Log(LAKE.folder("zones"));
        log.edit(0, "add", file -> file.remove("stats"));
        log.edit(0, "metaData", metadata -> {
            ObjectNode schema = Log.json(metadata.get("schemaString").asText());
            Iterator<JsonNode> fields = schema.get("fields").iterator();
            generated
                    .keySet()
                    .forEach(expression ->
                            fields.next().withObjectProperty("metadata").put("delta.generationExpression", expression));
            metadata.put("schemaString", schema.toString());
        });
        Random random = new Random(1);
        Supplier<String> time = () ->
                "TIMESTAMP '2023-12-29 00:00:00.000001 UTC' + INTERVAL '%s' HOUR".formatted(3 * random.nextInt(49));
        Stream<String> predicates = Stream.of(
                        "ts = %s",
                        "ts >= %s",
                        "ts <= %s",
                        "ts IN (%s, %s)",
                        "ts = %s OR ts IS NULL",
                        "CAST(ts AS date) = CAST(%s AS date)")
                .flatMap(form -> Stream.generate(() -> form.formatted(time.get(), time.get()))
                        .limit(3));
        assertSameAnswers(
                LAKE.reopen(Map.of()),
                predicates.map("SELECT CAST(ts AS varchar) FROM zones WHERE %s"::formatted),
                "filesPrunedByGeneratedColumn");
    }

    /** @param methods the counts that show that the queries did not pass only because nothing was pruned */
    private static void assertSameAnswers(Lake lake, Stream<String> queries, String... methods) {
        Map<String, Long> counts = new HashMap<>();
        for (List<String> batch : Lists.partition(queries.toList(), QUERIES_PER_STATEMENT)) {
            String sql = IntStream.range(0, batch.size())
                    .mapToObj(index -> "SELECT %s, * FROM (%s)".formatted(index, batch.get(index)))
                    .collect(joining(" UNION ALL "));
            Scanned pruned = Scanned.run(lake, sql);
            pruned.counts().forEach((name, count) -> counts.merge(name, count, Long::sum));
            List<MaterializedRow> expected =
                    lake.with("file_pruning_enabled", "false").run(sql).getMaterializedRows();
            for (int index = 0; index < batch.size(); index++) {
                assertThat(answer(pruned.rows(), index))
                        .as(batch.get(index))
                        .containsExactlyInAnyOrderElementsOf(answer(expected, index));
            }
        }
        for (String method : methods) {
            assertThat(counts.getOrDefault(method, 0L)).as(method).isPositive();
        }
    }

    private static List<Object> answer(List<MaterializedRow> rows, Integer query) {
        return rows.stream()
                .filter(row -> query.equals(row.getField(0)))
                .map(row -> row.getField(1))
                .toList();
    }
}
