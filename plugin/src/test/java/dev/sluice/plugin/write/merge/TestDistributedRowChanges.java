package dev.sluice.plugin.write.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.SluicePlugin;
import io.trino.Session;
import io.trino.testing.DistributedQueryRunner;
import io.trino.testing.QueryRunner;
import io.trino.testing.TestingSession;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class TestDistributedRowChanges {
    private static final String ROWS =
            "SELECT id, CAST(id % 3 AS int) AS p, to_hex(md5(to_utf8(CAST(id AS varchar)))) AS text, JSON '[1]' AS doc FROM UNNEST(sequence(0, 5999)) AS s (id)";

    @Test
    void splitFilesAreChangedOnceUnderEveryRetryPolicy(@TempDir Path root) throws Exception {
        Session base = TestingSession.testSessionBuilder()
                .setCatalog("lake")
                .setSchema("s")
                .build();
        try (QueryRunner trino = DistributedQueryRunner.builder(base)
                .setWorkerCount(1)
                .withExchange(
                        "filesystem",
                        Map.of(
                                "exchange.base-directories",
                                root.resolve("exchange").toString()))
                .build()) {
            trino.installPlugin(new SluicePlugin());
            trino.createCatalog(
                    "lake",
                    "sluice",
                    Map.of(
                            "hive.metastore",
                            "file",
                            "hive.metastore.catalog.dir",
                            "file://" + root.resolve("metastore"),
                            "fs.local.enabled",
                            "true",
                            "local.location",
                            "/"));
            trino.execute("CREATE SCHEMA s");
            for (String policy : List.of("NONE", "QUERY", "TASK")) {
                Session session = Session.builder(base)
                        .setSystemProperty("retry_policy", policy)
                        .setSystemProperty("task_max_writer_count", "2")
                        .setSystemProperty("fault_tolerant_execution_max_partition_count", "4")
                        .setSystemProperty("fault_tolerant_execution_min_partition_count", "4")
                        .setSystemProperty("fault_tolerant_execution_min_partition_count_for_write", "4")
                        .setCatalogSessionProperty("lake", "parquet_writer_row_group_size", "16kB")
                        .setCatalogSessionProperty("lake", "parquet_writer_batch_size", "200")
                        .setCatalogSessionProperty("lake", "max_split_size", "10kB")
                        .build();
                check(trino, session, false);
                check(trino, session, true);
            }
        }
    }

    private static void check(QueryRunner trino, Session session, boolean vectors) {
        trino.execute(
                session,
                "CREATE TABLE t WITH (deletion_vectors_enabled = %s, partitioned_by = ARRAY[%s]) AS %s"
                        .formatted(vectors, vectors ? "'p'" : "", ROWS));
        trino.execute(session, "DELETE FROM t WHERE id % 100 = 0");
        trino.execute(session, """
                MERGE INTO t USING UNNEST(sequence(0, 5999, 50)) AS s (id) ON t.id = s.id
                WHEN MATCHED THEN UPDATE SET p = 7 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 8, NULL, JSON '[1]')""");
        assertThat(trino.execute(session, "SELECT count_if(random() >= 0) FROM t")
                        .getOnlyValue())
                .isEqualTo(6000L);
        assertThat(trino.execute(session, """
                SELECT id, p, text, json_format(doc) FROM t EXCEPT ALL
                SELECT id, CASE id %% 100 WHEN 0 THEN 8 WHEN 50 THEN 7 ELSE p END, if(id %% 100 <> 0, text), json_format(doc)
                FROM (%s)""".formatted(ROWS)).getMaterializedRows())
                .isEmpty();
        trino.execute(session, "DROP TABLE t");
    }
}
