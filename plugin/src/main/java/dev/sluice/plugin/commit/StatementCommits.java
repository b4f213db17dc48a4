package dev.sluice.plugin.commit;

import com.google.inject.Inject;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.table.StoreGuard;
import dev.sluice.log.transaction.FileActions;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.log.transaction.StreamedFiles;
import dev.sluice.log.transaction.TableTransaction;
import io.trino.filesystem.Location;
import io.trino.spi.connector.ConnectorSession;
import java.util.List;

// OLD WAY
public final class StatementCommits {
    private final TableTransactions transactions;
    private final StoreGuard guard;

    @Inject
    StatementCommits(TableTransactions transactions, StoreGuard guard) {
        this.transactions = transactions;
        this.guard = guard;
    }

    public void create(ConnectorSession session, TableStorage storage, StatementWrite write) {
        commit(transactions.beginNew(session, write.table(), DeltaTable.inFolder(storage, guard)), write);
    }

    public void create(ConnectorSession session, TableStorage storage, StatementWrite write, StreamedFiles files) {
        create(session, storage, write.with(FileActions.ofNewTable(files)));
    }

    public void checkStore(TableStorage storage) {
        DeltaTable.inFolder(storage, guard).log().checkWritable();
    }

    public void commit(ConnectorSession session, Snapshot read, StatementWrite write) {
        commit(transactions.begin(session, write.table(), read), write);
    }

    private static void commit(TableTransaction transaction, StatementWrite write) {
        transaction.own(write.ownFiles());
        transaction.commit(new StagedOperation(write.operation(), write.reads(), write.actions(), write.streamed()));
    }

    public static void discard(TableStorage storage, List<Location> ownFiles) {
        Leftovers.discard(storage, ownFiles);
    }
}
