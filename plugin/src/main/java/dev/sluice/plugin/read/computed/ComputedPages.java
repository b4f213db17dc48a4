package dev.sluice.plugin.read.computed;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.inject.Inject;
import dev.sluice.plugin.handle.FilteredScan;
import dev.sluice.plugin.handle.RowTest;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.read.scan.SluicePageSourceProvider;
import io.trino.spi.PageIndexerFactory;
import io.trino.spi.connector.ConnectorExpressionEvaluator;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.MemoryContext;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Reads the splits of one scan of {@link ComputedRows} in one task. */
public final class ComputedPages {
    private final SluicePageSourceProvider scans;

    private final ConnectorExpressionEvaluator evaluator;
    private final PageIndexerFactory indexers;
    private final Map<Formula.Call, EngineCall> calls = new ConcurrentHashMap<>();

    @Inject
    ComputedPages(SluicePageSourceProvider scans, ConnectorExpressionEvaluator evaluator, PageIndexerFactory indexers) {
        this.scans = scans;

        this.evaluator = evaluator;
        this.indexers = indexers;
    }

    public ConnectorPageSource pages(
            ConnectorSession session,
            ComputedRows rows,
            ConnectorSplit split,
            List<Formula> outputs,
            DynamicFilter dynamicFilter,
            MemoryContext memory) {
        List<SluiceColumn> columns = List.copyOf(rows.columnsFor(outputs));
        FilteredScan inRanges = new FilteredScan(
                rows.table(),
                rows.ranges().getDomains().orElseThrow().entrySet().stream()
                        .map(range -> RowTest.of(range.getKey(), range.getValue()))
                        .collect(toImmutableSet()));
        return new ComputedPageSource(
                scans.pages(
                        session, inRanges, split, List.copyOf(columns), new StoredColumnsFilter(dynamicFilter), memory),
                new Calculator(
                        columns,
                        call -> calls.computeIfAbsent(call, _ -> new EngineCall(call, session, evaluator, indexers))),
                rows.conditions(),
                outputs);
    }
}
