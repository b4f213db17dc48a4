package dev.sluice.plugin.ddl;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_DATA;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_LIMIT_EXCEEDED;
import static dev.sluice.plugin.ddl.Definitions.create;
import static dev.sluice.plugin.testing.PlainFiles.row;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.TypeWidening;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import dev.sluice.plugin.testing.PlainFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.NullType;
import org.junit.jupiter.api.Test;

/** Types that other engines put into schemas and files. */
final class TestForeignTypes {
    private static final Lake LAKE = Lake.create();

    @Test
    void filesMayHaveWiderTypesThanTheTable() {
        Definitions table = create(
                LAKE,
                "wide",
                "(i int, f real) WITH (change_data_feed_enabled = true, deletion_vectors_enabled = true, indexed_columns = ARRAY['i', 'f'])");
        String fields = "optional int64 i; optional double f;";
        // Halfway between two floats: it rounds down to 1, and its digits round up.
        double halfway = 1 + 0x1p-24;
        add(
                table,
                "a",
                fields,
                "{}",
                "{\"numRecords\":2,\"minValues\":{\"i\":1,\"f\":%s},\"maxValues\":{\"i\":2,\"f\":2.1}}"
                        .formatted(halfway),
                row(1, halfway),
                row(2, 2.1));
        table.alter("EXECUTE build_index");
        LAKE.assertRows("SELECT i FROM wide WHERE f = REAL '1'", "VALUES 1");
        LAKE.assertRows("SELECT f FROM wide WHERE i = 2", "VALUES REAL '2.1'");
        LAKE.assertRows("SELECT min(f), max(i) FROM wide", "VALUES (REAL '1', 2)");
        LAKE.assertRows("SELECT i FROM TABLE(system.table_changes('s', 'wide', 0))", "VALUES 1, 2");

        table.alter("ALTER COLUMN f SET DATA TYPE double");
        LAKE.assertRows("SELECT i FROM wide WHERE f = DOUBLE '2.1'", "VALUES 2");

        add(table, "b", fields, "{}", "{\"numRecords\":2}", row(3, 3.0), row(1L << 32, 4.0));
        LAKE.assertFails("SELECT i FROM wide", SLUICE_BAD_DATA, "i holds 4294967296");
        table.alter("SET PROPERTIES change_data_feed_enabled = false");
        LAKE.run("DELETE FROM wide WHERE f = 4");
        table.alter("EXECUTE optimize");
        LAKE.assertRows("SELECT i FROM wide", "VALUES 1, 2, 3");
    }

    @Test
    void aDoubleIsFoundAfterACheckpointRoundedItsBounds() {
        Definitions table = create(LAKE, "rounded", """
        (f real) WITH (extra_properties = MAP(
          ARRAY['delta.checkpoint.writeStatsAsJson', 'delta.checkpoint.writeStatsAsStruct'], ARRAY['false', 'true']))""");
        // The float nearest to both is 0.5.
        add(
                table,
                "a",
                "optional double f;",
                "{}",
                "{\"numRecords\":2,\"minValues\":{\"f\":0.499999999},\"maxValues\":{\"f\":0.500000001}}",
                row(0.499999999),
                row(0.500000001));
        LAKE.run("CALL system.checkpoint('s', 'rounded')");
        LAKE.reopen(Map.of()).run("ALTER TABLE rounded ALTER COLUMN f SET DATA TYPE double");
        for (int checkpoints = 1; checkpoints <= 2; checkpoints++) {
            Lake fresh = LAKE.reopen(Map.of());
            fresh.assertRows("SELECT f FROM rounded WHERE f < 0.5", "VALUES 0.499999999e0");
            fresh.assertRows("SELECT f FROM rounded WHERE f > 0.5", "VALUES 0.500000001e0");
            fresh.assertRows("SELECT max(f) FROM rounded", "VALUES 0.500000001e0");
            fresh.run("CALL system.checkpoint('s', 'rounded')");
        }
    }

