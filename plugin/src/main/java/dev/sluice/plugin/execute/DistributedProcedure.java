package dev.sluice.plugin.execute;

import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.airlift.slice.Slice;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorPageSinkId;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableLayout;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.MemoryContext;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A table procedure that Trino plans as a scan which feeds writers. The methods are in the order of their calls. */
public non-sealed interface DistributedProcedure extends TableProcedure {
    /**
     * What flows from the scan to the sinks, which get it in the table's order.
     *
     * @param all the table's columns, the hidden ones too; Trino accepts no other
     */
    Collection<SluiceColumn> columns(Execution execution, List<SluiceColumn> all);

    default Optional<ConnectorTableLayout> layout(
            ConnectorSession session, SluiceTransaction transaction, Execution execution) {
        return Optional.empty();
    }

    /**
     * Returns what the remaining methods get. {@code EXPLAIN} calls this too.
     *
     * @param source holds the statement's {@code WHERE}
     */
    default Execution begin(
            ConnectorSession session, SluiceTransaction transaction, Execution execution, SluiceTable source) {
        return execution;
    }

    ConnectorSplitSource splits(
            ConnectorSession session,
            SluiceTransaction transaction,
            Execution execution,
            SluiceTable source,
            Constraint constraint);

    /** Empty for a split that is read as a query's would be. */
    default Optional<ConnectorPageSource> pageSource(
            ConnectorSession session,
            Execution execution,
            ConnectorSplit split,
            List<SluiceColumn> columns,
            MemoryContext memory) {
        return Optional.empty();
    }

    default ConnectorPageSink sink(ConnectorSession session, Execution execution, ConnectorPageSinkId id) {
        return new EmptySink();
    }

    /**
     * Returns the metrics.
     *
     * @param splitState from {@link ConnectorSplitSource#getTableExecuteSplitsInfo}, which must be present. In a retried query it may be an earlier attempt's
     */
    Map<String, Long> finish(
            ConnectorSession session,
            SluiceTransaction transaction,
            Execution execution,
            Collection<Slice> fragments,
            List<Object> splitState);
}
