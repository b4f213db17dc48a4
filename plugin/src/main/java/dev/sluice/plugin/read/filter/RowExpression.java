package dev.sluice.plugin.read.filter;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.pruning.RowFilter;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.PartitionValues;
import dev.sluice.log.schema.StoredValues;
import dev.sluice.plugin.handle.SluiceColumn;
import io.trino.plugin.base.expression.ConnectorExpressions;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorExpressionEvaluator;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.Constraint;
import io.trino.spi.expression.Variable;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.type.TypeUtils;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** A scan's whole filter, evaluated by Trino for one row. Hidden columns stay unbound, since rows move between files. */
public final class RowExpression implements RowFilter.Condition {
    /** Only a commit that loses a race needs it. */
    private final Supplier<ConnectorExpressionEvaluator.Prepared> expression;

    private final Map<String, SluiceColumn> variables = new LinkedHashMap<>();
    private final List<ColumnRef> dataColumns;

    private RowExpression(ConnectorExpressionEvaluator evaluator, ConnectorSession session, Constraint filter) {
        this.expression = Suppliers.memoize(() -> evaluator.prepare(session, filter.getExpression()));
        for (Variable variable : ConnectorExpressions.extractVariables(filter.getExpression())) {
            if (filter.getAssignments().get(variable.getName()) instanceof SluiceColumn column && !column.isHidden()) {
                variables.put(variable.getName(), column);
            }
        }
        this.dataColumns = variables.values().stream()
                .filter(column -> column.role() == SluiceColumn.Role.DATA)
                .map(SluiceColumn::ref)
                .distinct()
                .collect(ImmutableList.toImmutableList());
    }

    /** Empty if the filter cannot tell any two rows apart. */
    public static Optional<RowFilter.Condition> of(
            ConnectorExpressionEvaluator evaluator, ConnectorSession session, Constraint filter) {
        RowExpression condition = new RowExpression(evaluator, session, filter);
        return condition.variables.isEmpty() ? Optional.empty() : Optional.of(condition);
    }

    @Override
    public List<ColumnRef> dataColumns() {
        return dataColumns;
    }

    @Override
    public boolean mayHold(AddFile file, List<Block> values, int row) {
        Map<String, NullableValue> bindings = new HashMap<>();
        variables.forEach((name, column) -> bindings.put(
                name,
                new NullableValue(
                        column.type(),
                        column.role() == SluiceColumn.Role.DATA
                                ? TypeUtils.readNativeValue(
                                        column.type(), values.get(dataColumns.indexOf(column.ref())), row)
                                : StoredValues.toTrino(
                                        column.type(),
                                        PartitionValues.of(column.ref(), file.partitionValues(), file.path())))));
        try {
            return !(expression.get().tryEvaluate(bindings)
                            instanceof ConnectorExpressionEvaluator.EvaluationResult.Value(Object value))
                    || Boolean.TRUE.equals(value);
        } catch (TrinoException _) {
            // The statement would have failed on this row, which is to treat it differently.
            return true;
        }
    }
}
