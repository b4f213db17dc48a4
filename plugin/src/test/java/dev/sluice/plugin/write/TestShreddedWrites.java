package dev.sluice.plugin.write;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.log.testing.TestingTables;
import dev.sluice.log.variant.VariantBounds;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class TestShreddedWrites {
    private static final String SWITCH = "extra_properties = MAP(ARRAY['delta.enableVariantShredding'], ARRAY['%s'])";
    private static final String DOCUMENTS = """
            SELECT id, json_parse(format('{"n":%%d,"mixed":%%s,"user":{"name":"u%%d"},"rare%%d":[1.50]}', id, if(id %% 3 = 0, '"x"', '2'), id, id)) AS doc
            FROM UNNEST(sequence(%d, %d)) AS ids (id)""";

    private final Lake lake = Lake.create();

    @Test
    void everyWriteShredsAndGivesTheRowsOfAPlainTable() throws IOException {
        String feed = "change_data_feed_enabled = true, deletion_vectors_enabled = false, column_mapping_mode = 'name'";
        lake.run("CREATE TABLE plain WITH (%s) AS %s".formatted(feed, DOCUMENTS.formatted(1, 30)));
        lake.run("CREATE TABLE t WITH (%s, %s) AS %s"
                .formatted(feed, SWITCH.formatted(true), DOCUMENTS.formatted(1, 30)));
        assertLastWrite("t", "add", true);
        for (String statement : List.of(
                "INSERT INTO $t " + DOCUMENTS.formatted(31, 60),
                "UPDATE $t SET doc = JSON '{\"n\":\"none\"}' WHERE id = 2",
                "DELETE FROM $t WHERE id = 33",
                "MERGE INTO $t t USING (%s) s ON t.id = s.id + 1 WHEN MATCHED THEN UPDATE SET doc = s.doc WHEN NOT MATCHED THEN INSERT VALUES (s.id + 1, s.doc)"
                        .formatted(DOCUMENTS.formatted(55, 65)),
                "ALTER TABLE $t EXECUTE optimize")) {
            for (String table : List.of("plain", "t")) {
                lake.run(statement.replace("$t", table));
                assertLastWrite(table, "add", table.equals("t"));
                if (statement.matches("(?s)(UPDATE|DELETE|MERGE).*")) {
                    assertLastWrite(table, "cdc", table.equals("t"));
                }
            }
            lake.assertRows("SELECT id, json_format(doc) FROM t", "SELECT id, json_format(doc) FROM plain");
        }
        String changes = "SELECT id, json_format(doc), _change_type FROM TABLE(system.table_changes('%s', '%s'))";
        String schema = lake.session().getSchema().orElseThrow();
        lake.assertRows(changes.formatted(schema, "t"), changes.formatted(schema, "plain"));
    }

    @Test
    void loadedFilesAreShredded() throws IOException {
        lake.run("CREATE TABLE source AS " + DOCUMENTS.formatted(1, 30));
        Log source = new Log(lake.folder("source"));
        String name = source.action(0, "add").get("path").textValue();
        Files.copy(
                source.table().resolve(name),
                Files.createDirectory(lake.root().resolve("landing")).resolve("a.parquet"));
        lake.run("CREATE TABLE t (id bigint, doc json) WITH (%s)".formatted(SWITCH.formatted(true)));
        lake.run("ALTER TABLE t EXECUTE copy_into('file://%s')"
                .formatted(lake.root().resolve("landing")));
        assertLastWrite("t", "add", true);
        lake.assertRows("SELECT id, json_format(doc) FROM t", "SELECT id, json_format(doc) FROM source");
    }

    @Test
    void thePropertyTurnsItOnAndOff() throws IOException {
        lake.run("CREATE TABLE t AS " + DOCUMENTS.formatted(1, 10));
        lake.run("ALTER TABLE t SET PROPERTIES " + SWITCH.formatted(true));
        ObjectNode protocol = new Log(lake.folder("t")).action(1, "protocol");
        for (String features : List.of("readerFeatures", "writerFeatures")) {
            assertThat(protocol.get(features).toString()).contains("\"variantShredding\"", "\"variantType\"");
        }
        lake.run("ALTER TABLE t EXECUTE optimize(\"full\" => true)");
        assertLastWrite("t", "add", true);

        lake.run("ALTER TABLE t SET PROPERTIES " + SWITCH.formatted(false));
        lake.run("INSERT INTO t " + DOCUMENTS.formatted(11, 20));
        assertLastWrite("t", "add", false);
        lake.run("ALTER TABLE t EXECUTE optimize");
        assertLastWrite("t", "add", false);
        lake.assertRows(
                "SELECT id, json_format(doc) FROM t",
                "SELECT id, json_format(doc) FROM (%s)".formatted(DOCUMENTS.formatted(1, 20)));
    }

    @Test
    void thePropertyWithoutTheFeatureShredsNothing() throws IOException {
        lake.run("CREATE TABLE t (id bigint, doc json)");
        new Log(lake.folder("t"))
                .edit(
                        0,
                        "metaData",
                        metadata -> metadata.withObjectProperty("configuration")
                                .put("delta.enableVariantShredding", "true"));
        lake.reopen(Map.of()).run("INSERT INTO t " + DOCUMENTS.formatted(1, 10));
        assertLastWrite("t", "add", false);
    }

    @Test
    void boundsOutliveACheckpointThatHasOnlyStructs() {
        lake.run("""
                CREATE TABLE t WITH (checkpoint_interval = 1, extra_properties = MAP(
                    ARRAY['delta.enableVariantShredding', 'delta.checkpoint.writeStatsAsJson', 'delta.checkpoint.writeStatsAsStruct'],
                    ARRAY['true', 'false', 'true'])) AS\s""" + DOCUMENTS.formatted(1, 30));
        lake.run("INSERT INTO t VALUES (0, NULL)");
        Log log = new Log(lake.folder("t"));
        log.awaitCheckpoint(1);
        Lake.awaitBackgroundWork(log.table());
        log.deleteCommits(0, 0);
        log.delete(log.checksum(1));
        assertThat(TestingTables.liveFiles(TestingTables.snapshots().latest(log.open())).stream()
                        .map(file -> Log.json(file.stats().orElseThrow()).at("/maxValues/doc"))
                        .filter(bounds -> !bounds.isMissingNode())
                        .map(bounds -> VariantBounds.decode(bounds.textValue())
                                .orElseThrow()
                                .toObject()))
                .containsExactly(Map.of("$['n']", 30L, "$['user']['name']", "u9"));
    }

    private void assertLastWrite(String table, String kind, boolean shredded) throws IOException {
        Log log = new Log(lake.folder(table));
        List<ObjectNode> files = log.actions(log.latestVersion(), kind);
        assertThat(files).isNotEmpty();
        for (ObjectNode file : files) {
            String content =
                    Files.readString(log.table().resolve(file.get("path").textValue()), ISO_8859_1);
            assertThat(content.contains("typed_value"))
                    .as("%s is shredded", file)
                    .isEqualTo(shredded);
        }
    }
}
