package dev.sluice.plugin.transaction;

import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.transaction.TableTransaction;
import dev.sluice.optimizeprocedure.staged.RowOrigins;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

/**
 * The one table that a transaction of several statements writes.
 *
 * @param session of the first statement that wrote, in whose name the commit is made
 * @param base the version that the transaction reads
 */
public record WrittenTable(
        ConnectorSession session, SchemaTableName name, Snapshot base, TableTransaction write, RowOrigins origins) {
    boolean isTableOf(Snapshot snapshot) {
        return base.storage().root().equals(snapshot.storage().root());
    }
}
