package dev.sluice.plugin.read.filter;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import io.trino.plugin.base.expression.ConnectorExpressions;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.expression.Call;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.Constant;
import io.trino.spi.expression.FieldDereference;
import io.trino.spi.expression.Variable;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.RowType;
import io.trino.spi.type.SqlDecimal;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import jakarta.annotation.Nullable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Filters as text, for people who read a table's history. */
public final class FilterText {
    private static final int MAX_LENGTH = 4096;
    private static final String OPAQUE_FUNCTION = "$engine_expression";
    private static final ImmutableMap<String, String> OPERATORS = ImmutableMap.<String, String>builder()
            .put("$and", "AND")
            .put("$or", "OR")
            .put("$equal", "=")
            .put("$not_equal", "<>")
            .put("$less_than", "<")
            .put("$less_than_or_equal", "<=")
            .put("$greater_than", ">")
            .put("$greater_than_or_equal", ">=")
            .put("$identical", "IS NOT DISTINCT FROM")
            .put("$add", "+")
            .put("$subtract", "-")
            .put("$multiply", "*")
            .put("$divide", "/")
            .put("$modulo", "%")
            .put("$like", "LIKE")
            .put("$in", "IN")
            .buildOrThrow();

    private FilterText() {}

    /** All that Trino has told of a target's filter; empty if it has told nothing. */
    public static Optional<String> of(SluiceTable table) {
        Stream<String> domains = table.predicate().getDomains().orElse(Map.of()).entrySet().stream()
                .map(entry -> of(entry.getKey().name(), entry.getValue()));
        String text = Stream.concat(domains, table.filter().conditions().stream())
                .sorted()
                .collect(joining(" AND "));
        if (text.codePointCount(0, text.length()) > MAX_LENGTH) {
            return Optional.of(text.substring(0, text.offsetByCodePoints(0, MAX_LENGTH)) + "...");
        }
        return Optional.of(text).filter(_ -> !text.isEmpty());
    }

    static Stream<String> conditions(ConnectorExpression expression, Map<String, ColumnHandle> columns) {
        return ConnectorExpressions.extractConjuncts(expression).stream()
                .filter(part -> !part.equals(Constant.TRUE) && !isOpaque(part))
                .map(part -> of(part, columns));
    }

    /** Whether it is Trino's own copy of a filter, which only its evaluator can read. */
    public static boolean isOpaque(ConnectorExpression conjunct) {
        return conjunct instanceof Call call && call.getFunctionName().getName().equals(OPAQUE_FUNCTION);
    }

    private static String of(String column, Domain domain) {
        ValueSet values = domain.getValues();
        if (values.isAll()) {
            return column + " IS NOT NULL";
        }
        List<String> options = new ArrayList<>();
        if (values.isDiscreteSet()) {
            options.add(
                    values.isSingleValue()
                            ? column + " = " + literal(domain.getType(), values.getSingleValue())
                            : column + " IN " + list(values));
        } else if (domain.getType().isOrderable()) {
            values.getRanges().getOrderedRanges().forEach(range -> options.add(of(column, range)));
        } else if (!values.isNone()) {
            options.add(column + " NOT IN " + list(values.complement()));
        }
        if (domain.isNullAllowed()) {
            options.add(column + " IS NULL");
        }
        return options.size() == 1 ? options.getFirst() : "(" + String.join(" OR ", options) + ")";
    }

    private static String of(String column, Range range) {
        if (range.isSingleValue()) {
            return column + " = " + literal(range.getType(), range.getSingleValue());
        }
        return Stream.concat(
                        range
                                .getLowValue()
                                .map(low -> column
                                        + (range.isLowInclusive() ? " >= " : " > ")
                                        + literal(range.getType(), low))
                                .stream(),
                        range
                                .getHighValue()
                                .map(high -> column
                                        + (range.isHighInclusive() ? " <= " : " < ")
                                        + literal(range.getType(), high))
                                .stream())
                .collect(joining(" AND "));
    }

    private static String list(ValueSet values) {
        return values.getDiscreteSet().stream()
                .limit(MAX_LENGTH)
                .map(value -> literal(values.getType(), value))
                .collect(joining(", ", "(", ")"));
    }

    private static String of(ConnectorExpression expression, Map<String, ColumnHandle> columns) {
        return switch (expression) {
            case Variable variable ->
                columns.get(variable.getName()) instanceof SluiceColumn column ? column.name() : variable.getName();
            case Constant constant -> literal(constant.getType(), constant.getValue());
            case FieldDereference field ->
                of(field.getTarget(), columns) + "."
                        + ((RowType) field.getTarget().getType())
                                .getFields()
                                .get(field.getField())
                                .getName()
                                .orElse(Integer.toString(field.getField() + 1));
            case Call call ->
                of(
                        call,
                        call.getArguments().stream()
                                .map(argument -> of(argument, columns))
                                .toList());
            default -> "?";
        };
    }

    private static String of(Call call, List<String> arguments) {
        String name = call.getFunctionName().getName();
        if (OPERATORS.containsKey(name)) {
            return "(" + String.join(" " + OPERATORS.get(name) + " ", arguments) + ")";
        }
        return switch (name) {
            case "$cast" ->
                "CAST(%s AS %s)".formatted(arguments.getFirst(), call.getType().getDisplayName());
            case "$is_null" -> "(%s IS NULL)".formatted(arguments.getFirst());
            default -> (name.equals("$array") ? "" : name.replace("$", "")) + "(" + String.join(", ", arguments) + ")";
        };
    }

    /** A type that only Trino uses, such as a compiled pattern, has no text. */
    private static String literal(Type type, @Nullable Object value) {
        if (value == null) {
            return "NULL";
        }
        Object shown;
        try {
            shown = type.getObjectValue(TypeUtils.writeNativeValue(type, value), 0);
        } catch (UnsupportedOperationException _) {
            return "?";
        }
        return shown instanceof Number || shown instanceof Boolean || shown instanceof SqlDecimal
                ? shown.toString()
                : "'" + String.valueOf(shown).replace("'", "''") + "'";
    }
}
