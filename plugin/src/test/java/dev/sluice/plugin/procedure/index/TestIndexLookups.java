package dev.sluice.plugin.procedure.index;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import dev.sluice.plugin.testing.Handmade;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class TestIndexLookups {
    private static final Lake LAKE = Lake.create();
    private static final String TOKEN = "to_hex(md5(to_big_endian_64(id)))";

    @Test
    void aJoinOnThreeScatteredKeysLeavesMostRowsUnread() {
        LAKE.run("""
                CREATE TABLE events WITH (partitioned_by = ARRAY['p'], bloom_filter_columns = ARRAY['token', 'id'], indexed_columns = ARRAY['code'])
                AS SELECT id, %s token, lower(%s) code, id %% 400 p FROM TABLE(sequence(0, 19999)) s(id) ORDER BY p LIMIT 20000""".formatted(TOKEN, TOKEN));
        LAKE.run("CREATE TABLE watched AS SELECT %s token, lower(%s) code FROM (VALUES BIGINT '7', 9011, 15222) t(id)"
                .formatted(TOKEN, TOKEN));
        long files = LAKE.count("SELECT count(*) FROM \"events$files\"");
        for (String key : List.of("token", "code")) {
            String join = "SELECT e.id FROM events e JOIN watched w ON e.%s = w.%s".formatted(key, key);
            Lake waiting = LAKE.with("dynamic_filtering_wait_timeout", "1m");
            waiting.assertRows(join, "VALUES BIGINT '7', 9011, 15222");
            Map<String, Long> metrics = waiting.metrics(join);
            assertThat(metrics.get("physicalInputRows")).as(key).isLessThanOrEqualTo(200 + 3);
            assertThat(metrics.get("filesSelected")).as(key).isLessThanOrEqualTo(4 + 1);
            assertThat(metrics.get("indexRequests"))
                    .as("a listing, and at most two reads a segment")
                    .isBetween(1L, 1 + 2 * metrics.get("indexSegmentsRead"));
        }
        assertThat(LAKE.count("SELECT max(segments) FROM \"events$indexes\"")).isLessThan(files / 20);

        Indexed table = new Indexed(LAKE, "events");
        assertThat(table.pruned("id IN (9010, 9011, 9012)", 3)).isGreaterThanOrEqualTo(files - 4);
        String code = (String) LAKE.value("SELECT code FROM watched ORDER BY 1 DESC LIMIT 1");
        assertThat(table.pruned("code LIKE '%s%%'".formatted(code.substring(0, 8)), 1))
                .isGreaterThan(files / 2);
        assertThat(table.pruned("starts_with(code, '%s')".formatted(code.substring(0, 8)), 1))
                .isGreaterThan(files / 2);
        assertThat(new Indexed(LAKE.with("file_pruning_enabled", "false"), "events").pruned("id = 9011", 1))
                .isZero();
        assertThat((String) LAKE.value("EXPLAIN ANALYZE VERBOSE SELECT p FROM events WHERE id = 9011"))
                .containsPattern("indexRequests\\D+[1-9]");
    }

    @Test
    void everyTypeIsFoundInWrittenAndInBuiltIndexes() {
        Map<String, String> values = ImmutableMap.<String, String>builder()
                .put("t", "CAST(id - 3 AS tinyint)")
                .put("r", "CAST(IF(id = 3, -0e0, id - 3) AS real)")
                .put("d", "IF(id = 5, nan(), (id - 3) / 4e0)")
                .put("s", "CAST((id - 3) / 4.00 AS decimal(5, 2))")
                .put("l", "CAST((id - 3) * DECIMAL '100000000000000000000' AS decimal(38, 1))")
                .put("v", "chr(id * 9000 + 97) || 'x'")
                .put("b", "to_big_endian_64(id - 3)")
                .put("day", "date_add('day', id - 3, DATE '1970-01-01')")
                .put("ts", "date_add('millisecond', id - 4, TIMESTAMP '1970-01-01 00:00:00.000123 UTC')")
                .put("ntz", "date_add('millisecond', id - 4, TIMESTAMP '1970-01-01 00:00:00.000123')")
                .buildOrThrow();
        String columns = values.entrySet().stream()
                .map(value -> value.getValue() + " " + value.getKey())
                .collect(joining(", "));
        String names = values.keySet().stream().collect(joining("', '", "ARRAY['", "']"));
        // The odd ids are one file and the even ones another. The third holds only nulls.
        String rows = "SELECT %s, coalesce(id %% 2, 2) p FROM (VALUES BIGINT '0', 1, 2, 3, 4, 5, 6, 7, NULL) t(id)"
                .formatted(columns);
        String create =
                "CREATE TABLE %s WITH (partitioned_by = ARRAY['p'], extra_properties = MAP(ARRAY['delta.dataSkippingNumIndexedCols'], ARRAY['0']) %s) AS "
                        + rows.replace("%", "%%");
        LAKE.run(create.formatted("written", ", bloom_filter_columns = " + names));
        LAKE.run(create.formatted("built", ""));
        LAKE.run("ALTER TABLE built SET PROPERTIES indexed_columns = " + names);
        Lake millis = LAKE.reopen(Map.of("delta.timestamp-precision", "3"));
        millis.run("ALTER TABLE built EXECUTE build_index");

        for (String name : List.of("written", "built")) {
            Indexed table = new Indexed(LAKE, name);
            // A wrong key in any one of the columns would lose the row.
            String all = values.entrySet().stream()
                    .map(value -> value.getKey() + " = " + value.getValue().replaceAll("\\bid\\b", "BIGINT '3'"))
                    .collect(joining(" AND "));
            assertThat(table.pruned(all, 1)).isEqualTo(2);
            assertThat(table.pruned("r = REAL '0'", 1)).isEqualTo(2);
            assertThat(table.pruned("t = TINYINT '0' OR t IS NULL", 2)).isZero();
            assertThat(new Indexed(millis, name).pruned("ts = TIMESTAMP '1969-12-31 23:59:59.999 UTC'", 1))
                    .isBetween(1L, 2L);
        }
        Indexed built = new Indexed(LAKE, "built");
        assertThat(built.pruned("s > -0.25 AND s < 0.25 AND l >= 0 AND v < chr(40000)", 1))
                .isEqualTo(2);
        assertThat(new Indexed(millis, "built")
                        .pruned(
                                "ts > TIMESTAMP '1969-12-31 23:59:59.998 UTC' AND ts <= TIMESTAMP '1969-12-31 23:59:59.999 UTC'",
                                1))
                .isEqualTo(2);
        built.pruned("d <> 0", 7);
        built.pruned("NOT (d < 0.8)", 2);
    }

    @Test
    void rowGroupsAreSkippedWithoutMovingDeletedRows() {
        Lake small =
                LAKE.with("parquet_writer_row_group_max_row_count", "10000").withSystem("task_max_writer_count", "1");
        small.run("""
                CREATE TABLE long_file WITH (deletion_vectors_enabled = true, indexed_columns = ARRAY['token'], bloom_filter_columns = ARRAY['twin'])
                AS SELECT id, %s token, %s twin FROM TABLE(sequence(0, 139999)) s(id)""".formatted(TOKEN, TOKEN));
        String last = "token = " + TOKEN.replace("id", "139000");
        assertThat(LAKE.metrics("SELECT id FROM long_file WHERE " + last).get("rowGroupsRead"))
                .isBetween(1L, 8L);
        // The Bloom index has one zone here, so this is the work of Parquet's own filters.
        assertThat(LAKE.metrics("SELECT id FROM long_file WHERE " + last.replace("token", "twin"))
                        .get("rowGroupsRead"))
                .isBetween(1L, 4L);
        LAKE.run("DELETE FROM long_file WHERE " + last);
        LAKE.assertRows(
                "SELECT count(*), count_if(id = 139000) FROM long_file", "VALUES (BIGINT '139999', BIGINT '0')");
    }

    @Test
    void changesOfSchemaAndRowsNeverMakeAnIndexWrong() {
        for (String mode : List.of("name", "id")) {
            Indexed table = new Indexed(LAKE, "changed_" + mode);
            LAKE.run("""
                    CREATE TABLE %s (a int, b int, m decimal(6, 2), w int) WITH (column_mapping_mode = '%s', deletion_vectors_enabled = true,
                    bloom_filter_columns = ARRAY['a', 'm'], indexed_columns = ARRAY['b', 'w'])""".formatted(table.name(), mode));
            table.insert("id, id + 1, id, id", 10, 0, 2, 2);

            table.alter("RENAME COLUMN a TO c");
            table.alter("RENAME COLUMN b TO a");
            assertThat(table.pruned("a = 6 AND c = 5", 1)).isEqualTo(1);

            table.alter("ALTER COLUMN c SET DATA TYPE bigint");
            table.alter("ALTER COLUMN m SET DATA TYPE decimal(10, 4)");
            table.alter("ALTER COLUMN w SET DATA TYPE double");
            assertThat(table.pruned("c = 5", 1)).isEqualTo(1);
            assertThat(table.pruned("m = 5 AND w = 5", 1)).isZero();

            table.alter("DROP COLUMN a");
            table.alter("ADD COLUMN a int");
            table.alter("SET PROPERTIES indexed_columns = ARRAY['a', 'w']");
            table.assertCoverage(
                    "('c', 'bloom', 2, 2, 2), ('m', 'bloom', 0, 0, 2), ('a', 'sorted', 0, 0, 2), ('w', 'sorted', 0, 0, 2)");

            // What is built while a row is deleted must still know that row.
            long whole = LAKE.count("SELECT max(version) FROM \"%s$history\"".formatted(table.name()));
            LAKE.run("DELETE FROM %s WHERE c = 5".formatted(table.name()));
            table.alter("EXECUTE build_index");
            assertThat(table.pruned("m = 5", 0)).isEqualTo(1);
            assertThat(new Indexed(LAKE, table.name() + " FOR VERSION AS OF " + whole).pruned("m = 5 AND w = 5", 1))
                    .isEqualTo(1);
            assertThat(new Indexed(LAKE, table.name() + " FOR VERSION AS OF 2").pruned("a = 5 AND b = 6", 1))
                    .isEqualTo(1);

            LAKE.run("UPDATE %s SET a = 6, c = 8 WHERE c = 7".formatted(table.name()));
            table.pruned("a = 6 AND c = 8", 1);
            assertThat(LAKE.value("SELECT min(coverage) FROM \"%s$indexes\"".formatted(table.name())))
                    .isEqualTo(1.0);
        }
    }

    @Test
    void aFileThatIsReplacedUnderItsNameLosesItsEntry() throws IOException {
        LAKE.run("CREATE TABLE replaced (id bigint)");
        Indexed table = new Indexed(LAKE, "replaced").insert("id", 10, 0, 2, 2);
        Log log = new Log(LAKE.folder("replaced"));
        ObjectNode even = log.action(1, "add");
        ObjectNode odd = log.action(2, "add");
        // Only another writer's file can be replaced, since ours are tied to their names.
        Files.copy(log.table().resolve(even.get("path").asText()), log.table().resolve("even.parquet"));
        log.writeCommit(3, Handmade.remove(even.deepCopy()), Log.line("add", even.put("path", "even.parquet")));
        table.alter("SET PROPERTIES bloom_filter_columns = ARRAY['id']");
        table.alter("EXECUTE build_index");
        table.assertCoverage("('id', 'bloom', 1, 2, 2)");

        Files.copy(
                log.table().resolve(odd.get("path").asText()),
                log.table().resolve(even.get("path").asText()),
                StandardCopyOption.REPLACE_EXISTING);
        log.writeCommit(5, Log.line("add", odd.set("path", even.get("path"))));
        assertThat(table.pruned("id = 5", 2)).isZero();
        table.assertCoverage("('id', 'bloom', 1, 1, 2)");
    }
}
