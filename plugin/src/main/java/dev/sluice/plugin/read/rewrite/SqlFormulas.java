package dev.sluice.plugin.read.rewrite;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.DateType.DATE;
import static io.trino.spi.type.DoubleType.DOUBLE;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableMap;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.read.computed.Expressions;
import dev.sluice.plugin.read.computed.Formula;
import dev.sluice.plugin.read.computed.Formulas;
import dev.sluice.plugin.read.computed.Operator;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.DecimalParseResult;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.Type;
import io.trino.sql.tree.ArithmeticBinaryExpression;
import io.trino.sql.tree.BooleanLiteral;
import io.trino.sql.tree.Cast;
import io.trino.sql.tree.DecimalLiteral;
import io.trino.sql.tree.DoubleLiteral;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Extract;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.LongLiteral;
import io.trino.sql.tree.StringLiteral;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The expressions of a view's SQL as formulas.
 *
 * @param columns gives the table's column that an expression names, if it is just a name
 */
record SqlFormulas(Function<Expression, Optional<SluiceColumn>> columns) {
    private static final ImmutableMap<String, Type> CAST_TYPES =
            ImmutableMap.of("bigint", BIGINT, "double", DOUBLE, "date", DATE);

    Optional<Formula> of(Expression expression) {
        return switch (expression) {
            case LongLiteral number -> {
                long value = number.getParsedValue();
                yield Optional.of(Formulas.literal(value == (int) value ? INTEGER : BIGINT, value));
            }
            case DecimalLiteral number -> {
                DecimalParseResult parsed = Decimals.parse(number.getValue());
                yield Optional.of(Formulas.literal(parsed.getType(), parsed.getObject()));
            }
            case DoubleLiteral number -> Optional.of(Formulas.literal(DOUBLE, number.getValue()));
            case StringLiteral text -> Optional.of(Formulas.literal(VARCHAR, utf8Slice(text.getValue())));
            case BooleanLiteral truth -> Optional.of(Formulas.literal(BooleanType.BOOLEAN, truth.getValue()));
            case ArithmeticBinaryExpression arithmetic -> arithmetic(arithmetic);
            case Cast cast ->
                Optional.ofNullable(CAST_TYPES.get(cast.getType().toString().toLowerCase(ENGLISH)))
                        .flatMap(type -> of(cast.getExpression()).flatMap(operand -> Formulas.cast(operand, type)));
            case Extract extract -> timeFunction(extract.getField().name(), List.of(extract.getExpression()));
            case FunctionCall call
            when call.getArguments().stream()
                    .allMatch(argument -> argument.getName().isEmpty()) ->
                timeFunction(call.getName().toString(), call.argumentValues());
            default -> columns.apply(expression).flatMap(Formulas::column);
        };
    }

    private Optional<Formula> arithmetic(ArithmeticBinaryExpression expression) {
        Optional<Operator> operator =
                switch (expression.getOperator()) {
                    case ADD -> Optional.of(Operator.ADD);
                    case SUBTRACT -> Optional.of(Operator.SUBTRACT);
                    case MULTIPLY -> Optional.of(Operator.MULTIPLY);
                    case DIVIDE -> Optional.of(Operator.DIVIDE);
                    case MODULO -> Optional.empty();
                };
        return operator.flatMap(known -> Expressions.all(List.of(expression.getLeft(), expression.getRight()), this::of)
                .flatMap(operands -> Formulas.arithmetic(known, operands.getFirst(), operands.getLast())));
    }

    private Optional<Formula> timeFunction(String name, List<Expression> arguments) {
        return Expressions.all(arguments, this::of)
                .flatMap(operands -> Formulas.timeFunction(name.toLowerCase(ENGLISH), operands));
    }
}
