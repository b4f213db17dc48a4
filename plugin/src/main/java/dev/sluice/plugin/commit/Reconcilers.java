package dev.sluice.plugin.commit;

import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.transaction.Reconciler;
import dev.sluice.log.transaction.StagedOperation;
import io.trino.spi.connector.ConnectorSession;

/** Gives a commit that has lost a race the means to read and write the table's rows. */
public interface Reconcilers {
    Reconciler create(ConnectorSession session, Snapshot read, StagedOperation loser);
}
