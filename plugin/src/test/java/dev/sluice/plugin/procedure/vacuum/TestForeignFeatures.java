package dev.sluice.plugin.procedure.vacuum;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static dev.sluice.plugin.procedure.clone.Folders.execute;
import static dev.sluice.plugin.procedure.clone.Folders.files;
import static dev.sluice.plugin.procedure.clone.Folders.liveFiles;
import static dev.sluice.plugin.procedure.clone.Folders.vacuum;
import static dev.sluice.plugin.procedure.clone.Folders.writeOld;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Sets;
import dev.sluice.log.features.ForeignFeature;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A feature that Sluice cannot write stops only the statements that would have to write it. */
final class TestForeignFeatures {
    private static final Lake LAKE = Lake.create();
    private static final String V2 = "icebergCompatV2";
    private static final String ENABLE_V2 = "delta.enableIcebergCompatV2";

    /** Version 1 has replaced 1 by 2 and version 2 has added 3. In version 3 another engine gives the table a feature. */
    private static Log create(String table, String feature, Map<String, String> properties) {
        LAKE.run("CREATE TABLE %s WITH (column_mapping_mode = 'name') AS SELECT 1 x".formatted(table));
        LAKE.run("UPDATE %s SET x = 2".formatted(table));
        LAKE.run("INSERT INTO %s VALUES 3".formatted(table));
        Log log = new Log(LAKE.folder(table));
        ObjectNode protocol = Log.json("{\"minReaderVersion\":2,\"minWriterVersion\":7}");
        protocol.putArray("writerFeatures")
                .add("appendOnly")
                .add("invariants")
                .add("checkConstraints")
                .add("changeDataFeed")
                .add("generatedColumns")
                .add("columnMapping")
                .add(feature);
        ObjectNode metadata = log.action(0, "metaData");
        properties.forEach(metadata.withObjectProperty("configuration")::put);
        log.writeCommit(3, Log.line("protocol", protocol), Log.line("metaData", metadata));
        return log;
    }

    private static String replace(String source, String target) {
        return "CALL system.clone('s', '%s', 's', '%s', 'deep', NULL, NULL, NULL, true)".formatted(source, target);
    }

    @ParameterizedTest
    @CsvSource({
        "v1, icebergCompatV1, delta.enableIcebergCompatV1",
        "v2, icebergCompatV2, delta.enableIcebergCompatV2",
        "collated, collations, team"
    })
    void whatWritesNoDataFileWorks(String table, String feature, String property) {
        Log log = create(table, feature, Map.of(property, "true"));
        for (String sql : Set.of(
                "INSERT INTO %s VALUES 4", "ALTER TABLE %s EXECUTE optimize", "ALTER TABLE %s ADD COLUMN y int")) {
            LAKE.assertFails(sql.formatted(table), SLUICE_UNSUPPORTED_FEATURE, feature);
        }

        for (String mode : Set.of("deep", "shallow")) {
            String clone = table + "_" + mode;
            LAKE.run("CALL system.clone('s', '%s', 's', '%s', '%s')".formatted(table, clone, mode));
            LAKE.assertRows("TABLE " + clone, "VALUES 2, 3");
            assertThat(new Log(LAKE.folder(clone))
                            .action(0, "protocol")
                            .path("writerFeatures")
                            .toString())
                    .contains(feature);
        }
        assertThat(vacuum(LAKE, table)).isEqualTo(1);
        assertThat(execute(LAKE, table, "maintain")).containsEntry("compacted_files", 0L);
        LAKE.run("CALL system.checkpoint('s', '%s')".formatted(table));
        log.deleteCommits(0, 4);
        LAKE.reopen(Map.of()).assertRows("TABLE " + table, "VALUES 2, 3");
    }

    @Test
    void icebergsMetadataStaysAndIsNeverLeftBehindTheRows() {
        Log log = create("uniform", V2, Map.of(ENABLE_V2, "true", ForeignFeature.UNIVERSAL_FORMATS, "iceberg"));
        // The first conversion has not yet written its metadata.json.
        writeOld(log.table(), "metadata/snap-1.avro", "metadata/m0.avro", "orphan.parquet");
        LAKE.assertFails("CALL system.restore('s', 'uniform', 1)", SLUICE_UNSUPPORTED_FEATURE, "Iceberg's readers");

        assertThat(vacuum(LAKE, "uniform")).isEqualTo(2);
        assertThat(Sets.difference(files(log.table()), liveFiles(LAKE, "uniform")))
                .containsExactlyInAnyOrder("metadata/snap-1.avro", "metadata/m0.avro");

        // The copy has no Iceberg metadata, and does not say that it has.
        LAKE.run(replace("uniform", "backup"));
        assertThat(new Log(LAKE.folder("backup"))
                        .action(0, "metaData")
                        .path("configuration")
                        .toString())
                .contains(ENABLE_V2)
                .doesNotContain(ForeignFeature.UNIVERSAL_FORMATS);
        LAKE.assertFails(replace("backup", "uniform"), SLUICE_UNSUPPORTED_FEATURE, "Iceberg's readers");

        ObjectNode added = log.action(2, "add").retain("path").put("dataChange", true);
        log.writeCommit(6, Log.line("remove", added));
        LAKE.run(replace("uniform", "backup"));
        LAKE.assertRows("TABLE backup", "VALUES 2");
        LAKE.run("CALL system.restore('s', 'backup', 0)");
        LAKE.assertRows("TABLE backup", "VALUES 2, 3");
    }

    @Test
    void aFeatureThatIsSwitchedOffBindsNobody() {
        create("off", V2, Map.of(ENABLE_V2, "false"));
        LAKE.run("INSERT INTO off VALUES 4");
        LAKE.run("ALTER TABLE off SET PROPERTIES deletion_vectors_enabled = true");
        assertThat(execute(LAKE, "off", "optimize")).containsEntry("num_removed_files", 3L);
        LAKE.assertRows("TABLE off", "VALUES 2, 3, 4");
        assertThat(new Log(LAKE.folder("off"))
                        .action(5, "protocol")
                        .path("writerFeatures")
                        .toString())
                .contains(V2, "deletionVectors");
    }

    @Test
    void aFeatureThatIsUnknownStopsThemAll() {
        create("future", "futureFiles", Map.of());
        for (String call : Set.of(
                "vacuum('s', 'future')",
                "checkpoint('s', 'future')",
                "restore('s', 'future', 1)",
                "clone('s', 'future', 's', 'future_copy')")) {
            LAKE.assertFails("CALL system." + call, SLUICE_UNSUPPORTED_FEATURE, "futureFiles");
        }
    }
}
