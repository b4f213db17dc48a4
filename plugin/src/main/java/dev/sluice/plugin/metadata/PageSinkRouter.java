package dev.sluice.plugin.metadata;

import dev.sluice.plugin.execute.ProcedureRegistry;
import dev.sluice.plugin.write.AppendSinks;
import dev.sluice.plugin.write.Insert;
import dev.sluice.plugin.write.NewTable;
import dev.sluice.plugin.write.merge.Merge;
import dev.sluice.plugin.write.merge.MergeSinks;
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

/** Finds the sink for each kind of write. */
record PageSinkRouter(AppendSinks appends, MergeSinks merges, ProcedureRegistry procedures)
        implements ConnectorPageSinkProvider {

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
        return appends.open(session, (NewTable) table);
    }

    @Override
    public ConnectorPageSink createPageSink(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorInsertTableHandle table,
            Optional<ConnectorTableCredentials> credentials,
            ConnectorPageSinkId id) {
        return appends.openCarrying(session, (Insert) table);
    }

    @Override
    public ConnectorMergeSink createMergeSink(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorMergeTableHandle merge,
            Optional<ConnectorTableCredentials> credentials,
            ConnectorPageSinkId id) {
        return merges.open(session, (Merge) merge);
    }
}
