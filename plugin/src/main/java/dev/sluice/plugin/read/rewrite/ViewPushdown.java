package dev.sluice.plugin.read.rewrite;

import dev.sluice.plugin.handle.Scan;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.read.computed.ComputedColumn;
import dev.sluice.plugin.read.computed.ComputedRows;
import dev.sluice.plugin.read.computed.Expressions;
import dev.sluice.plugin.read.computed.Formula;
import dev.sluice.plugin.read.filter.FilterPushdown;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.plugin.base.expression.ConnectorExpressions;
import io.trino.plugin.base.filter.UtcConstraintExtractor;
import io.trino.spi.connector.AggregateFunction;
import io.trino.spi.connector.AggregationApplicationResult;
import io.trino.spi.connector.Assignment;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.connector.ProjectionApplicationResult;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.Constant;
import io.trino.spi.expression.Variable;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Trino offers a scan its filter, then its expressions, then its aggregation, each only if the scan took all before. So a
 * scan takes the first two wherever a fresh view might answer the third.
 */
public record ViewPushdown(Summaries summaries, FilterPushdown filters) {
    /** @param pushed what the scan makes of the filter without a view */
    public Optional<ConstraintApplicationResult<ConnectorTableHandle>> applyFilter(
            ConnectorSession session,
            SluiceTransaction transaction,
            Scan scan,
            Constraint constraint,
            Optional<ConstraintApplicationResult<ConnectorTableHandle>> pushed) {
        if (!(pushed.map(ConstraintApplicationResult::getHandle).orElse(scan) instanceof SluiceTable pruned)
                || !summaries.mayExist(session, transaction, pruned)) {
            return pushed;
        }
        ConnectorExpression rest = pushed.flatMap(ConstraintApplicationResult::getRemainingExpression)
                .orElse(constraint.getExpression());
        return takeFilter(
                        session,
                        transaction,
                        pruned,
                        new Constraint(constraint.getSummary(), rest, constraint.getAssignments()))
                .map(rows -> new ConstraintApplicationResult<ConnectorTableHandle>(
                        rows, TupleDomain.all(), Constant.TRUE, true))
                .or(() -> pushed);
    }

    private Optional<ComputedRows> takeFilter(
            ConnectorSession session, SluiceTransaction transaction, SluiceTable table, Constraint constraint) {
        Map<String, ColumnHandle> columns = constraint.getAssignments();
        UtcConstraintExtractor.ExtractionResult extracted = UtcConstraintExtractor.extractTupleDomain(constraint);
        TupleDomain<SluiceColumn> ranges =
                beyond(ComputedRows.of(table), extracted.tupleDomain()).transformKeys(SluiceColumn.class::cast);
        List<ConnectorExpression> conjuncts =
                ConnectorExpressions.extractConjuncts(extracted.remainingExpression()).stream()
                        .filter(conjunct -> !conjunct.equals(Constant.TRUE))
                        .toList();
        if (ranges.isAll() && conjuncts.isEmpty()) {
            return Optional.empty();
        }
        // The row id of a statement's target is no formula, so such a scan takes nothing.
        return Expressions.all(List.copyOf(columns.values()), Expressions::toFormula)
                .flatMap(read -> Expressions.all(conjuncts, conjunct -> Expressions.toFormula(conjunct, columns))
                        .map(conditions -> new ComputedRows(table, ranges, conditions).giving(read))
                        .filter(rows -> mayAnswer(session, transaction, rows, read, List.of())));
    }

    /** A later filter stays with Trino, but it still prunes. */
    public Optional<ConstraintApplicationResult<ConnectorTableHandle>> narrow(
            ConnectorSession session, SluiceTransaction transaction, ComputedRows rows, Constraint constraint) {
        Constraint ofStored =
                new Constraint(constraint.getSummary().filter((column, _) -> column instanceof SluiceColumn));
        return filters.apply(session, transaction, rows.table(), ofStored)
                .map(pushed -> rows.withTable((SluiceTable) pushed.getHandle()))
                .map(narrowed -> new ConstraintApplicationResult<>(
                        narrowed, beyond(narrowed, constraint.getSummary()), constraint.getExpression(), false));
    }

    /** The ranges that the rows may not lie in yet. */
    private static TupleDomain<ColumnHandle> beyond(ComputedRows rows, TupleDomain<ColumnHandle> ranges) {
        TupleDomain<SluiceColumn> certain = rows.allRanges();
        return ranges.filter((column, domain) ->
                !(column instanceof SluiceColumn stored && domain.contains(certain.getDomain(stored, stored.type()))));
    }

