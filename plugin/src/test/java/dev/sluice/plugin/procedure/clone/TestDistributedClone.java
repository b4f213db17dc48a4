package dev.sluice.plugin.procedure.clone;

import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Cluster;
import io.trino.testing.QueryRunner;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Handles and splits travel as JSON only in a real cluster. */
@Tag("slow")
final class TestDistributedClone {
    @Test
    void workersCopyTheFiles() throws Exception {
        try (QueryRunner trino = Cluster.start(
                Cluster.builder().setCoordinatorProperties(Map.of("node-scheduler.include-coordinator", "false")),
                Map.of("delta.vacuum.min-retention", "0s"),
                List.of())) {
            trino.execute(
                    "CREATE TABLE source WITH (partitioned_by = ARRAY['p'], deletion_vectors_enabled = true) AS SELECT x, x / 2 p FROM UNNEST(sequence(0, 79)) v(x)");
            trino.execute("DELETE FROM source WHERE x = 1");

            QueryRunner.MaterializedResultWithPlan clone = trino.executeWithPlan(
                    trino.getDefaultSession(),
                    "ALTER TABLE source EXECUTE clone(target_schema => 'tpch', target_table => 'copy')");
            assertThat(clone.result().getMaterializedRows())
                    .extracting(row -> row.getFields())
                    .contains(List.of("num_copied_files", 41L));
            Path folder =
                    Path.of(((String) trino.execute("SELECT value FROM \"copy$properties\" WHERE key = 'location'")
                                    .getOnlyValue())
                            .substring("file://".length()));
            long bytes = Folders.files(folder).stream()
                    .mapToLong(path -> folder.resolve(path).toFile().length())
                    .sum();
            assertEventually(() -> assertThat(trino.getCoordinator()
                            .getQueryManager()
                            .getFullQueryInfo(clone.queryId())
                            .getQueryStats()
                            .getPhysicalInputDataSize()
                            .toBytes())
                    .isEqualTo(bytes));

            trino.execute("DROP TABLE source");
            trino.execute("CALL system.purge_dropped_tables('tpch', 'source')");
            trino.execute("DELETE FROM copy WHERE p = 39");
            trino.execute("ALTER TABLE copy EXECUTE restore(version => 0)");
            assertThat(trino.execute("SELECT sum(x) FROM copy").getOnlyValue()).isEqualTo(3159L);
            trino.execute("DELETE FROM copy WHERE p = 39");
            assertThat(trino.execute("SELECT count(*) FROM TABLE(system.vacuum_candidates('tpch', 'copy', '0s'))")
                            .getOnlyValue())
                    .isEqualTo(1L);
            assertThat(trino.execute("ALTER TABLE copy EXECUTE vacuum(retention => '0s')")
                            .getMaterializedRows())
                    .extracting(row -> row.getFields())
                    .contains(List.of("deleted_files", 1L));
        }
    }
}
