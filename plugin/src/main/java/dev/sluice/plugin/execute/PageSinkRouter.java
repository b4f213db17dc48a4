package dev.sluice.plugin.execute;

import com.google.inject.Inject;
import dev.sluice.plugin.write.SluicePageSinkProvider;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorMergeSink;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorOutputTableHandle;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorPageSinkId;
import io.trino.spi.connector.ConnectorPageSinkProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import java.util.Optional;

/** Adds the procedures' sinks to those of the ordinary writes. */
public final class PageSinkRouter implements ConnectorPageSinkProvider {
    private final SluicePageSinkProvider writes;
    private final ProcedureRegistry procedures;

    @Inject
    PageSinkRouter(SluicePageSinkProvider writes, ProcedureRegistry procedures) {
        this.writes = writes;
        this.procedures = procedures;
    }

    @Override
    public ConnectorPageSink createPageSink(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorTableExecuteHandle plan,
            Optional<ConnectorTableCredentials> credentials,
            ConnectorPageSinkId id) {
        return procedures.onWorkers(plan).sink(session, plan);
    }

    @Override
    public ConnectorPageSink createPageSink(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorOutputTableHandle table,
            Optional<ConnectorTableCredentials> credentials,
            ConnectorPageSinkId id) {
        return writes.createPageSink(transaction, session, table, credentials, id);
    }

    @Override
    public ConnectorPageSink createPageSink(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorInsertTableHandle table,
            Optional<ConnectorTableCredentials> credentials,
            ConnectorPageSinkId id) {
        return writes.createPageSink(transaction, session, table, credentials, id);
    }

    @Override
    public ConnectorMergeSink createMergeSink(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorMergeTableHandle merge,
            Optional<ConnectorTableCredentials> credentials,
            ConnectorPageSinkId id) {
        return writes.createMergeSink(transaction, session, merge, credentials, id);
    }
}
