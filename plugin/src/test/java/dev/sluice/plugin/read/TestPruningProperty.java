package dev.sluice.plugin.read;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.sluice.log.json.LogJson;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import io.trino.testing.MaterializedRow;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random tables of awkward values and random queries give the same rows with pruning on and off. */
@Tag("slow")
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
        return IntStream.range(0, Integer.getInteger("sluice.seeds", 2));
    }

    /** Even seeds lose some statistics. Odd ones have deletion vectors, and show times in milliseconds. */
    @ParameterizedTest
    @MethodSource("seeds")
    void pruningChangesNoAnswer(int seed) {
        Random random = new Random(seed);
        String table = "t" + seed;
        AwkwardType nested = AwkwardType.ALL.get(random.nextInt(AwkwardType.ALL.size()));
        boolean deletes = seed % 2 == 1;
        Map<Integer, List<String>> rows = create(
                random,
                table,
                nested,
                deletes
                        ? "column_mapping_mode = 'name', deletion_vectors_enabled = true, checkpoint_interval = 2, "
                                + SWAPPED_INDEXES
                        : "column_mapping_mode = '%s', %s".formatted(seed % 4 == 0 ? "id" : "none", INDEXES));
        Log log = new Log(LAKE.folder(table));
        if (deletes) {
            LAKE.run("DELETE FROM %s WHERE id %% 7 = 0".formatted(table));
            log.awaitCheckpoint(2);
        } else {
            AtomicInteger files = new AtomicInteger();
            log.edit(1, "add", file -> weaken(file, files.getAndIncrement()));
        }
        int precision = deletes ? 3 : 6;
        Lake reader = LAKE.reopen(Map.of(
                "delta.timestamp-precision",
                Integer.toString(precision),
                "delta.min-splits-per-worker",
                "1",
                "delta.dynamic-filtering.wait-timeout",
                "1m"));

        LogClaims claims = new LogClaims(reader, table, precision);
        for (AwkwardType type : AwkwardType.ALL) {
            int index = AwkwardType.ALL.indexOf(type);
            claims.check("p_" + type.name(), type, id -> rows.get(id).get(index));
            claims.check("d_" + type.name(), type, id -> rows.get(id).get(AwkwardType.ALL.size() + index));
        }

        RandomQueries queries = new RandomQueries(random, table, nested);
        assertSameMatches(
                reader,
                table,
                queries.predicates(25),
                "filesPrunedByPartition",
                "filesPrunedByStatistics",
                "filesPrunedByBloomIndex",
                "filesPrunedBySortedIndex",
                "filesInCombinedSplits");
        assertSameAnswers(reader, queries.aggregations(), "filesAnsweredFromLog", "filesReadForAnswer");
        assertSameAnswers(
                reader,
                Streams.concat(queries.limits(2), queries.topRows(8), queries.joins(4)),
                "filesPrunedByLimit",
                "filesPrunedByTopN",
                "filesPrunedByDynamicFilter");
    }

    /** Each file is a partition of its own, whose ids share their tens. Returns the other values of each id. */
    private static Map<Integer, List<String>> create(
            Random random, String table, AwkwardType nested, String properties) {
        LAKE.run("CREATE TABLE %s (id integer, %s, %s, s ROW(x %s)) WITH (partitioned_by = ARRAY[%s], %s)"
                .formatted(
                        table,
                        forEachType(type -> "p_" + type.name() + " " + type.type()),
                        forEachType(type -> "d_" + type.name() + " " + type.type()),
                        nested.type(),
                        forEachType(type -> "'p_" + type.name() + "'"),
                        properties));
        Map<Integer, List<String>> rows = new TreeMap<>();
        for (int file = 0; file < FILES; file++) {
            List<String> partition = values(random, AwkwardType.ALL);
            for (int row = random.nextInt(4); row >= 0; row--) {
                rows.put(
                        file * 10 + row,
                        Stream.of(partition, values(random, AwkwardType.ALL), values(random, List.of(nested)))
                                .flatMap(List::stream)
                                .toList());
            }
        }
        List<AwkwardType> types = Stream.of(AwkwardType.ALL, AwkwardType.ALL, List.of(nested))
                .flatMap(List::stream)
                .toList();
        List<String> casts = IntStream.range(0, types.size())
                .mapToObj(index -> "CAST(r[%s] AS %s)"
                        .formatted(index + 1, types.get(index).type()))
                .toList();
        // As one JSON text, since a thousand literals take long to plan.
        LAKE.run(
                "INSERT INTO %s SELECT id, %s, IF(id %% 10 <> 2, ROW(%s)) FROM UNNEST(CAST(json_parse('%s') AS map(integer, array(varchar)))) t (id, r)"
                        .formatted(
                                table,
                                String.join(", ", casts.subList(0, casts.size() - 1)),
                                casts.getLast(),
                                LogJson.MAPPER.valueToTree(rows)));
        return rows;
    }

    private static String forEachType(Function<AwkwardType, String> text) {
        return AwkwardType.ALL.stream().map(text).collect(joining(", "));
    }

    private static List<String> values(Random random, List<AwkwardType> types) {
        return types.stream()
                .map(type -> random.nextInt(6) == 0
                        ? null
                        : type.values().get(random.nextInt(type.values().size())))
                .toList();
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
                CREATE TABLE zones (%s, ts, id) WITH (partitioned_by = ARRAY['%s']) AS
                SELECT %s, ts, n FROM (
                    SELECT n, ts, at_timezone(ts, ARRAY['-12:00', '+14:00', 'UTC', 'Asia/Kathmandu', 'America/St_Johns'][n %% 5 + 1]) wall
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
        assertThat(LAKE.reopen(Map.of())
                        .metrics("SELECT id FROM zones WHERE ts < TIMESTAMP '2000-01-01 00:00:00 UTC'")
                        .getOrDefault("filesPrunedByGeneratedColumn", 0L))
                .as("pruned by expressions that the protocol does not enable")
                .isZero();
        log.edit(0, "protocol", protocol -> {
            if (protocol.has("writerFeatures")) {
                protocol.withArrayProperty("writerFeatures").add("generatedColumns");
            } else {
                protocol.put("minWriterVersion", 4);
            }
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
        assertSameMatches(LAKE.reopen(Map.of()), "zones", predicates, "filesPrunedByGeneratedColumn");
    }

    /** Without pruning, one scan can try all the predicates. */
    private static void assertSameMatches(Lake lake, String table, Stream<String> predicates, String... methods) {
        List<String> all = predicates.toList();
        List<MaterializedRow> matches = lake.with("file_pruning_enabled", "false")
                .run("SELECT id, %s FROM %s".formatted(String.join(", ", all), table))
                .getMaterializedRows();
        assertAnswers(
                lake,
                all.stream()
                        .map(predicate -> "SELECT id FROM %s WHERE %s".formatted(table, predicate))
                        .toList(),
                query -> matches.stream()
                        .filter(row -> Boolean.TRUE.equals(row.getField(query + 1)))
                        .map(row -> row.getField(0))
                        .toList(),
                methods);
    }

    private static void assertSameAnswers(Lake lake, Stream<String> queries, String... methods) {
        List<String> all = queries.toList();
        List<MaterializedRow> unpruned = statements(all)
                .flatMap(sql -> lake.with("file_pruning_enabled", "false").run(sql).getMaterializedRows().stream())
                .toList();
        assertAnswers(lake, all, query -> answer(unpruned, query), methods);
    }

    /** @param methods the counts that show that the queries did not pass only because nothing was pruned */
    private static void assertAnswers(
            Lake lake, List<String> queries, IntFunction<List<Object>> expected, String... methods) {
        List<Scanned> runs =
                statements(queries).map(sql -> Scanned.run(lake, sql)).toList();
        List<MaterializedRow> rows =
                runs.stream().flatMap(run -> run.rows().stream()).toList();
        for (int query = 0; query < queries.size(); query++) {
            assertThat(answer(rows, query))
                    .as(queries.get(query))
                    .containsExactlyInAnyOrderElementsOf(expected.apply(query));
        }
        for (String method : methods) {
            assertThat(runs.stream().mapToLong(run -> run.count(method)).sum())
                    .as(method)
                    .isPositive();
        }
    }

    /** Each row starts with the number of its query. */
    private static Stream<String> statements(List<String> queries) {
        List<String> numbered = IntStream.range(0, queries.size())
                .mapToObj(query -> "SELECT %s, * FROM (%s)".formatted(query, queries.get(query)))
                .toList();
        return Lists.partition(numbered, QUERIES_PER_STATEMENT).stream()
                .map(batch -> String.join(" UNION ALL ", batch));
    }

    private static List<Object> answer(List<MaterializedRow> rows, int query) {
        return rows.stream()
                .filter(row -> (int) row.getField(0) == query)
                .map(row -> row.getField(1))
                .toList();
    }
}
