package dev.sluice.plugin.read;

import dev.sluice.plugin.testing.Lake;
import io.trino.testing.MaterializedRow;
import io.trino.testing.QueryRunner;
import java.util.List;
import java.util.Map;

/** A query's rows and the connector's counts, from one run. */
record Scanned(List<MaterializedRow> rows, Map<String, Long> counts) {
    static Scanned run(Lake lake, String sql) {
        QueryRunner.MaterializedResultWithPlan result = lake.trino().executeWithPlan(lake.session(), sql);
        return new Scanned(result.result().getMaterializedRows(), lake.metrics(result.queryId()));
    }

    long count(String name) {
        return counts.getOrDefault(name, 0L);
    }
}
