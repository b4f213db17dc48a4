package dev.sluice.plugin.read.rewrite;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.DoubleType.DOUBLE;

import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.read.computed.Expressions;
import dev.sluice.plugin.read.computed.Formula;
import dev.sluice.plugin.read.computed.Formulas;
import dev.sluice.plugin.read.rewrite.ViewColumn.Merge;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The aggregates that a view stores.
 *
 * @param required the table's columns that are never NULL
 */
record Totals(Map<Total, SluiceColumn> stored, Set<SluiceColumn> required) {
    /** @param function by its name in SQL */
    static Optional<Total> of(String function, List<Formula> arguments, Set<SluiceColumn> required) {
        if (function.equals("count")) {
            return count(arguments, required);
        }
        if (arguments.size() != 1) {
            return Optional.empty();
        }
        Formula argument = arguments.getFirst();
        Formula summand = Formulas.isInteger(argument.type())
                ? Formulas.cast(argument, BIGINT).orElseThrow()
                : argument;
        return switch (function) {
            case "sum" -> Optional.of(new Total.Sum(summand));
            case "avg" -> Optional.of(new Total.Average(summand));
            case "min" -> Optional.of(new Total.Min(argument));
            case "max" -> Optional.of(new Total.Max(argument));
            default -> Optional.empty();
        };
    }

    /** A formula without calls is NULL just if one of its terms is. */
    private static Optional<Total> count(List<Formula> arguments, Set<SluiceColumn> required) {
        if (arguments.stream()
                .flatMap(Formula::terms)
                .anyMatch(term -> term instanceof Formula.Call
                        || (term instanceof Formula.Literal literal
                                && literal.value().isNull()))) {
            return Optional.empty();
        }
        return Optional.of(new Total.Count(arguments.stream()
                .flatMap(Formula::columns)
                .filter(column -> !required.contains(column))
                .collect(toImmutableSet())));
    }

    /** Whether one of them is an aggregate of this. */
    boolean areOver(Formula argument) {
        return List.of("sum", "avg", "min", "max").stream()
                        .flatMap(function -> of(function, List.of(argument), required).stream())
                        .anyMatch(stored::containsKey)
                || (argument instanceof Formula.Column
                        && count(List.of(argument), required)
                                .filter(stored::containsKey)
                                .isPresent());
    }

    /** For groups that are the view's own. */
    Optional<ViewColumn> asStored(Total total, Type type) {
        return column(total).filter(column -> column.type().equals(type)).map(ViewColumn::of);
    }

    /** For groups of several stored rows. */
    Optional<ViewColumn> merged(Total total, Type type, Keys keys) {
        return switch (total) {
            case Total.Count _ -> merged(Merge.COUNT, type, List.of(total));
            case Total.Sum(Formula argument) ->
                // The sum behind an average of integers may be a double.
                merged(Merge.SUM, type, List.of(total))
                        .filter(sum -> addsUp(argument.type())
                                && type.equals(DOUBLE)
                                        == sum.inputs().getFirst().type().equals(DOUBLE));
            case Total.Average(Formula argument) ->
                count(List.of(argument), required)
                        .filter(_ -> addsUp(argument.type()))
                        .flatMap(count -> merged(Merge.AVG, type, List.of(new Total.Sum(argument), count)));
            case Total.Min(Formula argument) -> extreme(Merge.MIN, total, argument, keys);
            case Total.Max(Formula argument) -> extreme(Merge.MAX, total, argument, keys);
        };
    }

    private Optional<ViewColumn> merged(Merge merge, Type type, List<Total> inputs) {
        return Expressions.all(inputs, this::column).map(columns -> new ViewColumn(merge, type, columns));
    }

    private Optional<ViewColumn> extreme(Merge merge, Total total, Formula argument, Keys keys) {
        return column(total)
                .or(() -> keys.rewrite(argument))
                .filter(input -> input.type().equals(argument.type()))
                .map(input -> new ViewColumn(merge, argument.type(), List.of(input)));
    }

    /** A sum of reals is rounded to a real only at its end. */
    private static boolean addsUp(Type type) {
        return type.equals(BIGINT) || type.equals(DOUBLE) || type instanceof DecimalType;
    }

    private Optional<Formula> column(Total total) {
        return Optional.ofNullable(stored.get(total)).map(Formula.Column::new);
    }
}
