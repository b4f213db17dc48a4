package dev.sluice.plugin.read.computed;

import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.monitor.ForwardingSplitSource;
import dev.sluice.plugin.read.split.SluiceSplitManager;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.plugin.base.expression.ConnectorExpressions;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.DynamicFilterSnapshot;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.predicate.TupleDomain;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Prunes the files of {@link ComputedRows} as if their filter had stayed with Trino. */
public record ComputedSplits(SluiceSplitManager scans) {
    public ConnectorSplitSource splits(
            ConnectorSession session,
            SluiceTransaction transaction,
            ComputedRows rows,
            Set<ColumnHandle> dynamicFilterColumns,
            Constraint above) {
        ConnectorSplitSource source = scans.splits(
                session,
                transaction,
                rows.table(),
                StoredColumnsFilter.of(dynamicFilterColumns),
                withConditions(rows, above));
        return new ForwardingSplitSource(source) {
            @Override
            public CompletableFuture<List<ConnectorSplit>> getNextBatch(int maxSize, DynamicFilterSnapshot filter) {
                return super.getNextBatch(
                        maxSize,
                        new DynamicFilterSnapshot(
                                StoredColumnsFilter.of(filter.currentPredicate()), filter.isComplete()));
            }
        };
    }

    private static Constraint withConditions(ComputedRows rows, Constraint above) {
        List<ConnectorExpression> conjuncts = new ArrayList<>();
        Map<String, ColumnHandle> assignments = new HashMap<>();
        if (above.getAssignments().values().stream().allMatch(SluiceColumn.class::isInstance)) {
            conjuncts.addAll(ConnectorExpressions.extractConjuncts(above.getExpression()));
            assignments.putAll(above.getAssignments());
        }
        List<Formula.Column> inputs =
                rows.columnsFor(List.of()).stream().map(Formula.Column::new).toList();
        rows.conditions().forEach(condition -> conjuncts.add(Expressions.toExpression(condition, inputs)));
        inputs.forEach(input -> assignments.put(Expressions.variable(inputs.indexOf(input)), input.column()));
        return new Constraint(TupleDomain.all(), ConnectorExpressions.and(conjuncts), assignments);
    }
}
