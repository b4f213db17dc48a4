package dev.sluice.plugin.metadata;

import dev.sluice.log.action.Action;
import dev.sluice.log.transaction.Operation;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.log.transaction.TableTransaction;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.procedure.optimize.StagedRewrites;
import dev.sluice.plugin.read.statistics.Statistics;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.StagedStatement;
import dev.sluice.plugin.transaction.Staging;
import dev.sluice.plugin.transaction.Transactions;
import dev.sluice.plugin.transaction.WrittenTable;
import io.trino.spi.connector.ConnectorTransactionHandle;
import java.util.List;

/** {@code COMMIT}. Trino rolls nothing back after it has failed, so it cleans up itself. */
public record TransactionCommits(Transactions transactions, StagedRewrites rewrites, Statistics statistics) {
    public void commit(ConnectorTransactionHandle handle) {
        try {
            // It counts as open until its files are committed, so that no vacuum here takes them for orphans.
            transactions.find(handle).flatMap(SluiceTransaction::closeStaging).ifPresent(this::commit);
        } finally {
            transactions.end(handle);
        }
    }

    private void commit(Staging.Closed staged) {
        WrittenTable table = staged.table();
        try (TableTransaction write = table.write()) {
            // The files of a lone statement are as it would have committed them itself.
            List<Action> completion = staged.statements().stream()
                                    .filter(StagedStatement::changedFiles)
                                    .count()
                            > 1
                    ? TableErrors.naming(table.name(), () -> rewrites.complete(table))
                    : List.of();
            write.stage(StagedOperation.of(new Operation(OperationKind.TRANSACTION), completion)
                    .readingRows(staged.reads()));
            List<Action> actions = write.staged().actions();
            write.commit()
                    .ifPresent(version -> statistics.recordTransaction(table, version, actions, staged.statements()));
        }
    }
}
