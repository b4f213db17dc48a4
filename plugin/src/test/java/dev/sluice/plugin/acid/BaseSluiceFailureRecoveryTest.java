package dev.sluice.plugin.acid;

import com.google.common.collect.Iterables;
import com.google.inject.Module;
import dev.sluice.plugin.testing.Cluster;
import io.trino.operator.RetryPolicy;
import io.trino.testing.BaseFailureRecoveryTest;
import io.trino.testing.QueryRunner;
import io.trino.tpch.TpchTable;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;

/** Trino's own tests of a retry policy, with column mapping as the catalog's default. */
@Tag("slow")
@Tag("slowest")
@ExtendWith(OverlappingTests.class)
abstract class BaseSluiceFailureRecoveryTest extends BaseFailureRecoveryTest {
    BaseSluiceFailureRecoveryTest(RetryPolicy retryPolicy) {
        super(retryPolicy);
    }

    @Override
    protected QueryRunner createQueryRunner(
            List<TpchTable<?>> tables,
            Map<String, String> properties,
            Map<String, String> coordinatorProperties,
            Module failureInjection)
            throws Exception {
        QueryRunner trino = Cluster.start(
                Cluster.spoolingBuilder()
                        .setExtraProperties(properties)
                        .amendSession(session -> session.setSystemProperty("task_concurrency", "1"))
                        .setCoordinatorProperties(coordinatorProperties)
                        .setAdditionalModule(failureInjection),
                // Otherwise ANALYZE would find nothing left to read.
                Map.of("delta.extended-statistics.collect-on-write", "false"),
                Iterables.filter(tables, table -> table != TpchTable.ORDERS));
        // The tests copy this table some hundred times. It has the columns that they name, and rows of each kind that
        // they change.
        trino.execute(
                "CREATE TABLE orders AS SELECT orderkey, custkey, orderstatus, clerk, shippriority FROM tpch.tiny.orders WHERE orderkey < 2000 OR custkey = 1");
        return trino;
    }

    @Override
    protected boolean areWriteRetriesSupported() {
        return true;
    }
}
