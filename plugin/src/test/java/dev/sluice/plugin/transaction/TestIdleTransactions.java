package dev.sluice.plugin.transaction;

import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.plugin.testing.Cluster;
import dev.sluice.plugin.testing.FileTree;
import io.trino.Session;
import io.trino.testing.QueryRunner;
import io.trino.transaction.TransactionManager;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
final class TestIdleTransactions {
    @Test
    void aTransactionThatTimesOutLeavesNoFile() throws Exception {
        try (QueryRunner trino = Cluster.start(
                Cluster.builder()
                        .setWorkerCount(0)
                        .setCoordinatorProperties(
                                Map.of("transaction.idle-timeout", "100ms", "transaction.idle-check-interval", "10ms")),
                Map.of(),
                List.of())) {
            Path table = trino.getCoordinator().getBaseDataDir().resolve("t");
            trino.execute("""
                    CREATE TABLE t (id, v) WITH (location = 'file://%s', change_data_feed_enabled = true,
                        deletion_vectors_enabled = true, indexed_columns = ARRAY['id'])
                    AS VALUES (1, 0), (2, 0)""".formatted(table));
            List<Path> before = files(table);

            // One statement each, since the time runs from the end of the first.
            for (String write : List.of("UPDATE t SET v = 1 WHERE id = 1", "INSERT INTO t VALUES (3, 1)")) {
                TransactionManager transactions = trino.getTransactionManager();
                Session idle = trino.getDefaultSession()
                        .beginTransactionId(
                                transactions.beginTransaction(false), transactions, trino.getAccessControl());
                assertThat(trino.execute(idle, write).getUpdateCount()).hasValue(1);

                assertEventually(() -> assertThat(transactions.transactionExists(idle.getRequiredTransactionId()))
                        .isFalse());
                assertEventually(() -> assertThat(files(table)).isEqualTo(before));
                assertThatThrownBy(() -> trino.execute(idle, "COMMIT")).hasMessageContaining("Unknown transaction");
                assertThat(trino.execute("SELECT sum(v) FROM t").getOnlyValue()).isEqualTo(0L);
            }
        }
    }

    /** Without what the table's creation writes to the log's folder in the background. */
    private static List<Path> files(Path table) {
        return FileTree.files(table)
                .filter(file -> !file.startsWith(table.resolve("_delta_log"))
                        || file.toString().endsWith(".index"))
                .sorted()
                .toList();
    }
}