    @Test
    void numbersThatAreStoredAsTextAreNeverSkippedByItsOrder() {
        Definitions table = create(
                LAKE,
                "texts",
                "(i int) WITH (extra_properties = MAP(ARRAY['delta.checkpoint.writeStatsAsJson', 'delta.checkpoint.writeStatsAsStruct'], ARRAY['false', 'true']))");
        add(
                table,
                "a",
                "optional binary i (STRING);",
                "{}",
                "{\"numRecords\":3,\"minValues\":{\"i\":\"1\"},\"maxValues\":{\"i\":\"2\"}}",
                row("1"),
                row("100"),
                row("2"));
        String query = "SELECT i FROM texts WHERE i = 100";
        LAKE.assertFails(query, SLUICE_BAD_DATA, "i is stored as BINARY STRING");
        LAKE.run("CALL system.checkpoint('s', 'texts')");
        LAKE.reopen(Map.of()).assertFails(query, SLUICE_BAD_DATA, "i is stored as BINARY STRING");
    }

    @Test
    void aConversionKeepsTheIntervalsThatSparkDeclares() throws IOException {
        Path folder = LAKE.root().resolve("interval_files");
        String declared = """
        {"type":"struct","fields":[{"name":"ym","type":"interval year to month","nullable":true,"metadata":{}},
        {"name":"ds","nullable":true,"metadata":{},
          "type":{"type":"array","elementType":"interval day to second","containsNull":true}},
        {"name":"n","type":"long","nullable":true,"metadata":{}}]}""";
        PlainFiles.write(LAKE, folder.resolve("a"), "SELECT 14 ym, ARRAY[BIGINT '2000000'] ds, BIGINT '3' n");
        PlainFiles.editFooter(
                folder.resolve("a"),
                footer -> footer.addToKey_value_metadata(
                        new KeyValue("org.apache.spark.sql.parquet.row.metadata").setValue(declared)));
        LAKE.run(convert("interval_converted", folder));
        LAKE.assertRows(
                "SELECT * FROM interval_converted",
                "VALUES (INTERVAL '1-2' YEAR TO MONTH, ARRAY[INTERVAL '2' SECOND], BIGINT '3')");
        assertThat(new Log(folder).action(0, "add").path("stats").asText()).contains("\"minValues\":{\"n\":3}");
    }

    @Test
    void aColumnOfTheNullTypeTakesAnyType() throws IOException {
        Path folder = LAKE.root().resolve("null_files");
        PlainFiles.editFooter(
                PlainFiles.write(
                        folder.resolve("a"),
                        "optional int64 id; optional int32 s; optional int32 n;",
                        row(1, null, null)),
                footer -> footer.getSchema()
                        .subList(2, 4)
                        .forEach(element -> element.setLogicalType(LogicalType.UNKNOWN(new NullType()))));
        PlainFiles.write(folder.resolve("b"), "optional int64 id; optional binary s (STRING);", row(2, "x"));
        create(LAKE, "null_loaded", "(id int, s varchar, n array(date))")
                .alter("EXECUTE copy_into(location => '%s')".formatted(folder.toUri()));
        LAKE.run(convert("null_converted", folder));
        for (String table : List.of("null_loaded", "null_converted")) {
            LAKE.assertRows("SELECT s FROM %s WHERE n IS NULL".formatted(table), "VALUES VARCHAR 'x', NULL");
            assertThat(LAKE.count("SELECT count(*) FROM %s WHERE s IS NULL".formatted(table)))
                    .isEqualTo(1);
        }
        assertThat(new Log(folder).action(0, "metaData").path("schemaString").asText())
                .contains("\"n\",\"type\":\"void\"")
                .doesNotContain(TypeWidening.TYPE_CHANGES);
    }

