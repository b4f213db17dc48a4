package dev.sluice.datafile.rules;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import dev.sluice.log.expression.Defaults;
import dev.sluice.log.expression.FieldRules;
import dev.sluice.log.expression.LengthLimits;
import dev.sluice.log.expression.SparkExpression;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.type.Type;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Completes and checks rows on their way into a table. Pages hold all of the table's columns, in order. */
public final class RowEnforcer {
    private final List<DeltaField> columns;
    private final List<Type> pageTypes;
    private final long nowMillis;
    private final ZoneId zone;
    private final List<SparkExpression> conditions;
    private final Map<Integer, SparkExpression> generated = new LinkedHashMap<>();
    private final Map<Integer, UnaryOperator<Object>> lengthLimits = new LinkedHashMap<>();
    private final Map<Integer, UnaryOperator<Object>> identities = new LinkedHashMap<>();
    private final Map<Integer, Supplier<SparkExpression>> defaults = new LinkedHashMap<>();
    private final List<Integer> defaultsUnknownToTrino = new ArrayList<>();
    private final BitSet textPartitions = new BitSet();
    private final Map<Integer, Consumer<Block>> structChecks = new LinkedHashMap<>();
    private final boolean idle;

    public RowEnforcer(RowRules rules, TableSchema schema, List<Type> pageTypes, TypeMapping types) {
        this.columns = schema.struct().fields();
        this.pageTypes = ImmutableList.copyOf(pageTypes);
        this.nowMillis = rules.nowMillis();
        this.zone = schema.zone();
        this.conditions = rules.conditions().stream()
                .map(condition -> condition.compile(schema.struct()))
                .toList();
        for (int index = 0; index < columns.size(); index++) {
            int channel = index;
            DeltaField column = columns.get(channel);
            rules.generation(column, schema.struct()).ifPresent(expression -> generated.put(channel, expression));
            LengthLimits.of(column).ifPresent(limit -> lengthLimits.put(channel, limit));
            rules.identities().stream()
                    .filter(identity -> identity.column().equals(column.name()))
                    .forEach(identity -> identities.put(channel, numbering(identity)));
            if (column.text(DeltaField.DEFAULT).isPresent()) {
                defaults.put(
                        channel,
                        Suppliers.memoize(() -> FieldRules.defaultValue(column).orElseThrow()));
            }
            textPartitions.set(channel, column.type() == DeltaPrimitive.STRING && schema.isPartitionColumn(column));
            RequiredStructs.of(column).ifPresent(check -> structChecks.put(channel, check));
            if (Defaults.needsWriter(column)) {
                defaultsUnknownToTrino.add(channel);
            }
        }
        this.idle = conditions.isEmpty()
                && generated.isEmpty()
                && lengthLimits.isEmpty()
                && identities.isEmpty()
                && defaults.isEmpty()
                && structChecks.isEmpty();
    }

    /** For new rows in which a column that was left out cannot be told from one set to NULL. */
    public Page inserted(Page page) {
        for (int channel : defaultsUnknownToTrino) {
            if (IntStream.range(0, page.getPositionCount()).anyMatch(page.getBlock(channel)::isNull)) {
                DeltaField column = columns.get(channel);
                throw new TrinoException(
                        SLUICE_UNSUPPORTED_FEATURE,
                        "This statement must give column %s a value other than NULL: Trino does not say whether its default (%s) is meant"
                                .formatted(
                                        column.name(),
                                        column.text(DeltaField.DEFAULT).orElseThrow()));
            }
        }
        return inserted(page, Set.of());
    }

    /** For new rows where it is known which channels were left out. Those hold NULL. */
    public Page inserted(Page page, Set<Integer> leftOut) {
        if (idle) {
            return page;
        }
        PageRows rows = new PageRows(columns, pageTypes, page, nowMillis, zone);
        defaults.forEach((channel, expression) -> {
            if (leftOut.contains(channel)) {
                rows.replace(channel, () -> expression.get().evaluate(rows));
            }
        });
        identities.forEach((channel, numbering) -> rows.replace(channel, () -> numbering.apply(rows.column(channel))));
        return complete(rows, _ -> true, channel -> rows.column(channel) != null);
    }

