package dev.sluice.plugin.commit;

import dev.sluice.log.transaction.CommitHook;
import dev.sluice.log.transaction.CommitNotice;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

/** A {@link CommitHook} that also needs the statement's session or the table's name. See {@link CommitModule#bindHook}. */
public interface StatementHook {
    void committed(ConnectorSession session, SchemaTableName table, CommitNotice commit);
}