    @Test
    void aConversionChecksTheDatesThatBecomeTimestamps() {
        Path folder = LAKE.root().resolve("date_files");
        PlainFiles.write(folder.resolve("a"), "optional int32 d (DATE);", row(0), row(Integer.MAX_VALUE));
        PlainFiles.write(folder.resolve("b"), "optional int64 d (TIMESTAMP(MICROS,false));", row(1));
        LAKE.assertFails(convert("dates", folder), SLUICE_BAD_DATA, "date_files/a", "+5881580-07-11");
        assertThat(folder.resolve("_delta_log")).doesNotExist();
        PlainFiles.write(
                folder.resolve("a"), "optional int32 d (DATE);", row(0), row((int) TypeWidening.LAST_TIMESTAMP_DAY));
        LAKE.run(convert("dates", folder));
        assertThat(LAKE.count("SELECT count(DISTINCT d) FROM dates")).isEqualTo(3);
    }

    @Test
    void anInstantBeyondTrinosIsNamed() {
        Definitions table =
                create(LAKE, "far", "(i int, p timestamp(6) with time zone) WITH (partitioned_by = ARRAY['p'])");
        add(table, "a", "optional int32 i;", "{\"p\":\"+290000-01-01T00:00:00Z\"}", "{\"numRecords\":1}", row(1));
        LAKE.assertFails("SELECT i, p FROM far", SLUICE_LIMIT_EXCEEDED, "+290000-01-01T00:00:00Z");
        LAKE.assertRows("SELECT i FROM far", "VALUES 1");
        LAKE.run("SHOW STATS FOR far");
    }

    @Test
    void thePreviewOfWideningRecordsTheVersion() {
        Definitions table = create(LAKE, "preview", "(a int)");
        table.changeElsewhere(_ -> {}, """
                {"protocol":{"minReaderVersion":3,"minWriterVersion":7,\
                "readerFeatures":["typeWidening-preview"],"writerFeatures":["typeWidening-preview"]}}""");
        table.alter("ALTER COLUMN a SET DATA TYPE bigint");
        assertThat(table.field("a").metadata().get(TypeWidening.TYPE_CHANGES))
                .hasToString("[{\"fromType\":\"integer\",\"toType\":\"long\",\"tableVersion\":2}]");
    }

    @Test
    void intervalsAreWrittenAndRead() {
        String rows = """
                VALUES (1, INTERVAL '1-2' YEAR TO MONTH, INTERVAL '1 02:03:04.567' DAY TO SECOND),
                  (2, INTERVAL -'3' MONTH, INTERVAL -'0.001' SECOND), (3, NULL, NULL)""";
        String query = """
                SELECT id, ym, ds, ym py, ds pd, CAST(ROW(ARRAY[ds], MAP(ARRAY[INTERVAL '1' DAY], ARRAY[ym]))
                  AS row(a array(interval day to second), m map(interval day to second, interval year to month))) r
                FROM (%s) t(id, ym, ds)""".formatted(rows);
        Definitions table = create(
                LAKE,
                "spans",
                "WITH (partitioned_by = ARRAY['py', 'pd'], sorted_by = ARRAY['ym', 'ds'], change_data_feed_enabled = true) AS "
                        + query);
        assertThat(table.log().actions(0, "add"))
                .allSatisfy(add -> assertThat(Log.json(add.path("stats").asText())
                                .path("minValues")
                                .fieldNames())
                        .toIterable()
                        .containsExactly("id"));
        LAKE.run("CALL system.checkpoint('s', 'spans')");
        LAKE.run("INSERT INTO spans " + query);
        LAKE.run("UPDATE spans SET id = id + 0");
        table.alter("EXECUTE optimize");
        LAKE.reopen(Map.of()).assertRows("SELECT * FROM spans", query + " UNION ALL " + query);
        for (String condition : List.of(
                "ym < INTERVAL '0' YEAR",
                "py = INTERVAL -'3' MONTH",
                "ds = INTERVAL -'0.001' SECOND",
                "pd < INTERVAL '0' DAY")) {
            LAKE.assertRows("SELECT id FROM spans WHERE " + condition, "VALUES 2, 2");
        }
        LAKE.assertRows(
                "SELECT max(ds), max(pd), min(py), count(ym) FROM spans",
                "SELECT max(ds), max(pd), min(py), 2 * count(ym) FROM (%s)".formatted(query));
        LAKE.assertRows(
                "SELECT DISTINCT id, ym, ds, py, pd, r FROM TABLE(system.table_changes('s', 'spans', 0))", query);
        assertThat(LAKE.run("SELECT * FROM \"spans$partitions\"").getRowCount()).isEqualTo(3);
        LAKE.run("SHOW STATS FOR spans");
        LAKE.assertFails(
                "INSERT INTO spans (ds) VALUES INTERVAL '200000000' DAY",
                SLUICE_LIMIT_EXCEEDED,
                "200000000 days to ds");
    }

