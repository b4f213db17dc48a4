package dev.sluice.plugin.procedure;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_DATA;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import dev.sluice.plugin.testing.PlainFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.CompressionCodec;
import org.junit.jupiter.api.Test;

/** Procedures on files from pyarrow, with rare codecs and encodings, wider types than the table's, and the Null type. */
final class TestArrowFiles {
    private static final Lake LAKE = Lake.create();
    private static final String COLUMNS =
            "CAST(id AS bigint), CAST(f AS double), CAST(d AS double), s, n IS NULL, CAST(r.x AS bigint), r.y IS NULL";
    private static final String ROWS = """
            SELECT id, id + 0.5e0, id / 4e0, IF(id % 4 <> 2, 's' || CAST(id AS varchar)), true, id, true
            FROM TABLE(sequence(0, 199)) t(id)""";

    @Test
    void convertedFilesAreIndexedAndRewritten() throws IOException {
        LAKE.run("CALL system.convert_to_delta('s', 'converted', '%s')"
                .formatted(files("converted").toUri()));
        checkIndexesAndRewrites("converted", "");
    }

    @Test
    void widerFilesAreIndexedAndRewritten() throws IOException {
        Path folder = files("narrow");
        LAKE.run("CALL system.convert_to_delta('s', 'narrow', '%s')".formatted(folder.toUri()));
        new Log(folder)
                .edit(
                        0,
                        "metaData",
                        metadata -> metadata.put(
                                "schemaString",
                                metadata.path("schemaString")
                                        .asText()
                                        .replace("long", "integer")
                                        .replace("double", "float")
                                        .replace("decimal(31,2)", "decimal(10,2)")
                                        .replace("void", "string")));
        LAKE.assertRows(
                "SELECT DISTINCT typeof(id), typeof(f), typeof(d), typeof(n) FROM narrow",
                "VALUES (VARCHAR 'integer', VARCHAR 'real', VARCHAR 'decimal(10,2)', VARCHAR 'varchar')");
        checkIndexesAndRewrites("narrow", "(zorder_by => ARRAY['d', 'f', 'n'])");
    }

    @Test
    void loadsWhatFitsAndNamesWhatDoesNot() throws IOException {
        String load = "ALTER TABLE loaded EXECUTE copy_into(location => '%s')"
                .formatted(files("landing").toUri());
        LAKE.run(
                "CREATE TABLE loaded (id tinyint, f real, d decimal(10,2), s varchar, n varchar, r row(x smallint, y date))");
        LAKE.assertFails(load, SLUICE_BAD_DATA, "landing/", "id holds 1");
        LAKE.assertEmpty("TABLE loaded");
        LAKE.run("ALTER TABLE loaded ALTER COLUMN id SET DATA TYPE integer");
        LAKE.run(load);
        assertRows("loaded");
    }

    private static void checkIndexesAndRewrites(String table, String arguments) {
        assertRows(table);
        LAKE.run(
                "ALTER TABLE %s SET PROPERTIES bloom_filter_columns = ARRAY['id', 's'], indexed_columns = ARRAY['f', 'd']"
                        .formatted(table));
        LAKE.run("ALTER TABLE %s EXECUTE build_index".formatted(table));
        LAKE.run("ALTER TABLE %s EXECUTE add_constraint('fits', 'f > id AND d * 4 = r.x AND n IS NULL')"
                .formatted(table));
        Map<String, Long> lookups =
                Map.of("id = 100", 100L, "s = 's101'", 101L, "f = REAL '102.5'", 102L, "d = 25.75", 103L);
        lookups.keySet()
                .forEach(condition -> assertThat(LAKE.metrics(lookup(table, condition)).entrySet().stream()
                                .filter(metric -> metric.getKey().startsWith("filesPruned"))
                                .mapToLong(Map.Entry::getValue)
                                .sum())
                        .as(condition)
                        .isEqualTo(3));
        for (String step : List.of("build_index", "optimize" + arguments)) {
            LAKE.run("ALTER TABLE %s EXECUTE %s".formatted(table, step));
            lookups.forEach((condition, id) ->
                    assertThat(LAKE.count(lookup(table, condition))).isEqualTo(id));
        }
        assertThat(LAKE.count("SELECT count(*) FROM \"%s$files\"".formatted(table)))
                .isEqualTo(1);
        assertRows(table);
    }

    private static String lookup(String table, String condition) {
        return "SELECT id FROM %s WHERE %s".formatted(table, condition);
    }

    private static void assertRows(String table) {
        LAKE.assertRows("SELECT %s FROM %s".formatted(COLUMNS, table), ROWS);
    }

    private static Path files(String name) throws IOException {
        Path folder = Files.createDirectories(LAKE.root().resolve(name));
        for (String file : List.of("lz4_raw", "lz4", "brotli", "byte_stream_split")) {
            Files.write(
                    folder.resolve(file),
                    Resources.toByteArray(Resources.getResource("arrow-files/%s.parquet".formatted(file))));
        }
        // Older writers gave the same bytes this name.
        PlainFiles.editFooter(
                folder.resolve("lz4"),
                footer -> footer.getRow_groups()
                        .getFirst()
                        .getColumns()
                        .forEach(chunk -> chunk.getMeta_data().setCodec(CompressionCodec.LZ4)));
        return folder;
    }
}
