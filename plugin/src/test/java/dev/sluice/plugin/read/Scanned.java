package dev.sluice.plugin.read;

import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import io.trino.execution.QueryInfo;
import io.trino.operator.OperatorStats;
import io.trino.spi.metrics.Count;
import io.trino.testing.MaterializedRow;
import io.trino.testing.QueryRunner;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A query's rows and the connector's counts, from one run. */
record Scanned(List<MaterializedRow> rows, Map<String, Long> counts) {
    static Scanned run(Lake lake, String sql) {
        QueryRunner.MaterializedResultWithPlan result = lake.trino().executeWithPlan(lake.session(), sql);
        Supplier<QueryInfo> query =
                () -> lake.trino().getCoordinator().getQueryManager().getFullQueryInfo(result.queryId());
        assertEventually(() -> assertThat(query.get().isFinalQueryInfo()).isTrue());
        Map<String, Long> counts = new HashMap<>();
        query.get().getStages().orElseThrow().getStages().stream()
                .flatMap(stage -> Stream.concat(
                        stage.stageStats().getSplitSourceMetrics().values().stream(),
                        stage.stageStats().getOperatorSummaries().stream().map(OperatorStats::getConnectorMetrics)))
                .forEach(metrics -> metrics.getMetrics().forEach((name, metric) -> {
                    if (metric instanceof Count<?> count) {
                        counts.merge(name, count.getTotal(), Long::sum);
                    }
                }));
        return new Scanned(result.result().getMaterializedRows(), counts);
    }

    long count(String name) {
        return counts.getOrDefault(name, 0L);
    }
}
