package dev.sluice.plugin.ddl;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_TABLE;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.INVALID_SESSION_PROPERTY;
import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Locations and properties as people type them, and what their common mistakes are answered with. */
final class TestTypedDefinitions {
    private static final Lake LAKE = Lake.create();

    @Test
    void spacesAroundALocationAreNoPartOfIt() {
        Path folder = LAKE.root().resolve("spaced");
        LAKE.run("CREATE TABLE spaced WITH (location = ' FILE://%s/ ') AS SELECT 1 AS x".formatted(folder));
        assertThat(LAKE.folder("spaced")).isEqualTo(folder);
        LAKE.run("CREATE OR REPLACE TABLE spaced WITH (location = 'file://%s ') AS SELECT 2 AS x".formatted(folder));
        LAKE.run("CALL system.register_table('s', 'spaced_too', 'file://%s\u00a0\n')".formatted(folder));
        LAKE.assertRows("TABLE spaced_too", "VALUES 2");

        LAKE.run("CREATE SCHEMA spaced WITH (location = 'file://%s-schema ')".formatted(folder));
        assertThat((String) LAKE.value("SHOW CREATE SCHEMA spaced")).contains("spaced-schema'");
    }

    @Test
    void aFolderWhoseNameEndsInASpaceStaysWithinReach() {
        Path folder = LAKE.root().resolve("twin");
        LAKE.run("CREATE TABLE plain_twin WITH (location = 'file://%s') AS SELECT 1 AS x".formatted(folder));
        LAKE.run("CREATE TABLE spaced_twin WITH (location = 'file://%s /') AS SELECT 2 AS x".formatted(folder));
        LAKE.run("CALL system.register_table('s', 'which_twin', 'file://%s ')".formatted(folder));
        LAKE.assertRows("TABLE which_twin", "VALUES 2");
    }

    @Test
    void likeCopiesEveryPropertyButTheLocation() {
        String definition = """
                (x int, p int) WITH (%s partitioned_by = ARRAY['p'], checkpoint_interval = 7, column_mapping_mode = ' name', sorted_by = ARRAY['x'],
                extra_properties = MAP(ARRAY['team', ' delta.logRetentionDuration'], ARRAY['a', '40d']))""";
        LAKE.run("CREATE TABLE managed " + definition.formatted(""));
        LAKE.run("CREATE TABLE external "
                + definition.formatted("location = 'file://%s/external',".formatted(LAKE.root())));
        for (String model : List.of("managed", "external")) {
            LAKE.run("INSERT INTO %s VALUES (1, 1)".formatted(model));
            LAKE.run("CREATE TABLE copy (LIKE %s INCLUDING PROPERTIES)".formatted(model));
            LAKE.run("CREATE OR REPLACE TABLE copy (LIKE %s INCLUDING PROPERTIES)".formatted(model));
            Path folder = LAKE.folder("copy");
            assertThat(shown("copy")).isEqualTo(shown(model)).contains("interval 40 days");
            LAKE.assertEmpty("TABLE copy");
            LAKE.with("drop_retention", "0s").run("DROP TABLE copy");
            assertThat(folder).doesNotExist();
            LAKE.assertRows("TABLE " + model, "VALUES (1, 1)");
        }

        Path folder = LAKE.root().resolve("chosen");
        LAKE.run(
                "CREATE TABLE chosen (LIKE managed INCLUDING PROPERTIES) WITH (location = 'file://%s', extra_properties = MAP(ARRAY['team'], ARRAY['b']))"
                        .formatted(folder));
        assertThat(LAKE.folder("chosen")).isEqualTo(folder);
        assertThat(shown("chosen")).isEqualTo(shown("managed").replace("'team','a'", "'team','b'"));
    }

    private static String shown(String table) {
        String statement = (String) LAKE.value("SHOW CREATE TABLE " + table);
        assertThat(statement).contains(LAKE.folder(table) + "'");
        return statement.replaceFirst("location = '.*',", "").replace("s." + table, "");
    }

    @Test
    void registeringTheWrongFolderNamesTheRightOne() throws IOException {
        Path table = LAKE.root().resolve("outer/table");
        LAKE.run(
                "CREATE TABLE parted WITH (location = 'file://%s', partitioned_by = ARRAY['p']) AS SELECT 1 AS x, 2 AS p"
                        .formatted(table));
        String right = "inside the Delta table at file://%s. Give that folder".formatted(table.toRealPath());
        Map.of(
                        table.resolve("_delta_log"),
                        right,
                        table.resolve("_delta_log/00000000000000000000.json"),
                        right,
                        table.resolve("p=2"),
                        right,
                        table.getParent(),
                        "Give the folder that holds _delta_log",
                        Files.writeString(LAKE.root().resolve("lone.parquet"), "x"),
                        "system.convert_to_delta",
                        table.resolveSibling("tabel"),
                        "is empty or does not exist")
                .forEach((folder, advice) -> LAKE.assertFails(
                        "CALL system.register_table('s', 'wrong', 'file://%s')".formatted(folder),
                        SLUICE_INVALID_TABLE,
                        advice));
    }

    @Test
    void aLocationOutOfReachSaysWhatIsMissing() {
        Map.of(
                        "s3a://bucket/t",
                        "Add fs.s3.enabled=true",
                        "gs://bucket/t",
                        "Add fs.gcs.enabled=true",
                        "abfss://container@account.invalid/t",
                        "Add fs.azure.enabled=true",
                        "hdfs://localhost/t",
                        "Add fs.hadoop.enabled=true",
                        "file://tmp/t",
                        "'file:///folder'",
                        "\"file:///t\"",
                        "Write it as",
                        "dbfs:/t",
                        "Write it as 's3://bucket/folder'",
                        "bucket/t",
                        "Write it as 's3://bucket/folder'")
                .forEach((location, advice) -> {
                    LAKE.assertFails(
                            "CREATE TABLE far (x int) WITH (location = '%s')".formatted(location),
                            INVALID_TABLE_PROPERTY,
                            advice);
                    LAKE.assertFails(
                            "CALL system.register_table('s', 'far', '%s')".formatted(location),
                            INVALID_PROCEDURE_ARGUMENT,
                            advice);
                });
    }

    @Test
    void aMisspeltColumnOrModeGetsTheNearest() {
        Map.of(
                        "partitioned_by = ARRAY['regoin']", "Did you mean 'region'?",
                        "partitioned_by = ARRAY['\"region\"']", "Did you mean 'region'?",
                        "partitioned_by = ARRAY['region, d']", "in quotes of its own",
                        "partitioned_by = ARRAY['year(d)']", "only by plain columns",
                        "column_mapping_mode = 'names'", "Did you mean 'name'?",
                        "extra_properties = MAP(ARRAY['delta.dataSkippingStatsColumns'], ARRAY['x,regon'])",
                                "Did you mean 'region'?")
                .forEach((property, advice) -> LAKE.assertFails(
                        "CREATE TABLE misspelt (x int, region varchar, d date) WITH (%s)".formatted(property),
                        INVALID_TABLE_PROPERTY,
                        advice));
        String set = "SET SESSION %s.".formatted(LAKE.catalog());
        LAKE.assertFails(set + "compression_codec = 'snapy'", INVALID_SESSION_PROPERTY, "Did you mean 'snappy'?");
        LAKE.assertFails(set + "max_split_size = '64'", INVALID_SESSION_PROPERTY, "has no unit");
    }
}
