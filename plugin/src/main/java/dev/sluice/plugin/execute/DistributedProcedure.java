package dev.sluice.plugin.execute;

import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.airlift.slice.Slice;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.ConnectorTableLayout;
import io.trino.spi.connector.MemoryContext;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A table procedure that Trino plans as a scan which feeds writers. The methods are in the order of their calls.
 *
 * @param <S> what the last step must know of the splits
 */
public non-sealed interface DistributedProcedure<P extends ConnectorTableExecuteHandle, S> extends TableProcedure<P> {
    /**
     * What flows from the scan to the sinks, which get it in the table's order.
     *
     * @param all the table's columns, the hidden ones too; Trino accepts no other
     */
    Collection<SluiceColumn> columns(P plan, List<SluiceColumn> all);

    default Optional<ConnectorTableLayout> layout(ConnectorSession session, SluiceTransaction transaction, P plan) {
        return Optional.empty();
    }

    /** Trino allows a {@code WHERE} for every such procedure. Unless this says otherwise, it is refused. */
    default boolean takesWhere() {
        return false;
    }

    /**
     * Runs on a thread of its own, which is interrupted to cancel it, and once for each attempt of a retried query.
     *
     * @param source holds the statement's {@code WHERE}
     * @param output takes splits from any thread, and blocks while enough of them are waiting
     */
    S splits(
            ConnectorSession session,
            SluiceTransaction transaction,
            P plan,
            SluiceTable source,
            Consumer<ConnectorSplit> output);

    ConnectorPageSource pageSource(
            ConnectorSession session, P plan, ConnectorSplit split, List<SluiceColumn> columns, MemoryContext memory);

    default ConnectorPageSink sink(ConnectorSession session, P plan) {
        return new EmptySink();
    }

    /**
     * Returns the metrics.
     *
     * @param handedOut from {@link #splits}. In a retried query it may be an earlier attempt's
     */
    Map<String, Long> finish(
            ConnectorSession session, SluiceTransaction transaction, P plan, S handedOut, Collection<Slice> fragments);
}
