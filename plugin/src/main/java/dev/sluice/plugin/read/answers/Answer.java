package dev.sluice.plugin.read.answers;

import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.FixedSplitSource;
import io.trino.spi.metrics.Metrics;
import java.util.List;

/** A planned aggregation. */
record Answer(List<AnswerSplit> splits, Metrics metrics) {
    long rows() {
        return splits.stream()
                .mapToLong(split -> split.known().getFirst().getPositionCount())
                .sum();
    }

    long retainedBytes() {
        return splits.stream().mapToLong(AnswerSplit::getRetainedSizeInBytes).sum();
    }

    ConnectorSplitSource toSplitSource() {
        return new FixedSplitSource(splits) {
            @Override
            public Metrics getMetrics() {
                return metrics;
            }
        };
    }
}
