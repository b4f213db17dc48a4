package dev.sluice.plugin.read.computed;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.expression.StandardFunctions.CAST_FUNCTION_NAME;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableSet;
import dev.sluice.plugin.handle.SluiceColumn;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.expression.Call;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.Constant;
import io.trino.spi.expression.FunctionName;
import io.trino.spi.expression.Variable;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.type.VarcharType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Trino's expressions as formulas, and back. */
public final class Expressions {
    /** They are deterministic and fail on no value, so it does not show when and how often they are evaluated. */
    private static final ImmutableSet<String> SAFE_CALLS = ImmutableSet.of(
            "$and",
            "$or",
            "$not",
            "$is_null",
            "$coalesce",
            "$equal",
            "$not_equal",
            "$less_than",
            "$less_than_or_equal",
            "$greater_than",
            "$greater_than_or_equal",
            "$identical",
            "$between",
            "$in",
            "$array",
            "lower",
            "upper",
            "trim",
            "ltrim",
            "rtrim",
            "length",
            "substring",
            "starts_with");
    /** These fail on a bad pattern, which Trino has already refused if it is a constant. */
    private static final ImmutableSet<String> PATTERN_CALLS = ImmutableSet.of("$like", "regexp_like");

    private Expressions() {}

    public static Optional<Formula> toFormula(ColumnHandle column) {
        return switch (column) {
            case ComputedColumn computed -> Optional.of(computed.formula());
            case SluiceColumn stored -> Formulas.column(stored);
            default -> Optional.empty();
        };
    }

    public static Optional<Formula> toFormula(ConnectorExpression expression, Map<String, ColumnHandle> columns) {
        Optional<Formula> formula =
                switch (expression) {
                    case Variable variable ->
                        Optional.ofNullable(columns.get(variable.getName())).flatMap(Expressions::toFormula);
                    case Constant constant ->
                        Optional.of(new Formula.Literal(new NullableValue(constant.getType(), constant.getValue())));
                    case Call call
                    when call.getFunctionName().getCatalogSchema().isEmpty() ->
                        all(call.getArguments(), argument -> toFormula(argument, columns))
                                .flatMap(operands -> toFormula(call, operands));
                    default -> Optional.empty();
                };
        return formula.filter(found -> found.type().equals(expression.getType()));
    }

    private static Optional<Formula> toFormula(Call call, List<Formula> operands) {
        String name = call.getFunctionName().getName();
        if (call.getFunctionName().equals(CAST_FUNCTION_NAME)) {
            return Formulas.cast(operands.getFirst(), call.getType());
        }
        if (SAFE_CALLS.contains(name)
                || (PATTERN_CALLS.contains(name)
                        && operands.stream().skip(1).allMatch(Formula.Literal.class::isInstance))) {
            return Optional.of(new Formula.Call(name, call.getType(), operands));
        }
        return name.startsWith("$")
                ? Formulas.named(Operator.class, name.substring(1))
                        .flatMap(operator -> Formulas.arithmetic(operator, operands.getFirst(), operands.getLast()))
                : Formulas.timeFunction(name, operands);
    }

    /** Empty unless each has a counterpart. */
    public static <T, R> Optional<List<R>> all(List<T> items, Function<T, Optional<R>> counterpart) {
        List<R> found =
                items.stream().map(counterpart).flatMap(Optional::stream).toList();
        return found.size() == items.size() ? Optional.of(found) : Optional.empty();
    }

    /** @param inputs these terms become variables, named by {@link #variable}. Each column must lie in one */
    static ConnectorExpression toExpression(Formula formula, List<? extends Formula> inputs) {
        if (inputs.contains(formula)) {
            return new Variable(variable(inputs.indexOf(formula)), formula.type());
        }
        List<ConnectorExpression> operands = formula.operands().stream()
                .map(operand -> toExpression(operand, inputs))
                .toList();
        Function<String, Call> call = name -> new Call(formula.type(), new FunctionName(name), operands);
        return switch (formula) {
            case Formula.Column column -> throw new IllegalArgumentException("No input holds " + column);
            case Formula.Literal literal -> new Constant(literal.value().getValue(), literal.type());
            case Formula.Call other -> call.apply(other.function());
            case Formula.Part part -> call.apply(part.part().sqlName());
            case Formula.Arithmetic arithmetic ->
                call.apply("$" + arithmetic.operator().name().toLowerCase(ENGLISH));
            case Formula.Start start
            when start.type().equals(start.time().type()) -> {
                String unit = start.period().sqlName();
                yield new Call(
                        start.type(),
                        new FunctionName("date_trunc"),
                        List.of(
                                new Constant(utf8Slice(unit), VarcharType.createVarcharType(unit.length())),
                                operands.getFirst()));
            }
            case Formula.Start _, Formula.Widened _ -> call.apply(CAST_FUNCTION_NAME.getName());
        };
    }

    /** No symbol of a plan is named so. */
    static String variable(int input) {
        return "input#" + input;
    }
}
