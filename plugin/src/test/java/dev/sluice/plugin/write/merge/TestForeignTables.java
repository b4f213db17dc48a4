package dev.sluice.plugin.write.merge;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import io.trino.spi.StandardErrorCode;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changing some rows of another engine's table leaves the meaning of the rest as it was. */
final class TestForeignTables {
    private static final Lake LAKE = Lake.create();

    /** Gives the last column a generation expression, under a writer version. */
    private static void declareGenerated(String table, String expression, int writerVersion) {
        Log log = new Log(LAKE.folder(table));
        ObjectNode metadata = log.action(0, "metaData");
        ObjectNode schema = Log.json(metadata.get("schemaString").asText());
        ((ObjectNode) Iterables.getLast(schema.get("fields")))
                .putObject("metadata")
                .put("delta.generationExpression", expression);
        log.writeCommit(
                1,
                Log.line("metaData", metadata.put("schemaString", schema.toString())),
                "{\"protocol\":{\"minReaderVersion\":1,\"minWriterVersion\":%s}}".formatted(writerVersion));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SET PROPERTIES change_data_feed_enabled = true",
                "EXECUTE add_constraint(name => 'small', expression => 'a < 9')"
            })
    void aHigherProtocolWakesNoCopiedExpression(String alteration) {
        String table = "dormant" + alteration.length();
        LAKE.run("CREATE TABLE %s AS SELECT 1 a, 7 b".formatted(table));
        declareGenerated(table, "a + 1", 2);
        LAKE.run("ALTER TABLE %s %s".formatted(table, alteration));
        LAKE.run("UPDATE %s SET a = 2".formatted(table));
        LAKE.assertRows("TABLE " + table, "VALUES (2, 7)");
    }

    @Test
    void aGeneratedValueFromAnotherZoneOutlivesAnUnrelatedUpdate() {
        LAKE.run(
                "CREATE TABLE zoned AS SELECT 0 amount, TIMESTAMP '2024-01-02 04:00:00 UTC' seen, DATE '2024-01-01' day");
        declareGenerated("zoned", "CAST(seen AS DATE)", 4);
        LAKE.run("UPDATE zoned SET amount = 1");
        LAKE.assertRows("SELECT amount, day FROM zoned", "VALUES (1, DATE '2024-01-01')");
        String update = "UPDATE zoned SET seen = seen + INTERVAL '1' DAY";
        LAKE.assertFails(update, StandardErrorCode.CONFIGURATION_INVALID, "delta.expression-time-zone");
        LAKE.reopen(Map.of("delta.expression-time-zone", "America/Los_Angeles")).run(update);
        LAKE.assertRows("SELECT day FROM zoned", "VALUES DATE '2024-01-02'");
    }

    @Test
    void copiedRowsKeepAPartitionValueWithoutAZone() {
        LAKE.run(
                "CREATE TABLE local WITH (partitioned_by = ARRAY['p']) AS SELECT x, TIMESTAMP '2024-01-01 10:00:00 UTC' p FROM (VALUES 1, 2) t (x)");
        Log log = new Log(LAKE.folder("local"));
        log.edit(0, "add", file -> file.putObject("partitionValues").put("p", "2024-01-01 10:00:00"));
        LAKE.run("DELETE FROM local WHERE x = 1");
        assertThat(log.action(1, "add").get("partitionValues")).hasToString("{\"p\":\"2024-01-01 10:00:00\"}");
        LAKE.assertRows("SELECT x FROM local", "VALUES 2");
    }

    @Test
    void updatedRowsKeepAPartitionValueWithoutAZoneUnlessItIsSet() {
        LAKE.run(
                "CREATE TABLE moved WITH (partitioned_by = ARRAY['p', 'q'], change_data_feed_enabled = true) AS SELECT x, TIMESTAMP '2024-01-01 10:00:00 UTC' p, 'a' q FROM (VALUES 1, 2) t (x)");
        Log log = new Log(LAKE.folder("moved"));
        log.edit(0, "add", file -> file.withObjectProperty("partitionValues").put("p", "2024-01-01 10:00:00"));
        LAKE.run(
                "MERGE INTO moved USING (VALUES 1, 2) s (k) ON x = k WHEN MATCHED AND k = 1 THEN UPDATE SET q = 'b' WHEN MATCHED THEN UPDATE SET p = p + INTERVAL '1' DAY");

        Function<String, List<String>> partitions = kind -> log.actions(1, kind).stream()
                .map(file -> file.at("/partitionValues/p").asText() + "/"
                        + file.at("/partitionValues/q").asText())
                .toList();
        assertThat(partitions.apply("add"))
                .containsExactlyInAnyOrder("2024-01-01 10:00:00/b", "2024-01-02T10:00:00.000000Z/a");
        assertThat(partitions.apply("cdc"))
                .containsExactlyInAnyOrder(
                        "2024-01-01 10:00:00/a", "2024-01-01 10:00:00/b", "2024-01-02T10:00:00.000000Z/a");
        LAKE.assertRows("SELECT x, day(p), q FROM moved", "VALUES (1, BIGINT '1', 'b'), (2, 2, 'a')");
    }
}