    public Page updated(Page page, Set<String> assignedColumnNames) {
        if (idle) {
            return page;
        }
        IntPredicate assigned = channels(assignedColumnNames);
        return complete(new PageRows(columns, pageTypes, page, nowMillis, zone), assigned, assigned);
    }

    /** Whether an update of some columns leaves a channel's values as they are. */
    public boolean keeps(int channel, Set<String> assignedColumnNames) {
        return !isAffected(channel, channels(assignedColumnNames));
    }

    private IntPredicate channels(Set<String> names) {
        BitSet named = new BitSet();
        for (int channel = 0; channel < columns.size(); channel++) {
            named.set(channel, names.contains(columns.get(channel).name().toLowerCase(ENGLISH)));
        }
        return named::get;
    }

    private boolean isAffected(int channel, IntPredicate changed) {
        return changed.test(channel)
                || (generated.containsKey(channel)
                        && generated.get(channel).columns().stream()
                                .anyMatch(input -> changed.test(input) || feedsChanged(input, changed)));
    }

    /** Pruning takes the columns of one input to be computed in one time zone, so they are computed anew together. */
    private boolean feedsChanged(int input, IntPredicate changed) {
        return generated.entrySet().stream()
                .anyMatch(other -> changed.test(other.getKey())
                        && other.getValue().columns().contains(input));
    }

    /** @param given whether the current row states a generated column's value, which must then be the right one */
    private Page complete(PageRows rows, IntPredicate changed, IntPredicate given) {
        lengthLimits.forEach((channel, limit) -> {
            if (changed.test(channel)) {
                rows.replace(channel, () -> limit.apply(rows.column(channel)));
            }
        });
        textPartitions.stream()
                .filter(channel -> !generated.containsKey(channel) && holdsEmptyText(rows.block(channel)))
                .forEach(channel -> rows.replace(channel, () -> asRead(channel, rows.column(channel))));
        // A value whose inputs stay as they are stays too: its writer may have computed it in another time zone.
        Map<Integer, SparkExpression> affected = Maps.filterKeys(generated, channel -> isAffected(channel, changed));
        affected.forEach((channel, expression) -> rows.replace(channel, () -> {
            Object value = asRead(
                    channel,
                    lengthLimits.getOrDefault(channel, UnaryOperator.identity()).apply(expression.evaluate(rows)));
            if (given.test(channel) && !SparkExpression.same(asRead(channel, rows.column(channel)), value)) {
                throw new TrinoException(
                        CONSTRAINT_VIOLATION,
                        "The %s gives %s, not %s, for %s"
                                .formatted(
                                        expression.description(),
                                        PageRows.print(value),
                                        PageRows.print(rows.column(channel)),
                                        rows.describe(expression)));
            }
            return value;
        }));
        structChecks.forEach((channel, check) -> check.accept(rows.block(channel)));
        conditions.forEach(rows::require);
        return rows.page();
    }

    /** The log has no spelling for an empty partition value, so every reader takes it for NULL. */
    private Object asRead(int channel, Object value) {
        return textPartitions.get(channel) && "".equals(value) ? null : value;
    }

    private static boolean holdsEmptyText(Block block) {
        return IntStream.range(0, block.getPositionCount())
                .anyMatch(position -> !block.isNull(position)
                        && VARCHAR.getSlice(block, position).length() == 0);
    }

    private static UnaryOperator<Object> numbering(Identity identity) {
        LongSupplier sequence = identity.sequence();
        return given -> {
            if (given == null) {
                return sequence.getAsLong();
            }
            if (!identity.allowsExplicit()) {
                throw new TrinoException(
                        CONSTRAINT_VIOLATION,
                        "The column %s is GENERATED ALWAYS AS IDENTITY and cannot be given a value"
                                .formatted(identity.column()));
            }
            return given;
        };
    }
}
