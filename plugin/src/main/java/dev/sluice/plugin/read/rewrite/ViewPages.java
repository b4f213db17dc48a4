package dev.sluice.plugin.read.rewrite;

import com.google.inject.Inject;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.read.computed.ComputedColumn;
import dev.sluice.plugin.read.computed.ComputedPages;
import dev.sluice.plugin.read.computed.Formula;
import dev.sluice.plugin.read.split.CombinedSplit;
import dev.sluice.plugin.read.split.SluiceSplit;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.memory.context.LocalMemoryContext;
import io.trino.spi.PageIndexerFactory;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.EmptyPageSource;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.predicate.NullableValue;
import java.util.List;
import java.util.stream.Stream;

/** Reads the splits of one {@link ViewAnswer} in one task. */
public record ViewPages(ComputedPages rows, PageIndexerFactory indexers, TypeMapping types) {
    @Inject
    public ViewPages {}

    public ConnectorPageSource pages(
            ConnectorSession session,
            ViewAnswer answer,
            ConnectorSplit split,
            List<ColumnHandle> columns,
            MemoryContext memory) {
        List<ViewColumn> outputs = columns.stream().map(ViewPages::output).toList();
        List<Formula> inputs =
                outputs.stream().flatMap(output -> output.inputs().stream()).toList();
        if (!answer.rollsUp()) {
            return rows.pages(session, answer.stored(), split, inputs, DynamicFilter.EMPTY, memory);
        }
        List<Formula> channels = Stream.concat(answer.groups().stream(), inputs.stream())
                .distinct()
                .toList();
        List<SluiceSplit> files = ((RollUpSplit) split).files();
        AggregatedMemoryContext both = AggregatedMemoryContext.newAggregatedMemoryContext(memory);
        LocalMemoryContext ofStoredRows = both.newLocalMemoryContext("stored rows");
        return new RollUpPageSource(
                files.isEmpty()
                        ? new EmptyPageSource()
                        : rows.pages(
                                session,
                                answer.stored(),
                                new CombinedSplit(files),
                                channels,
                                DynamicFilter.EMPTY,
                                bytes -> {
                                    var _ = ofStoredRows.setBytes(bytes);
                                }),
                channels,
                answer.groups(),
                outputs,
                indexers.createPageIndexer(
                        answer.groups().stream().map(Formula::type).toList()),
                types.typeOperators(),
                both.newLocalMemoryContext("groups"));
    }

    /** Trino may leave the scan's earlier columns in the plan, though nothing uses them. */
    private static ViewColumn output(ColumnHandle column) {
        return column instanceof ViewColumn output
                ? output
                : ViewColumn.of(new Formula.Literal(NullableValue.asNull(
                        column instanceof SluiceColumn stored
                                ? stored.type()
                                : ((ComputedColumn) column).formula().type())));
    }
}
