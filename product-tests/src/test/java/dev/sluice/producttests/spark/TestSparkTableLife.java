package dev.sluice.producttests.spark;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Spark goes on with tables whose columns Sluice has declared, and whose features Sluice has dropped. */
@ExtendWith(Engines.Shared.class)
final class TestSparkTableLife {
    private final Engines engines;

    TestSparkTableLife(Engines engines) {
        this.engines = engines;
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void generatedAndIdentityColumns() {
        try (SharedTable table = engines.table("declared_columns")) {
            table.createInSluice("""
                    id bigint WITH (identity = 'always', identity_start = 10, identity_step = 5),
                    x integer, twice integer WITH (generated_as = '"x" * 2')""");
            table.sluice("INSERT INTO $table (x) VALUES 1");
            table.spark("INSERT INTO $table (x) VALUES (2)");
            table.sluice("INSERT INTO $table (x) VALUES 3");
            table.assertRows("id, x, twice", "10, 1, 2", "15, 2, 4", "20, 3, 6");
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void everyFeatureIsDropped() {
        List<String> features = List.of(
                "deletionVectors",
                "typeWidening",
                "columnMapping",
                "v2Checkpoint",
                "vacuumProtocolCheck",
                "rowTracking",
                "domainMetadata",
                "inCommitTimestamp",
                "materializePartitionColumns",
                "checkConstraints");
        try (SharedTable table = engines.table("dropped_features")) {
            table.createInSpark(
                    "id INT, r STRUCT<f: INT>, p INT",
                    "PARTITIONED BY (p)",
                    "'delta.enableDeletionVectors' = 'true'",
                    "'delta.columnMapping.mode' = 'name'",
                    "'delta.checkpointPolicy' = 'v2'",
                    "'delta.enableRowTracking' = 'true'",
                    "'delta.enableInCommitTimestamps' = 'true'",
                    "'delta.feature.vacuumProtocolCheck' = 'supported'",
                    "'delta.feature.materializePartitionColumns' = 'supported'",
                    "'delta.feature.checkConstraints' = 'supported'",
                    "'delta.dropFeatureTruncateHistory.retentionDuration' = 'interval 0 seconds'");
            table.spark("INSERT INTO $table VALUES (1, struct(1), 7), (2, struct(2), 7), (3, NULL, NULL)");
            table.sluice("DELETE FROM $table WHERE id = 1");
            table.sluice("ALTER TABLE $table ALTER COLUMN r.f SET DATA TYPE bigint");
            table.assertFeatures(features.toArray(String[]::new));

            features.forEach(
                    feature -> table.querySluice("ALTER TABLE $table EXECUTE drop_feature('%s')".formatted(feature)));
            table.spark("INSERT INTO $table VALUES (4, struct(4L), 8)");
            table.assertRows("id, r.f, p", "2, 2, 7", "3, null, null", "4, 4, 8");
            table.softly()
                    .assertThat(table.spark("SELECT id FROM $table VERSION AS OF 2"))
                    .containsExactlyInAnyOrder("2", "3");
            table.softly()
                    .assertThat(String.join("\n", table.spark("SHOW TBLPROPERTIES $table")))
                    .contains("delta.minReaderVersion, 1", "delta.feature.checkpointProtection")
                    .doesNotContain(features);

            table.querySluice("ALTER TABLE $table EXECUTE drop_feature('checkpointProtection', true)");
            table.spark("DELETE FROM $table WHERE id = 2");
            table.assertRows("id, r.f, p", "3, null, null", "4, 4, 8");
            table.softly()
                    .assertThat(String.join("\n", table.spark("SHOW TBLPROPERTIES $table")))
                    .doesNotContain("heckpointProtection");
        }
    }
}
