package dev.sluice.plugin.procedure.optimize;

import dev.sluice.datafile.index.IndexDefinitions;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.transaction.TableTransaction;
import dev.sluice.optimizeprocedure.compaction.RewriteResult;
import dev.sluice.optimizeprocedure.index.IndexMaintenance;
import dev.sluice.plugin.commit.TableTransactions;
import io.airlift.log.Logger;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.Map;

/** Begins and ends the transactions of rewrites. */
record RewriteCommits(TableTransactions transactions, Snapshots snapshots, IndexMaintenance indexes) {
    private static final Logger LOG = Logger.get(RewriteCommits.class);

    TableTransaction begin(ConnectorSession session, SchemaTableName table, Snapshot read) {
        return transactions.begin(session, table, read);
    }

    /** Commits unless nothing was replaced, and returns the metrics. The transaction must own the new files. */
    Map<String, Long> commit(TableTransaction transaction, RewriteResult result) {
        Snapshot read = transaction.snapshot();
        result.check();
        if (!result.replaced().isEmpty()) {
            // No reads are declared: only a commit that touched a replaced file can make this one wrong.
            transaction.commit(result.staged(read.table().clock()));
        }
        mergeIndexes(read);
        return result.metrics();
    }

    /** A rewrite makes many entries useless. This never fails, since the rewrite is committed. */
    private void mergeIndexes(Snapshot read) {
        if (IndexDefinitions.of(read.header()).isEmpty()) {
            return;
        }
        try {
            indexes.merge(snapshots.latest(read.table()));
        } catch (RuntimeException e) {
            LOG.warn(e, "The index segments of %s were not merged", read.table().root());
        }
    }
}
