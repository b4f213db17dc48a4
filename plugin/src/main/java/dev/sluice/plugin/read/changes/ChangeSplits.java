package dev.sluice.plugin.read.changes;

import dev.sluice.log.changes.ChangeFeed;
import dev.sluice.log.changes.ChangedRows;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.plugin.catalog.CatalogThreads;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.config.ScanConfig;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.execute.ProducedSplits;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.read.split.SplitCutter;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import java.util.Optional;
import java.util.function.Consumer;

/** The splits of {@code table_changes}, cut while its commits are read. */
record ChangeSplits(
        Transactions transactions, Snapshots snapshots, Parallel parallel, CatalogThreads threads, ScanConfig config) {
    private static final int SPLITS_AHEAD = 1000;

    ConnectorSplitSource create(
            ConnectorTransactionHandle transactionHandle,
            ConnectorSession session,
            ConnectorTableFunctionHandle function) {
        TableChanges changes = (TableChanges) function;
        SluiceTransaction transaction = transactions.get(transactionHandle, session);
        Snapshot end = transaction.at(session, changes.table(), changes.lastVersion());
        transaction.addRead(SluiceTable.of(changes.table(), end));
        ChangeFeed feed = new ChangeFeed(
                changes.firstVersion(), end, transaction.latest(session, changes.table()), snapshots, parallel);
        long maxBytes = SessionProperties.maxSplitBytes(session);
        boolean placed = end.storage().cache().isEnabled();
        return new ProducedSplits(
                threads.executor(),
                SPLITS_AHEAD,
                output -> TableErrors.run(
                        changes.table().name(), () -> feed.forEach(rows -> cut(rows, maxBytes, placed, output))));
    }

    private void cut(ChangedRows rows, long maxBytes, boolean placed, Consumer<ConnectorSplit> output) {
        long count = Math.max(1, Math.ceilDiv(rows.size(), maxBytes));
        long length = Math.max(1, Math.ceilDiv(rows.size(), count));
        for (long index = 0; index < count; index++) {
            output.accept(new ChangeSplit(
                    rows,
                    index * length,
                    length,
                    Math.clamp((double) length / maxBytes, config.getMinimumAssignedSplitWeight(), 1),
                    placed
                            ? Optional.of(SplitCutter.affinityKey(rows.path(), rows.size(), index * length))
                            : Optional.empty()));
        }
    }
}
