package dev.sluice.plugin.read.answers;

import com.google.inject.Inject;
import dev.sluice.log.bounds.OrderKeys;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.handle.Aggregation;
import dev.sluice.plugin.handle.AnswerColumn;
import dev.sluice.plugin.handle.Reduction;
import dev.sluice.plugin.handle.RowLimit;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.read.filter.FilterPushdown;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.connector.AggregateFunction;
import io.trino.spi.connector.AggregationApplicationResult;
import io.trino.spi.connector.Assignment;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.connector.LimitApplicationResult;
import io.trino.spi.connector.SortItem;
import io.trino.spi.connector.TopNApplicationResult;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.Variable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Pushes filters, aggregations, limits and top-N into a scan. */
public final class Answers {
    /** Finding the files of a top-N keeps a key for up to each row. */
    private static final long MAX_TOP_ROWS = 1_000_000;

    private final FilterPushdown filters;
    private final AnswerPlans plans;

    @Inject
    Answers(FilterPushdown filters, AnswerPlans plans) {
        this.filters = filters;
        this.plans = plans;
    }

    public Optional<ConstraintApplicationResult<ConnectorTableHandle>> applyFilter(
            ConnectorSession session, SluiceTransaction transaction, SluiceTable table, Constraint constraint) {
        return table.reduction().isNone() ? filters.apply(session, transaction, table, constraint) : Optional.empty();
    }

    public Optional<AggregationApplicationResult<ConnectorTableHandle>> applyAggregation(
            ConnectorSession session,
            SluiceTransaction transaction,
            SluiceTable table,
            List<AggregateFunction> aggregates,
            Map<String, ColumnHandle> assignments,
            List<List<ColumnHandle>> groupingSets) {
        if (!canReduce(session, table) || groupingSets.size() != 1) {
            return Optional.empty();
        }
        List<SluiceColumn> groupBy =
                groupingSets.getFirst().stream().map(SluiceColumn.class::cast).toList();
        List<AnswerColumn> outputs = aggregates.stream()
                .flatMap(aggregate -> translate(aggregate, assignments).stream())
                .toList();
        if (outputs.size() < aggregates.size() || !groupBy.stream().allMatch(Answers::canGroupBy)) {
            return Optional.empty();
        }
        List<AnswerColumn> computed = Stream.concat(
                        outputs.stream(), groupBy.isEmpty() ? Stream.empty() : Stream.of(AnswerColumn.ROW_COUNT))
                .distinct()
                .toList();
        SluiceTable answered = table.withReduction(Reduction.of(new Aggregation(groupBy, computed)));
        return plans.of(session, transaction.snapshot(session, table), answered)
                .map(_ -> new AggregationApplicationResult<>(
                        answered,
                        outputs.stream()
                                .<ConnectorExpression>map(
                                        output -> new Variable(variable(computed, output), output.type()))
                                .toList(),
                        outputs.stream()
                                .distinct()
                                .map(output -> new Assignment(variable(computed, output), output, output.type()))
                                .toList(),
                        Map.of(),
                        // A join on the groups is planned by their distinct values, which Trino derives from the
                        // table's.
                        !groupBy.isEmpty()));
    }

    private static String variable(List<AnswerColumn> all, AnswerColumn aggregate) {
        return "answer_" + all.indexOf(aggregate);
    }

    private static Optional<AnswerColumn> translate(AggregateFunction function, Map<String, ColumnHandle> assignments) {
        List<ConnectorExpression> arguments = function.getArguments();
        if (function.getFilter().isPresent() || arguments.size() > 1) {
            return Optional.empty();
        }
        Optional<SluiceColumn> argument = arguments.stream().findFirst().map(variable ->
                (SluiceColumn) assignments.get(((Variable) variable).getName()));
        Optional<AnswerColumn> aggregate = Optional.ofNullable(
                        switch (function.getFunctionName()) {
                            case "count" ->
                                !function.isDistinct()
                                                && argument.map(Answers::canCount)
                                                        .orElse(true)
                                        ? AnswerColumn.Kind.COUNT
                                        : null;
                            case "min" ->
                                argument.filter(Answers::hasKeys)
                                        .map(_ -> AnswerColumn.Kind.MIN)
                                        .orElse(null);
                            case "max" ->
                                argument.filter(Answers::hasKeys)
                                        .map(_ -> AnswerColumn.Kind.MAX)
                                        .orElse(null);
                            default -> null;
                        })
                .map(kind -> new AnswerColumn(kind, argument));
        return aggregate.filter(column -> column.type().equals(function.getOutputType()));
    }

    /** Writers disagree on whether a variant that holds a null is one. */
    private static boolean canCount(SluiceColumn column) {
        return !column.isHidden() && column.ref().type() != DeltaPrimitive.VARIANT;
    }

    private static boolean hasKeys(SluiceColumn column) {
        return !column.isHidden() && OrderKeys.kind(column.ref().type()) != OrderKeys.Kind.NONE;
    }

    /** Trino and Java differ on which floating-point values are the same, and no statistics count NaN. */
    private static boolean hasPlainOrder(SluiceColumn column) {
        return hasKeys(column) && !OrderKeys.isFloatingPoint(column.ref().type());
    }

    private static boolean canGroupBy(SluiceColumn column) {
        return column.role() == SluiceColumn.Role.PARTITION && hasPlainOrder(column);
    }

    public Optional<LimitApplicationResult<ConnectorTableHandle>> applyLimit(
            ConnectorSession session, SluiceTransaction transaction, SluiceTable table, long limit) {
        return limited(session, table, new RowLimit(limit, Optional.empty()))
                .map(handle -> new LimitApplicationResult<>(handle, false, false));
    }

    public Optional<TopNApplicationResult<ConnectorTableHandle>> applyTopN(
            ConnectorSession session,
            SluiceTransaction transaction,
            SluiceTable table,
            long count,
            List<SortItem> order,
            Map<String, ColumnHandle> assignments) {
        SortItem first = order.getFirst();
        if (count > MAX_TOP_ROWS
                || !(assignments.get(first.getName()) instanceof SluiceColumn column)
                || !hasPlainOrder(column)) {
            return Optional.empty();
        }
        return limited(
                        session,
                        table,
                        new RowLimit(count, Optional.of(new RowLimit.SortKey(column, first.getSortOrder()))))
                .map(handle -> new TopNApplicationResult<>(handle, false, false));
    }

    /** Trino keeps its own limit above the scan, and offers it again and again. */
    private static Optional<ConnectorTableHandle> limited(ConnectorSession session, SluiceTable table, RowLimit limit) {
        boolean tightens = table.reduction()
                .limit()
                .filter(earlier -> earlier.order().equals(limit.order()) && earlier.rows() > limit.rows())
                .isPresent();
        return limit.rows() > 0 && (tightens || canReduce(session, table))
                ? Optional.of(table.withReduction(Reduction.of(limit)))
                : Optional.empty();
    }

    private static boolean canReduce(ConnectorSession session, SluiceTable table) {
        return SessionProperties.isFilePruningEnabled(session)
                && table.reduction().isNone()
                && table.rowId().isEmpty()
                && table.execution().isEmpty();
    }
}
