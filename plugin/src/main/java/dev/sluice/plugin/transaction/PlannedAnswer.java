package dev.sluice.plugin.transaction;

import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.FixedSplitSource;
import io.trino.spi.metrics.Metrics;
import java.util.List;

/**
 * The splits of an aggregation that was worked out from the log.
 *
 * @param rows groups whose rows were all deleted count too
 */
public record PlannedAnswer(List<? extends ConnectorSplit> splits, long rows, Metrics metrics) {
    public ConnectorSplitSource toSplitSource() {
        return new FixedSplitSource(splits) {
            @Override
            public Metrics getMetrics() {
                return metrics;
            }
        };
    }
}
