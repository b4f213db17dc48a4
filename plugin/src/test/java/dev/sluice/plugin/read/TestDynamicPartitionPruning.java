package dev.sluice.plugin.read;

import static java.util.stream.Collectors.joining;

import dev.sluice.plugin.testing.Cluster;
import io.trino.testing.BaseDynamicPartitionPruningTest;
import io.trino.testing.QueryRunner;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;

@Tag("slow")
final class TestDynamicPartitionPruning extends BaseDynamicPartitionPruningTest {
    @Override
    protected QueryRunner createQueryRunner() throws Exception {
        // The suite asserts that every filter was collected, so the scans must not give up on one.
        return Cluster.start(
                Cluster.builder().setExtraProperties(EXTRA_PROPERTIES),
                Map.of("delta.dynamic-filtering.wait-timeout", "1h"),
                REQUIRED_TABLES);
    }

    @Override
    protected void createLineitemTable(String tableName, List<String> columns, List<String> partitionColumns) {
        getQueryRunner()
                .execute("CREATE TABLE %s WITH (%s) AS SELECT %s FROM tpch.tiny.lineitem"
                        .formatted(tableName, partitionedBy(partitionColumns), String.join(", ", columns)));
    }

    @Override
    protected void createPartitionedTable(String tableName, List<String> columns, List<String> partitionColumns) {
        getQueryRunner()
                .execute("CREATE TABLE %s (%s) WITH (%s)"
                        .formatted(tableName, String.join(", ", columns), partitionedBy(partitionColumns)));
    }

    /** Delta has no buckets, so the suite's bucketed cases run on tables that are only partitioned. */
    @Override
    protected void createPartitionedAndBucketedTable(
            String tableName, List<String> columns, List<String> partitionColumns, List<String> bucketColumns) {
        createPartitionedTable(tableName, columns, partitionColumns);
    }

    private static String partitionedBy(List<String> columns) {
        return columns.stream()
                .map(column -> "'" + column + "'")
                .collect(joining(", ", "partitioned_by = ARRAY[", "]"));
    }
}
