package dev.sluice.plugin.metadata;

import static dev.sluice.plugin.metadata.BrokenTable.readable;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.Iterables;
import dev.sluice.plugin.execute.DistributedProcedure;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.ProcedureRegistry;
import dev.sluice.plugin.handle.ProcedureScan;
import dev.sluice.plugin.handle.ScanFilter;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import io.airlift.slice.Slice;
import io.trino.spi.TrinoException;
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
    ProcedureRegistry procedures();

    @Override
    default Optional<ConnectorTableExecuteHandle> getTableHandleForExecute(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            ConnectorTableHandle table,
            String procedure,
            Map<String, Object> arguments,
            RetryMode retryMode) {
        transaction().checkAutoCommit("ALTER TABLE EXECUTE " + procedure.toLowerCase(ENGLISH));
        return Optional.of(procedures()
                .named(procedure)
                .prepare(new Invocation(
                        session,
                        accessControl,
                        transaction(),
                        arguments,
                        Optional.of(readable(table).entry()))));
    }

    @Override
    default Map<String, Long> executeTableExecute(ConnectorSession session, ConnectorTableExecuteHandle handle) {
        return procedures().onCoordinator(handle).execute(session, transaction(), handle);
    }

    @Override
    default Set<ColumnHandle> getColumnHandlesForTableExecute(
            ConnectorSession session, ConnectorTableHandle table, ConnectorTableExecuteHandle handle) {
        List<SluiceColumn> all = getColumnHandles(session, table).values().stream()
                .map(SluiceColumn.class::cast)
                .toList();
        return Set.copyOf(procedures().onWorkers(handle).columns(handle, all));
    }

    @Override
    default Optional<ConnectorTableLayout> getLayoutForTableExecute(
            ConnectorSession session, ConnectorTableExecuteHandle handle) {
        return procedures().onWorkers(handle).layout(session, transaction(), handle);
    }

    @Override
    default BeginTableExecuteResult<ConnectorTableExecuteHandle, ConnectorTableHandle> beginTableExecute(
            ConnectorSession session, ConnectorTableExecuteHandle handle, ConnectorTableHandle source) {
        DistributedProcedure<?, ?> procedure = procedures().onWorkers(handle);
        SluiceTable table = readable(source);
        if (!(source instanceof SluiceTable)) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "The WHERE clause of %s must match whole files"
                            .formatted(procedure.signature().name()));
        }
        if (!procedure.takesWhere() && !table.filter().equals(ScanFilter.NONE)) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "%s takes no WHERE clause".formatted(procedure.signature().name()));
        }
        transaction().sweepIfAbandoned(session, table.entry());
        return new BeginTableExecuteResult<>(handle, new ProcedureScan(table, handle));
    }

    @Override
    default Map<String, Long> finishTableExecute(
            ConnectorSession session,
            ConnectorTableExecuteHandle handle,
            Collection<Slice> fragments,
            List<Object> splitState) {
        return transaction()
                .statement(session)
                .write()
                .finishWithMetrics(() -> procedures()
                        .onWorkers(handle)
                        .finish(session, transaction(), handle, Iterables.getOnlyElement(splitState), fragments));
    }
}
