package dev.sluice.plugin.read.answers;

import dev.sluice.log.bounds.OrderKeys;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.handle.AnswerColumn;
import dev.sluice.plugin.handle.AnswerTable;
import dev.sluice.plugin.handle.RowLimit;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.read.split.SplitCutters;
import dev.sluice.plugin.transaction.PlannedAnswer;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.connector.AggregateFunction;
import io.trino.spi.connector.AggregationApplicationResult;
import io.trino.spi.connector.Assignment;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.LimitApplicationResult;
import io.trino.spi.connector.SortItem;
import io.trino.spi.connector.TopNApplicationResult;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.Variable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Pushes aggregations, limits and top-N into a scan. */
public record Answers(SplitCutters cutters) {
    /** Finding the files of a top-N keeps a key for up to each row. */
    private static final long MAX_TOP_ROWS = 1_000_000;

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
        AnswerTable answered = new AnswerTable(table, groupBy, computed);
        if (!transaction
                .statement(session)
                .planAnswer(answered, () -> plan(session, transaction.snapshot(session, table), answered))) {
            return Optional.empty();
        }
        return Optional.of(new AggregationApplicationResult<>(
                answered,
                outputs.stream()
                        .<ConnectorExpression>map(output -> new Variable(variable(computed, output), output.type()))
                        .toList(),
                outputs.stream()
                        .distinct()
                        .map(output -> new Assignment(variable(computed, output), output, output.type()))
                        .toList(),
                Map.of(),
                // A join on the groups is planned by their distinct values, which Trino derives from the table's.
                !groupBy.isEmpty()));
    }

    private Optional<PlannedAnswer> plan(ConnectorSession session, Snapshot snapshot, AnswerTable answered) {
        return TableErrors.naming(
                answered.table().name(),
                () -> AnswerPlanner.plan(snapshot, answered, cutters.cutter(session, snapshot, answered)));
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
        Optional<AnswerColumn.Kind> kind =
                switch (function.getFunctionName()) {
                    case "count" ->
                        Optional.of(AnswerColumn.Kind.COUNT)
                                .filter(_ -> !function.isDistinct()
                                        && argument.stream().allMatch(Answers::canCount));
                    case "min" -> argument.filter(Answers::hasKeys).map(_ -> AnswerColumn.Kind.MIN);
                    case "max" -> argument.filter(Answers::hasKeys).map(_ -> AnswerColumn.Kind.MAX);
                    default -> Optional.empty();
                };
        return kind.map(found -> new AnswerColumn(found, argument))
                .filter(column -> column.type().equals(function.getOutputType()));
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
            ConnectorSession session, SluiceTable table, long limit) {
        return limited(session, table, new RowLimit(limit, Optional.empty()))
                .map(handle -> new LimitApplicationResult<>(handle, false, false));
    }

    public Optional<TopNApplicationResult<ConnectorTableHandle>> applyTopN(
            ConnectorSession session,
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
        boolean tightens = table.limit()
                .filter(earlier -> earlier.order().equals(limit.order()) && earlier.rows() > limit.rows())
                .isPresent();
        return limit.rows() > 0 && (tightens || canReduce(session, table))
                ? Optional.of(table.withLimit(limit))
                : Optional.empty();
    }

    private static boolean canReduce(ConnectorSession session, SluiceTable table) {
        return SessionProperties.isFilePruningEnabled(session) && table.limit().isEmpty();
    }
}
