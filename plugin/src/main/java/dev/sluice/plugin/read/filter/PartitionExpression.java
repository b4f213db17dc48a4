package dev.sluice.plugin.read.filter;

import dev.sluice.log.pruning.PartitionPredicate;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.StoredValues;
import dev.sluice.plugin.handle.SluiceColumn;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorExpressionEvaluator;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.Constraint;
import io.trino.spi.predicate.NullableValue;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** A scan's whole filter, evaluated by Trino with only the partition columns bound. */
public final class PartitionExpression implements PartitionPredicate {
    private static final int MAX_REMEMBERED_PARTITIONS = 10_000;

    private final ConnectorExpressionEvaluator.Prepared expression;
    private final Map<String, SluiceColumn> variables;
    private final List<ColumnRef> columns;
    private final Map<List<Object>, Boolean> known = new ConcurrentHashMap<>();

    private PartitionExpression(ConnectorExpressionEvaluator.Prepared expression, Map<String, SluiceColumn> variables) {
        this.expression = expression;
        this.variables = variables;
        this.columns = variables.values().stream().map(SluiceColumn::ref).toList();
    }

    public static Optional<PartitionPredicate> of(
            ConnectorExpressionEvaluator evaluator, ConnectorSession session, Constraint constraint) {
        Map<String, SluiceColumn> variables = Pushdown.partitionVariables(constraint);
        return variables.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        new PartitionExpression(evaluator.prepare(session, constraint.getExpression()), variables));
    }

    @Override
    public List<ColumnRef> columns() {
        return columns;
    }

    @Override
    public boolean mayMatch(List<Object> storedValues) {
        Boolean result = known.get(storedValues);
        if (result == null) {
            result = evaluate(storedValues);
            if (known.size() < MAX_REMEMBERED_PARTITIONS) {
                known.put(storedValues, result);
            }
        }
        return result;
    }

    private boolean evaluate(List<Object> storedValues) {
        Iterator<Object> values = storedValues.iterator();
        Map<String, NullableValue> bindings = new HashMap<>();
        variables.forEach((name, column) -> bindings.put(
                name, new NullableValue(column.type(), StoredValues.toTrino(column.type(), values.next()))));
        try {
            return !(expression.tryEvaluate(bindings)
                            instanceof ConnectorExpressionEvaluator.EvaluationResult.Value(Object value))
                    || Boolean.TRUE.equals(value);
        } catch (TrinoException _) {
            // The filter fails again if a row ever reaches it, and must not if none does.
            return true;
        }
    }
}