    public Optional<ProjectionApplicationResult<ConnectorTableHandle>> applyProjection(
            ConnectorSession session,
            SluiceTransaction transaction,
            Scan scan,
            List<ConnectorExpression> projections,
            Map<String, ColumnHandle> assignments) {
        if (projections.stream().allMatch(Variable.class::isInstance)) {
            return Optional.empty();
        }
        return rowsOf(session, transaction, scan)
                .flatMap(rows -> Expressions.all(
                                projections, projection -> Expressions.toFormula(projection, assignments))
                        .filter(formulas -> mayAnswer(session, transaction, rows, formulas, formulas))
                        .map(formulas -> {
                            Outputs outputs = new Outputs("computed");
                            List<ConnectorExpression> variables = formulas.stream()
                                    .map(formula -> outputs.add(ComputedColumn.of(formula), formula.type()))
                                    .toList();
                            return new ProjectionApplicationResult<>(
                                    rows.giving(formulas), variables, outputs.assignments(), false);
                        }));
    }

    private boolean mayAnswer(
            ConnectorSession session,
            SluiceTransaction transaction,
            ComputedRows rows,
            List<Formula> read,
            List<Formula> inputs) {
        return summaries.fresh(session, transaction, rows.table(), rows.columnsFor(read)).stream()
                .anyMatch(summary -> summary.mayAnswer(rows, inputs));
    }

    public Optional<AggregationApplicationResult<ConnectorTableHandle>> applyAggregation(
            ConnectorSession session,
            SluiceTransaction transaction,
            Scan scan,
            List<AggregateFunction> aggregates,
            Map<String, ColumnHandle> assignments,
            List<List<ColumnHandle>> groupingSets) {
        if (groupingSets.size() != 1) {
            return Optional.empty();
        }
        List<ColumnHandle> keys = groupingSets.getFirst();
        return rowsOf(session, transaction, scan)
                .flatMap(rows -> Expressions.all(keys, Expressions::toFormula)
                        .flatMap(groupBy -> Expressions.all(aggregates, aggregate -> wanted(aggregate, assignments))
                                .flatMap(wanted -> answer(session, transaction, rows, groupBy, wanted))))
                .map(match -> result(match, keys));
    }

    private static Optional<Summary.Wanted> wanted(AggregateFunction function, Map<String, ColumnHandle> assignments) {
        return function.isDistinct() || function.getFilter().isPresent()
                ? Optional.empty()
                : Expressions.all(function.getArguments(), argument -> Expressions.toFormula(argument, assignments))
                        .map(arguments ->
                                new Summary.Wanted(function.getFunctionName(), arguments, function.getOutputType()));
    }

    private Optional<Summary.Match> answer(
            ConnectorSession session,
            SluiceTransaction transaction,
            ComputedRows source,
            List<Formula> groupBy,
            List<Summary.Wanted> wanted) {
        List<Formula> inputs = Stream.concat(
                        groupBy.stream(), wanted.stream().flatMap(aggregate -> aggregate.arguments().stream()))
                .toList();
        ComputedRows rows = source.giving(inputs);
        return summaries.fresh(session, transaction, rows.table(), rows.columnsFor(inputs)).stream()
                .flatMap(summary -> summary.answer(rows, groupBy, wanted).stream())
                .findFirst();
    }

    private static AggregationApplicationResult<ConnectorTableHandle> result(
            Summary.Match match, List<ColumnHandle> keys) {
        Outputs outputs = new Outputs("stored");
        Map<ColumnHandle, ColumnHandle> groups = new HashMap<>();
        for (int key = 0; key < keys.size(); key++) {
            ViewColumn group = ViewColumn.of(match.scan().groups().get(key));
            var _ = outputs.add(group, group.type());
            groups.put(keys.get(key), group);
        }
        List<ConnectorExpression> aggregates = match.aggregates().stream()
                .map(column -> outputs.add(column, column.type()))
                .toList();
        // Trino keeps the estimates that it had for the groups of the table.
        return new AggregationApplicationResult<>(
                match.scan(), aggregates, outputs.assignments(), groups, !keys.isEmpty());
    }

    /** Empty if the scan takes no more, or its table has no views. */
    private Optional<ComputedRows> rowsOf(ConnectorSession session, SluiceTransaction transaction, Scan scan) {
        if (scan instanceof SluiceTable table && summaries.mayExist(session, transaction, table)) {
            return Optional.of(ComputedRows.of(table));
        }
        return scan instanceof ComputedRows rows ? Optional.of(rows) : Optional.empty();
    }

    /** The new columns of a scan. Trino takes each only once. */
    private record Outputs(String prefix, Map<ColumnHandle, Assignment> byColumn) {
        Outputs(String prefix) {
            this(prefix, new LinkedHashMap<>());
        }

        ConnectorExpression add(ColumnHandle column, Type type) {
            String name = prefix + "_" + byColumn.size();
            return new Variable(
                    byColumn.computeIfAbsent(column, _ -> new Assignment(name, column, type))
                            .getVariable(),
                    type);
        }

        List<Assignment> assignments() {
            return List.copyOf(byColumn.values());
        }
    }
}
