package dev.sluice.plugin.procedure.load;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_DATA;
import static dev.sluice.plugin.testing.PlainFiles.row;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import dev.sluice.plugin.testing.PlainFiles;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.StandardErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class TestConvertToDelta {
    private static final Lake LAKE = Lake.create();
    private static final String ID = "optional int32 id;";

    @Test
    void adoptsEscapedPartitionsAndMergesSchemas() throws IOException {
        Path folder = LAKE.root().resolve("hive");
        PlainFiles.write(
                folder.resolve("day=2024-01-01/my Tag=a%3Ab+c %25/000000_0"),
                "required int32 Id; optional binary name (STRING);",
                row(1, "x"),
                row(2, null));
        PlainFiles.write(
                folder.resolve("day=2024-1-2/my Tag=%C3%A9%2F/nested/b c.parquet"),
                "optional int64 id; optional double score; optional int32 day;",
                row(5_000_000_000L, Double.NaN, 7),
                row(4, 1.0, 7));
        PlainFiles.write(folder.resolve("day=__HIVE_DEFAULT_PARTITION__/my Tag=/z.parquet"), ID, row(6));
        for (String ignored : List.of("_SUCCESS", ".a.crc", "_temporary/0/part.parquet")) {
            Log.write(folder.resolve(ignored), "no Parquet");
        }
        Log.write(folder.resolve("empty.parquet"), "");
        // As after a crash during the first commit.
        Log.write(folder.resolve("_delta_log/.00000000000000000000.json.1.tmp"), "{");
        String call = "CALL system.convert_to_delta('s', 'hive', 'file://%s/', ARRAY['DAY date', '\"my tag\"'])"
                .formatted(folder);
        LAKE.run(call);

        String rows = """
                VALUES (BIGINT '1', 'x', NULL, DATE '2024-01-01', 'a:b+c %'), (2, NULL, NULL, DATE '2024-01-01', 'a:b+c %'),
                (5000000000, NULL, nan(), DATE '2024-01-02', 'é/'), (4, NULL, 1e0, DATE '2024-01-02', 'é/'), (6, NULL, NULL, NULL, NULL)""";
        LAKE.assertRows("TABLE hive", rows);
        LAKE.assertRows("SELECT id FROM hive WHERE score <> 1 OR id = 6", "VALUES 5000000000, 6");
        Log log = new Log(folder);
        assertThat(log.action(0, "protocol").get("readerFeatures").toString()).contains("typeWidening");
        assertThat(log.actions(0, "add").getFirst().get("path").asText())
                .isEqualTo("day=2024-01-01/my%20Tag=a%253Ab+c%20%2525/000000_0");
        assertThat(log.actions(0, "add"))
                .map(add -> add.get("stats").asText().replace("\"", ""))
                .startsWith(
                        "{numRecords:2,minValues:{Id:1,name:x},maxValues:{Id:2,name:x},nullCount:{Id:0,name:1,score:2}}",
                        "{numRecords:2,minValues:{Id:4},maxValues:{Id:5000000000},nullCount:{Id:0,name:2,score:0}}");

        // As after a crash between the log and the name.
        LAKE.run("CALL system.unregister_table('s', 'hive')");
        LAKE.run(call);
        LAKE.run(call);
        LAKE.run("DELETE FROM hive WHERE id = 2");
        assertThat(LAKE.count("SELECT count_if(random() >= 0) FROM hive")).isEqualTo(4);
        LAKE.assertFails(call.replace("'hive'", "'again'"), StandardErrorCode.ALREADY_EXISTS, "register_table");
        LAKE.run("DROP TABLE hive");
        assertThat(folder.resolve("day=__HIVE_DEFAULT_PARTITION__/my Tag=/z.parquet"))
                .exists();
    }

    @Test
    void takesOnlyTheBoundsThatAreRight() throws IOException {
        Path folder = LAKE.root().resolve("types");
        Path file = PlainFiles.write(
                folder.resolve("_zip=007/a.parquet"),
                """
                optional int32 unsigned (INTEGER(32,false)); optional int64 nanos (TIMESTAMP(NANOS,false)); optional int64 millis (TIMESTAMP(MILLIS,true));
                optional int96 legacy; optional int32 ancient (DATE); optional binary text (STRING); optional binary signed (STRING); optional int64 unknown;""",
                row(-1, 1_000_999L, 5L, 1L, 1, "a".repeat(40), "é", 1),
                row(1, 1L, 6L, 2L, 2, "b".repeat(40), "z", 2));
        PlainFiles.editFooter(file, footer -> {
            var chunks = footer.getRow_groups().getFirst().getColumns();
            var signed = chunks.get(6).getMeta_data().getStatistics();
            signed.setMin(signed.getMax_value()).setMax(signed.getMin_value());
            signed.unsetMin_value();
            signed.unsetMax_value();
            chunks.get(7).getMeta_data().unsetStatistics();
        });
        PlainFiles.editFooter(
                Files.copy(file, file.resolveSibling("b.parquet")),
                footer -> footer.addToKey_value_metadata(
                        new org.apache.parquet.format.KeyValue("org.apache.spark.legacyDateTime").setValue("")));
        LAKE.run(call("types", folder, "NULL"));

        List<ObjectNode> statistics = new Log(folder)
                .actions(0, "add").stream()
                        .map(add -> Log.json(add.get("stats").asText()))
                        .toList();
        assertThat(statistics.getFirst().get("maxValues").toString().replace("\"", ""))
                .isEqualTo("{nanos:1970-01-01T00:00:00.001,millis:1970-01-01T00:00:00.006Z,ancient:1970-01-03,text:%sc}"
                        .formatted("b".repeat(31)));
        assertThat(statistics.getFirst().get("nullCount").has("unknown")).isFalse();
        assertThat(statistics.getLast().get("maxValues").fieldNames())
                .toIterable()
                .containsExactly("nanos", "text");
        LAKE.assertRows(
                "SELECT DISTINCT unsigned, nanos, legacy, _zip FROM types WHERE unsigned > 5 AND signed > 'z' AND text LIKE 'a%' AND nanos > TIMESTAMP '1970-01-01 00:00:00.0005'",
                "VALUES (4294967295, TIMESTAMP '1970-01-01 00:00:00.001000', TIMESTAMP '1970-01-01 00:00:00.000001 UTC', '007')");
    }

    @Test
    void mergesNestedTypes() throws IOException {
        Path folder = LAKE.root().resolve("nested");
        PlainFiles.write(
                LAKE,
                folder.resolve("t=2024-01-01 10%3A00%3A00/a"),
                "SELECT CAST(ROW(1) AS row(a integer)) s, ARRAY[1] l, MAP(ARRAY['k'], ARRAY[1.5]) m, JSON '{\"a\":1}' v");
        PlainFiles.write(
                LAKE,
                folder.resolve("t=2024-01-01T11%3A00%3A00Z/b"),
                "SELECT CAST(ROW('x') AS row(b varchar)) s, ARRAY[5000000000] l");
        LAKE.run(call("nested", folder, "ARRAY['t timestamp with time zone']"));
        LAKE.assertRows(
                "SELECT s.a, s.b, l[1], m['k'], json_format(v), hour(t) FROM nested",
                "VALUES (1, NULL, BIGINT '1', 1.5, '{\"a\":1}', BIGINT '10'), (NULL, 'x', 5000000000, NULL, NULL, 11)");
        assertThat(new Log(folder).action(0, "metaData").get("schemaString").asText())
                .contains("{\"fromType\":\"integer\",\"toType\":\"long\",\"fieldPath\":\"element\"}");
    }

    @Test
    void aFoldersTimeIsInTheCatalogsZone() {
        Lake lake = LAKE.reopen(Map.of("delta.expression-time-zone", "Asia/Tokyo"));
        Path folder = LAKE.root().resolve("zoned");
        PlainFiles.write(folder.resolve("t=2024-01-01 10%3A00%3A00/a"), ID, row(1));
        lake.run("CREATE TABLE zoned_copy (id integer, t timestamp(6) with time zone)");
        lake.run("ALTER TABLE zoned_copy EXECUTE copy_into('file://%s')".formatted(folder));
        lake.run(call("zoned", folder, "ARRAY['t timestamp with time zone']"));
        lake.assertRows(
                "SELECT hour(t AT TIME ZONE 'UTC') FROM (TABLE zoned UNION ALL TABLE zoned_copy)",
                "VALUES BIGINT '1', 1");
    }

    @Test
    void aFirstVersionOfManyFilesGetsACheckpoint() throws IOException {
        Path folder = LAKE.root().resolve("many");
        Path file = PlainFiles.write(folder.resolve("a"), ID, row(1));
        for (int copy = 1; copy < 10_000; copy++) {
            Files.createLink(folder.resolve("b" + copy), file);
        }
        PlainFiles.write(folder.resolve("c"), "optional int32 late;", row(2));
        LAKE.run(call("many", folder, "NULL"));
        assertThat(new Log(folder).awaitCheckpoint(0)).exists();
        LAKE.reopen(Map.of()).assertRows("SELECT id, late FROM many WHERE id IS NULL OR id > 1", "VALUES (NULL, 2)");
    }

    @Test
    void refusesBeforeAnythingChanges() throws IOException {
        Path folder = LAKE.root().resolve("bad");
        String call = call("bad", folder, "NULL");
        LAKE.assertFails(call, INVALID_PROCEDURE_ARGUMENT, "holds no files");
        PlainFiles.write(folder.resolve("p=1.25/a"), ID, row(1));
        LAKE.assertFails(call("bad", folder, "ARRAY['q']"), INVALID_PROCEDURE_ARGUMENT, "is partitioned by [p]");
        LAKE.assertFails(call("bad", folder, "ARRAY['p wat']"), INVALID_PROCEDURE_ARGUMENT, "'wat'");
        LAKE.assertFails(
                call("bad", folder, "ARRAY['p decimal(3,1)']"),
                SLUICE_BAD_DATA,
                "p=1.25/a",
                "not a valid decimal(3,1)");
        assertRefused(
                PlainFiles.write(folder.resolve("z"), ID, row(1)),
                call,
                SLUICE_BAD_DATA,
                "exactly the partition columns [p]");
        assertRefused(
                PlainFiles.write(folder.resolve("p=2/b"), "optional binary id (STRING);", row("x")),
                call,
                SLUICE_BAD_DATA,
                "id is string here and integer in an earlier file");
        assertRefused(
                PlainFiles.write(folder.resolve("p=2/b"), "optional int32 t (TIME(MILLIS,true));", row(1)),
                call,
                SLUICE_BAD_DATA,
                "any type of Delta Lake");
        assertRefused(
                Files.writeString(folder.resolve("p=2/notes.txt"), "these are not the rows"),
                call,
                SLUICE_BAD_DATA,
                "notes.txt");
        assertRefused(
                PlainFiles.write(folder.resolve("_spark_metadata/0"), ID, row(1)),
                call,
                INVALID_PROCEDURE_ARGUMENT,
                "Spark stream");

        LAKE.run("CREATE TABLE taken WITH (partitioned_by = ARRAY['p']) AS SELECT 1 id, 1 p");
        LAKE.assertFails(call("taken", folder, "NULL"), StandardErrorCode.TABLE_ALREADY_EXISTS, "s.taken");
        LAKE.assertFails(
                call("bad", LAKE.folder("taken").resolve("p=1"), "NULL"),
                INVALID_PROCEDURE_ARGUMENT,
                "belongs to a Delta table");
        LAKE.assertFails(
                call("bad", LAKE.folder("taken").getParent(), "NULL"),
                INVALID_PROCEDURE_ARGUMENT,
                "holds a Delta table");
        LAKE.reopen(Map.of("delta.register-table-procedure.enabled", "false"))
                .assertFails(call, PERMISSION_DENIED, "is disabled");
        LAKE.reopen(Map.of("delta.security", "READ_ONLY")).assertFails(call, PERMISSION_DENIED, "Access Denied");
        assertThat(folder.resolve("_delta_log")).doesNotExist();
    }

    private static void assertRefused(Path offender, String call, ErrorCodeSupplier code, String reason)
            throws IOException {
        LAKE.assertFails(call, code, reason);
        Files.delete(offender);
    }

    private static String call(String table, Path folder, String partitionedBy) {
        return "CALL system.convert_to_delta('s', '%s', 'file://%s', %s)".formatted(table, folder, partitionedBy);
    }
}
