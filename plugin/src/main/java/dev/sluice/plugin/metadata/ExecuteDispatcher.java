package dev.sluice.plugin.metadata;

import static dev.sluice.plugin.metadata.BrokenTable.readable;

import dev.sluice.plugin.execute.Execution;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.handle.SluiceColumn;
import io.airlift.slice.Slice;
import io.trino.spi.connector.BeginTableExecuteResult;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableLayout;
import io.trino.spi.connector.RetryMode;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** {@code ALTER TABLE EXECUTE}. */
interface ExecuteDispatcher extends Dispatcher {
    @Override
    default Optional<ConnectorTableExecuteHandle> getTableHandleForExecute(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            ConnectorTableHandle table,
            String procedure,
            Map<String, Object> arguments,
            RetryMode retryMode) {
        return Optional.of(services()
                .procedures()
                .named(procedure)
                .prepare(new Invocation(session, accessControl, transaction(), readable(table), arguments, retryMode)));
    }

    @Override
    default Map<String, Long> executeTableExecute(ConnectorSession session, ConnectorTableExecuteHandle handle) {
        return services().procedures().onCoordinator(handle).execute(session, transaction(), (Execution) handle);
    }

    @Override
    default Set<ColumnHandle> getColumnHandlesForTableExecute(
            ConnectorSession session, ConnectorTableHandle table, ConnectorTableExecuteHandle handle) {
        List<SluiceColumn> all = getColumnHandles(session, table).values().stream()
                .map(SluiceColumn.class::cast)
                .toList();
        return Set.copyOf(services().procedures().onWorkers(handle).columns((Execution) handle, all));
    }

    @Override
    default Optional<ConnectorTableLayout> getLayoutForTableExecute(
            ConnectorSession session, ConnectorTableExecuteHandle handle) {
        return services().procedures().onWorkers(handle).layout(session, transaction(), (Execution) handle);
    }

    @Override
    default BeginTableExecuteResult<ConnectorTableExecuteHandle, ConnectorTableHandle> beginTableExecute(
            ConnectorSession session, ConnectorTableExecuteHandle handle, ConnectorTableHandle source) {
        Execution begun = services()
                .procedures()
                .onWorkers(handle)
                .begin(session, transaction(), (Execution) handle, readable(source));
        services().leftovers().watch(session, transaction(), readable(source).entry());
        return new BeginTableExecuteResult<>(begun, readable(source).feeding(begun));
    }

    @Override
    default Map<String, Long> finishTableExecute(
            ConnectorSession session,
            ConnectorTableExecuteHandle handle,
            Collection<Slice> fragments,
            List<Object> splitState) {
        return transaction()
                .write()
                .finishWithMetrics(() -> services()
                        .procedures()
                        .onWorkers(handle)
                        .finish(session, transaction(), (Execution) handle, fragments, splitState));
    }
}
