package dev.sluice.plugin.read.filter;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.sluice.log.bounds.OrderKeys;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.schema.StoredValues;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import io.trino.plugin.base.expression.ConnectorExpressions;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorExpressionEvaluator;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.Constraint;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.Variable;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Turns any conditions on one partition column each into domains, by trying them on the values that a snapshot has. A
 * domain leaves out the values that fail rather than naming those that pass, so a partition that another writer adds
 * still counts as read.
 */
final class RejectedPartitions {
    private static final int MAX_VALUES = 10_000;
    private static final int MAX_REJECTED = 2_000;

    private RejectedPartitions() {}

    /** Empty unless the domains stand for the constraint's whole expression. */
    static Optional<TupleDomain<SluiceColumn>> exclude(
            ConnectorExpressionEvaluator evaluator,
            ConnectorSession session,
            Snapshot snapshot,
            SluiceTable table,
            Constraint constraint) {
        Map<String, SluiceColumn> partitions = Pushdown.partitionVariables(constraint);
        ListMultimap<String, ConnectorExpression> conditions = ArrayListMultimap.create();
        for (ConnectorExpression conjunct : ConnectorExpressions.extractConjuncts(constraint.getExpression())) {
            List<String> names = ConnectorExpressions.extractVariables(conjunct).stream()
                    .map(Variable::getName)
                    .distinct()
                    .toList();
            SluiceColumn column = names.size() == 1 ? partitions.get(names.getFirst()) : null;
            // No domain leaves out NaN, or only one of the zeros.
            if (column == null
                    || FilterText.isOpaque(conjunct)
                    || OrderKeys.isFloatingPoint(column.ref().type())) {
                return Optional.empty();
            }
            conditions.put(names.getFirst(), conjunct);
        }
        if (snapshot.isCostlyToLoad() || !snapshot.tryHoldFiles()) {
            return Optional.empty();
        }
        Map<SluiceColumn, Domain> domains = new HashMap<>();
        for (String name : conditions.keySet()) {
            SluiceColumn column = partitions.get(name);
            Set<NullableValue> values = valuesOf(snapshot, table, column);
            Optional<Domain> domain = values.size() > MAX_VALUES
                    ? Optional.empty()
                    : withoutRejected(
                            evaluator.prepare(session, ConnectorExpressions.and(conditions.get(name))),
                            name,
                            column.type(),
                            values);
            if (domain.isEmpty()) {
                return Optional.empty();
            }
            domains.put(column, domain.get());
        }
        return Optional.of(TupleDomain.withColumnDomains(domains));
    }

    private static Set<NullableValue> valuesOf(Snapshot snapshot, SluiceTable table, SluiceColumn column) {
        Set<Optional<Object>> stored = ConcurrentHashMap.newKeySet();
        snapshot.scanUntil(table.enforcedPruner(snapshot.storage()), selection -> {
            FileChunk files = selection.chunk().files();
            selection.positions().stream()
                    .map(files.partitions()::partitionOf)
                    .distinct()
                    .forEach(partition -> stored.add(Optional.ofNullable(
                            StoredValues.toTrino(column.type(), files.partitionValue(column.ref(), partition)))));
            return stored.size() > MAX_VALUES;
        });
        return stored.stream()
                .map(value -> new NullableValue(column.type(), value.orElse(null)))
                .collect(toImmutableSet());
    }

    private static Optional<Domain> withoutRejected(
            ConnectorExpressionEvaluator.Prepared condition, String variable, Type type, Set<NullableValue> values) {
        List<Object> rejected = new ArrayList<>();
        boolean nullPasses = true;
        try {
            for (NullableValue value : values) {
                if (!(condition.tryEvaluate(Map.of(variable, value))
                        instanceof ConnectorExpressionEvaluator.EvaluationResult.Value result)) {
                    return Optional.empty();
                }
                if (!Boolean.TRUE.equals(result.value()) && value.isNull()) {
                    nullPasses = false;
                } else if (!Boolean.TRUE.equals(result.value())) {
                    rejected.add(value.getValue());
                }
            }
        } catch (TrinoException _) {
            // Trino keeps the filter, which fails again only if a row reaches it.
            return Optional.empty();
        }
        return rejected.size() > MAX_REJECTED
                ? Optional.empty()
                : Optional.of(Domain.create(ValueSet.copyOf(type, rejected).complement(), nullPasses));
    }
}
