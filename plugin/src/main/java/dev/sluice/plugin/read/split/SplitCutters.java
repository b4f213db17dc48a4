package dev.sluice.plugin.read.split;

import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.plugin.config.ScanConfig;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.handle.RowId;
import dev.sluice.plugin.handle.Scan;
import io.trino.spi.NodeManager;
import io.trino.spi.connector.ConnectorSession;
import java.util.function.UnaryOperator;

/** Gives each scan its {@link SplitCutter} and {@link SplitCombiner}. */
public record SplitCutters(ScanConfig config, NodeManager nodes) {
    public SplitCutter cutter(ConnectorSession session, Snapshot snapshot, Scan scan) {
        return new SplitCutter(
                SessionProperties.maxSplitBytes(session),
                config.getMinimumAssignedSplitWeight(),
                scan.rowIds().flatMap(RowId::tracking).map(_ -> UnaryOperator.identity()),
                snapshot.storage().cache().isEnabled() && workers() > 1);
    }

    SplitCombiner combiner(ConnectorSession session, ScanCounts counts) {
        return new SplitCombiner(
                SessionProperties.isFilePruningEnabled(session) ? SessionProperties.maxFilesPerSplit(session) : 1,
                SessionProperties.maxSplitBytes(session),
                (long) SessionProperties.minSplitsPerWorker(session) * workers(),
                counts);
    }

    private int workers() {
        return Math.max(1, nodes.getWorkerNodes().size());
    }
}