    @Test
    void rewritesKeepTheMicrosecondsAndUnitsOfIntervals() {
        for (boolean vectors : List.of(false, true)) {
            String name = "micros_" + vectors;
            Definitions table = create(
                    LAKE,
                    name,
                    "(id int, d bigint, p smallint, h tinyint) WITH (partitioned_by = ARRAY['p', 'h'], deletion_vectors_enabled = %s)"
                            .formatted(vectors));
            retype(table, "long", "interval second");
            retype(table, "short", "interval day to second");
            retype(table, "byte", "interval hour");
            String partition = "{\"p\":\"INTERVAL '-0 00:00:00.001999' DAY TO SECOND\",\"h\":\"INTERVAL '05' HOUR\"}";
            add(
                    table,
                    "a",
                    "optional int32 id; optional int64 d;",
                    partition,
                    "{\"numRecords\":2}",
                    row(1, -1999),
                    row(2, 1999));
            LAKE.assertRows(
                    "SELECT id, h FROM %s WHERE d = INTERVAL -'0.001' SECOND AND p = INTERVAL -'0.001' SECOND"
                            .formatted(name),
                    "VALUES (1, INTERVAL '5' HOUR)");
            LAKE.assertEmpty("SELECT id FROM %s WHERE p < INTERVAL -'0.001' SECOND".formatted(name));
            LAKE.assertFails(
                    "UPDATE %s SET h = INTERVAL '90' MINUTE".formatted(name), NOT_SUPPORTED, "h is an interval hour");
            LAKE.run("UPDATE %s SET id = 3 WHERE id = 1".formatted(name));
            table.alter("EXECUTE optimize(zorder_by => ARRAY['id'])");
            assertThat(table.latest("add").path("partitionValues")).isEqualTo(Log.json(partition));
            table.alter("ADD COLUMN more interval year to month");
            assertThat(table.field("d").type()).isEqualTo(DeltaPrimitive.INTERVAL_SECOND);
            retype(table, "interval second", "long");
            LAKE.assertRows("SELECT id, d FROM " + name, "VALUES (3, BIGINT '-1999'), (2, 1999)");
        }
    }

    private static void retype(Definitions table, String from, String to) {
        table.changeElsewhere(metadata -> metadata.put(
                "schemaString", metadata.path("schemaString").asText().replace(from, to)));
    }

    private static String convert(String table, Path folder) {
        return "CALL system.convert_to_delta('s', '%s', '%s')".formatted(table, folder.toUri());
    }

    private static void add(
            Definitions table, String name, String fields, String partition, String statistics, List<?>... rows) {
        Path file = PlainFiles.write(table.log().table().resolve(name), fields, rows);
        ObjectNode add = ((ObjectNode) Log.json(
                        "{\"modificationTime\":1,\"dataChange\":true,\"partitionValues\":%s}".formatted(partition)))
                .put("path", name)
                .put("size", file.toFile().length())
                .put("stats", statistics);
        table.log().writeCommit(table.version() + 1, Log.line("add", add).toString());
    }
}
