package dev.sluice.plugin.write;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import io.trino.spi.StandardErrorCode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TestCreateAndInsert {
    private static final Lake LAKE = Lake.create();

    private static final String ALL_TYPES = """
            SELECT true a, TINYINT '-1' b, SMALLINT '2' c, 3 d, BIGINT '4' e, REAL '1.5' f, DOUBLE '-2.5' g,
                DECIMAL '1.25' h, DECIMAL '12345678901234567890.123456789' i, VARCHAR 'é😀' j, X'00ff' k,
                DATE '1500-01-02' l, TIMESTAMP '2024-02-29 01:02:03.456789 UTC' m,
                TIMESTAMP '1969-12-31 23:59:59.999999' n, ARRAY[1, NULL] o, MAP(ARRAY[1], ARRAY[ARRAY[2]]) p,
                CAST(ROW(1, ROW('x')) AS ROW(u integer, v ROW(w varchar))) q, JSON '{"a":[1,null]}' r""";

    @ParameterizedTest
    @ValueSource(strings = {"NONE", "NAME", "ID"})
    void everyTypeComesBack(String mapping) {
        LAKE.run(
                "CREATE TABLE types_%s WITH (column_mapping_mode = '%s') AS %s".formatted(mapping, mapping, ALL_TYPES));
        LAKE.run("INSERT INTO types_%s (d) VALUES 7".formatted(mapping));
        LAKE.assertRows("SELECT * FROM types_%s WHERE d = 3".formatted(mapping), ALL_TYPES);
        LAKE.assertRows("SELECT d, q.v.w, r IS NULL FROM types_" + mapping, "VALUES (3, 'x', false), (7, NULL, true)");
    }

    @Test
    void everyPartitionTypeComesBack() {
        LAKE.run(
                "CREATE TABLE by_all WITH (partitioned_by = ARRAY['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j', 'l', 'm', 'n']) AS "
                        + ALL_TYPES);
        LAKE.run("INSERT INTO by_all (k) VALUES X'01'");
        LAKE.assertRows("SELECT * FROM by_all WHERE a", ALL_TYPES);
        LAKE.assertRows("SELECT k FROM by_all WHERE m IS NULL AND i IS NULL", "VALUES X'01'");
    }

    @Test
    void partitionValuesStayText() {
        String values =
                "VALUES (1, VARCHAR 'a:b'), (2, '100%'), (3, 'a+b c'), (4, '../..'), (5, U&'x\\000Ay'), (6, '%3A'), (7, '__HIVE_DEFAULT_PARTITION__'), (8, NULL)";
        LAKE.run("CREATE TABLE texts (id, p) WITH (partitioned_by = ARRAY['p']) AS " + values + ", (9, '')");
        LAKE.assertRows("SELECT * FROM texts", values + ", (9, NULL)");
        LAKE.assertRows("SELECT id FROM texts WHERE p IS NULL", "VALUES 8, 9");
        assertThat(new Log(LAKE.folder("texts")).actions(0, "add"))
                .anyMatch(add -> add.get("path").asText().startsWith("p=a%253Ab/"));
    }

    @Test
    void newTablesHaveTheLowestProtocol() {
        LAKE.run("CREATE TABLE plain (x integer)");
        LAKE.run("CREATE TABLE mapped (x integer) WITH (column_mapping_mode = 'name')");
        LAKE.run("CREATE TABLE local_time (x timestamp)");
        assertThat(new Log(LAKE.folder("plain")).action(0, "protocol"))
                .hasToString("{\"minReaderVersion\":1,\"minWriterVersion\":2}");
        assertThat(new Log(LAKE.folder("mapped")).action(0, "protocol"))
                .hasToString("{\"minReaderVersion\":2,\"minWriterVersion\":5}");
        assertThat(new Log(LAKE.folder("local_time")).action(0, "protocol").get("readerFeatures"))
                .hasToString("[\"timestampNtz\"]");
    }

    @Test
    void onlyAManagedTableLosesItsFiles() {
        Path external = LAKE.root().resolve("external");
        LAKE.run("CREATE TABLE outside WITH (location = 'file://%s') AS SELECT 1 x".formatted(external));
        LAKE.run("CREATE TABLE inside AS SELECT 1 x");
        Path managed = LAKE.folder("inside");
        LAKE.run("DROP TABLE outside");
        LAKE.with("drop_retention", "0s").run("DROP TABLE inside");
        assertThat(managed).doesNotExist();
        LAKE.assertFails(
                "CREATE TABLE again (y integer) WITH (location = 'file://%s')".formatted(external),
                StandardErrorCode.ALREADY_EXISTS,
                "register_table");
        LAKE.register("again", external);
        LAKE.assertRows("TABLE again", "VALUES 1");
    }

    @Test
    void droppingASchemaSparesExternalTablesInItsFolder() {
        Path folder = LAKE.root().resolve("own_schema");
        LAKE.run("CREATE SCHEMA own WITH (location = 'file://%s')".formatted(folder));
        LAKE.run("CREATE TABLE own.managed AS SELECT 1 x");
        LAKE.run("CREATE TABLE own.external WITH (location = 'file://%s/external') AS SELECT 2 x".formatted(folder));
        LAKE.run("DROP SCHEMA own CASCADE");
        assertThat(folder.toFile().list()).containsExactly("external");
        LAKE.register("spared", folder.resolve("external"));
        LAKE.assertRows("TABLE spared", "VALUES 2");
    }

    @Test
    void aFailedStatementChangesNothing() {
        LAKE.run("CREATE TABLE strict (x integer NOT NULL)");
        LAKE.assertFails("INSERT INTO strict VALUES 1, NULL", CONSTRAINT_VIOLATION, "NOT NULL column: x");
        LAKE.assertRows("SELECT max(version) FROM \"strict$history\"", "VALUES BIGINT '0'");
        LAKE.assertFails(
                "CREATE TABLE never AS SELECT 1 / (orderkey - 60000) x FROM tpch.tiny.orders",
                StandardErrorCode.DIVISION_BY_ZERO,
                "zero");
        LAKE.assertEmpty("SHOW TABLES LIKE 'never'");
    }

    @Test
    void badDefinitionsAreRefused() {
        LAKE.assertFails(
                "CREATE TABLE bad (x integer) WITH (partitioned_by = ARRAY['y'])",
                INVALID_TABLE_PROPERTY,
                "y, which is not a column");
        LAKE.assertFails(
                "CREATE TABLE bad (x integer) WITH (partitioned_by = ARRAY['x'])",
                INVALID_TABLE_PROPERTY,
                "every column");
        LAKE.assertFails(
                "CREATE TABLE bad (x integer, y array(integer)) WITH (partitioned_by = ARRAY['y'])",
                INVALID_TABLE_PROPERTY,
                "cannot partition");
        LAKE.assertFails("CREATE TABLE bad (x time)", NOT_SUPPORTED, "time(3)");
        LAKE.assertFails(
                "CREATE TABLE bad (x integer) WITH (location = 's3://bucket/table')",
                INVALID_TABLE_PROPERTY,
                "s3://bucket/table");
        LAKE.assertFails("CREATE TABLE bad (x integer) WITH (location = 'nowhere')", INVALID_TABLE_PROPERTY, "nowhere");
    }

    @Test
    void anUnknownWriterFeatureRefusesWritesButNotReads() {
        LAKE.run("CREATE TABLE future AS SELECT 1 x");
        new Log(LAKE.folder("future"))
                .writeCommit(
                        1,
                        "{\"protocol\":{\"minReaderVersion\":1,\"minWriterVersion\":7,\"writerFeatures\":[\"timeWarp\"]}}");
        LAKE.assertFails("INSERT INTO future VALUES 2", SLUICE_UNSUPPORTED_FEATURE, "s.future", "timeWarp");
        LAKE.assertRows("TABLE future", "VALUES 1");
    }

    @Test
    void anInsertThatReadsItsTargetIsNotBlind() {
        LAKE.run("CREATE TABLE doubled AS SELECT 1 x");
        LAKE.run("INSERT INTO doubled VALUES 2");
        LAKE.run("INSERT INTO doubled SELECT x + 2 FROM doubled");
        LAKE.assertRows("SELECT is_blind_append FROM \"doubled$history\" WHERE version = 1", "VALUES true");
        LAKE.assertRows("SELECT is_blind_append FROM \"doubled$history\" WHERE version = 2", "VALUES false");
    }

    @Test
    void appendsFromTwoClustersAllLand() {
        LAKE.run("CREATE TABLE shared (x integer)");
        List<Lake> clusters = List.of(LAKE, LAKE.reopen(Map.of()));
        try (ExecutorService writers = Executors.newFixedThreadPool(8)) {
            IntStream.range(0, 32)
                    .mapToObj(row -> CompletableFuture.runAsync(
                            () -> clusters.get(row % 2).run("INSERT INTO shared VALUES " + row), writers))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
        LAKE.assertRows("SELECT CAST(x AS bigint) FROM shared", "SELECT * FROM UNNEST(sequence(0, 31))");
    }

    @Test
    void typeSettingsChangeWhatIsShown() {
        LAKE.run("CREATE TABLE shown AS SELECT TIMESTAMP '1969-12-31 23:59:59.999999 UTC' t, JSON '[1]' v");
        Lake old = LAKE.reopen(Map.of("delta.timestamp-precision", "3", "delta.variant-type", "variant"));
        old.assertRows(
                "SELECT t, typeof(v), CAST(v AS json) FROM shown WHERE t = TIMESTAMP '1969-12-31 23:59:59.999 UTC'",
                "VALUES (TIMESTAMP '1969-12-31 23:59:59.999 UTC', 'variant', JSON '[1]')");
    }
}
