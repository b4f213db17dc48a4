package dev.sluice.producttests.spark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.producttests.spark.Sluice.Catalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Each engine shreds the same documents in its own way, and the other reads them. */
@ExtendWith(Engines.Shared.class)
final class TestSparkShredding {
    private static final String EXACT =
            "SELECT id, schema_of_variant(doc), to_json(doc), schema_of_variant(nest.typed), to_json(nest.typed) FROM $table";
    private static final String PATHS = """
            SELECT id, variant_get(doc, '$.n', 'bigint'), variant_get(doc, '$.mixed', 'string'), variant_get(doc, '$.Case', 'int'),
                variant_get(doc, '$.case', 'int'), variant_get(doc, '$.items[0].sku', 'string'), variant_get(doc, '$.rare7.x', 'int'),
                variant_get(nest.typed, '$.seen', 'timestamp')
            FROM $table""";
    private static final String AS_JSON = "SELECT id, doc, nest.typed FROM $table";
    private static final String SLUICE_PATHS = """
            SELECT id, json_extract(doc, '$.items[0]'), CAST(json_extract_scalar(doc, '$.price') AS double), json_extract_scalar(doc, '$.mixed')
            FROM $table
            WHERE id > 2 AND TRY_CAST(json_extract_scalar(doc, '$.n') AS bigint) > 5000 AND json_extract_scalar(doc, '$.value') IS NOT NULL""";

    private final Engines engines;

    TestSparkShredding(Engines engines) {
        this.engines = engines;
    }

    @Test
    void eachEngineReadsTheShreddedFilesOfTheOther() throws IOException {
        try (SharedTable table = engines.table("shredded")) {
            // Spark casts a shredded value only in generated code.
            table.spark("SET spark.sql.codegen.factoryMode = FALLBACK");
            table.createInSpark(
                    "id INT, doc VARIANT, nest STRUCT<typed: VARIANT>",
                    "",
                    "'delta.checkpoint.writeStatsAsJson' = 'false'",
                    "'delta.checkpoint.writeStatsAsStruct' = 'true'");
            table.spark("""
                    INSERT INTO $table SELECT id,
                        CASE id WHEN 0 THEN NULL WHEN 1 THEN parse_json('null') WHEN 2 THEN parse_json('[1]') WHEN 3 THEN parse_json('{}')
                        ELSE parse_json(concat('{"n":', id * id * id * id * id * id, ',"mixed":', element_at(array('1', '1', '"x"', 'null', '1.5'), id % 5 + 1),
                            ',"price":', id, if(id % 4 = 0, '.5', '.25'), ',"tiny":0.0000000001,"Case":1,"case":2,"a.b c":true,"value":"é",',
                            '"items":[{"sku":"s', id, '"},null,{"sku":1}],"rare', id, '":{"x":1}}')) END,
                        if(id = 5, NULL, named_struct('typed', to_variant_object(named_struct(
                            'day', DATE '1500-02-28', 'seen', timestamp_micros(id * 1000001), 'wall', TIMESTAMP_NTZ '2024-01-01 00:00:00.000001',
                            'bytes', X'00FF', 'single', 1.5F, 'exact', 12345678901234567890.123BD, 'list', array(2.0D)))))
                    FROM (SELECT CAST(id AS INT) id FROM range(30))""");
            List<String> exact = table.spark(EXACT);
            List<String> paths = table.spark(PATHS);
            List<String> json = table.querySluice(AS_JSON);
            assertThat(exact).hasSize(30);
            List<String> sluicePaths = table.querySluice(SLUICE_PATHS);
            assertThat(sluicePaths).hasSize(25);

            table.sluice(
                    "ALTER TABLE $table SET PROPERTIES extra_properties = MAP(ARRAY['delta.enableVariantShredding'], ARRAY['true'])");
            table.sluice("ALTER TABLE $table EXECUTE optimize(\"full\" => true)");
            table.assertFeatures("variantShredding", "variantType");
            assertShredded(table);
            table.deleteLogBeforeSluiceCheckpoint();
            table.softly().assertThat(table.spark(EXACT)).containsExactlyInAnyOrderElementsOf(exact);
            table.softly().assertThat(table.spark(PATHS)).containsExactlyInAnyOrderElementsOf(paths);
            table.softly().assertThat(table.querySluice(SLUICE_PATHS)).containsExactlyInAnyOrderElementsOf(sluicePaths);

            table.sluice(Catalog.MICROS_VARIANT, "UPDATE $table SET id = id WHERE id < 20");
            table.softly()
                    .assertThat(table.sparkChanges(EXACT.replaceAll("SELECT | FROM .*", ""), 4))
                    .as("the images in the feed")
                    .hasSize(40)
                    .isSubsetOf(exact);

            table.spark("INSERT OVERWRITE $table SELECT * FROM $table");
            assertShredded(table);
            // Spark gives all decimals of a path one scale.
            table.softly()
                    .assertThat(table.querySluice(AS_JSON).stream().map(row -> row.replace(".50,", ".5,")))
                    .containsExactlyInAnyOrderElementsOf(json);
            table.softly().assertThat(table.querySluice(SLUICE_PATHS)).containsExactlyInAnyOrderElementsOf(sluicePaths);
            table.sluice("ALTER TABLE $table EXECUTE optimize(\"full\" => true)");
            table.softly().assertThat(table.spark(EXACT)).containsExactlyInAnyOrderElementsOf(exact);

            table.querySluice("ALTER TABLE $table EXECUTE drop_feature('variantShredding')");
            table.softly().assertThat(table.spark(EXACT)).containsExactlyInAnyOrderElementsOf(exact);
        }
    }

    private static void assertShredded(SharedTable table) throws IOException {
        List<String> files = table.querySluice("SELECT DISTINCT \"$path\" FROM $table");
        assertThat(files).isNotEmpty();
        for (String file : files) {
            Path stored = table.folder().resolve(file.substring(file.lastIndexOf('/') + 1));
            assertThat(Files.readString(stored, ISO_8859_1).contains("typed_value"))
                    .as("%s is shredded", file)
                    .isTrue();
        }
    }
}
