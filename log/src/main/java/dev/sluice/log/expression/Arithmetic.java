package dev.sluice.log.expression;

import static dev.sluice.log.schema.DeltaPrimitive.BYTE;
import static dev.sluice.log.schema.DeltaPrimitive.DOUBLE;
import static dev.sluice.log.schema.DeltaPrimitive.INTEGER;
import static dev.sluice.log.schema.DeltaPrimitive.LONG;
import static dev.sluice.log.schema.DeltaPrimitive.VOID;

import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaType;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;

/** The numeric operators, with Spark's result types. Overflow and division by zero are errors. */
final class Arithmetic {
    private static final int FEWEST_KEPT_DECIMALS = 6;

    private Arithmetic() {}

    static void define(FunctionTable table) {
        table.define("+", 2, terms -> {
            List<Term> timeFirst = SparkTypes.isTime(terms.get(0).type()) ? terms : terms.reversed();
            if (SparkTypes.isTime(timeFirst.get(0).type())) {
                return TimeDistances.plus(table, timeFirst.get(0), timeFirst.get(1));
            }
            return binary(terms, Math::addExact, Double::sum, BigDecimal::add, Arithmetic::sumType);
        });
        table.define("-", 2, terms -> {
            if (SparkTypes.isTime(terms.get(0).type())) {
                return TimeDistances.minus(table, terms.get(0), terms.get(1));
            }
            return binary(terms, Math::subtractExact, (a, b) -> a - b, BigDecimal::subtract, Arithmetic::sumType);
        });
        table.define(
                "*",
                2,
                terms -> binary(
                        terms, Math::multiplyExact, (a, b) -> a * b, BigDecimal::multiply, Arithmetic::productType));
        table.define("/", 2, terms -> divide(operands(terms)));
        modulo(table, "% mod", (a, b) -> a % b, (a, b) -> a % b, BigDecimal::remainder);
        modulo(
                table,
                "pmod",
                (a, b) -> a % b < 0 ? (a % b + b) % b : a % b,
                (a, b) -> a % b < 0 ? (a % b + b) % b : a % b,
                (a, b) -> a.remainder(b).signum() < 0 ? a.remainder(b).add(b).remainder(b) : a.remainder(b));
        table.define("div", 2, arguments -> {
            List<Term> terms = divisible(arguments);
            if (SparkTypes.isFloating(terms.getFirst().type())) {
                throw Errors.unsupported("div needs whole numbers or decimals");
            }
            return Term.strict(
                    LONG,
                    terms,
                    values -> Casts.number(values.decimal(0).divideToIntegralValue(values.decimal(1)), LONG));
        });
        table.unary("positive", term -> number(term));
        table.unary("negative", term -> unary(term, Math::negateExact, value -> -value, BigDecimal::negate));
        table.unary("abs", term -> unary(term, Math::absExact, Math::abs, BigDecimal::abs));
        bitwise(table, "&", (left, right) -> left & right);
        bitwise(table, "|", (left, right) -> left | right);
        bitwise(table, "^", (left, right) -> left ^ right);
        shift(table, "shiftleft", (value, bits) -> value << bits, (value, bits) -> value << bits);
        shift(table, "shiftright", (value, bits) -> value >> bits, (value, bits) -> value >> bits);
        shift(table, "shiftrightunsigned", (value, bits) -> value >>> bits, (value, bits) -> value >>> bits);
        attempt(table, "try_add", "+");
        attempt(table, "try_subtract", "-");
        attempt(table, "try_multiply", "*");
        attempt(table, "try_divide", "/");
        attempt(table, "try_mod", "%");
    }

    static Term number(Term term) {
        return SparkTypes.isNumber(term.type()) ? term : Casts.implicit(term, DOUBLE);
    }

    /** Beside a decimal, a whole literal counts with only the digits that it has. */
    static List<Term> narrowLiterals(List<Term> terms) {
        if (terms.stream().noneMatch(term -> term.type() instanceof DeltaDecimal)) {
            return terms;
        }
        return terms.stream()
                .map(term -> term.evaluator() instanceof Written literal
                                && literal.value() instanceof Long whole
                                && term.type() != BYTE
                        ? Casts.cast(
                                term, new DeltaDecimal(BigDecimal.valueOf(whole).precision(), 0))
                        : term)
                .toList();
    }

    /** Marks a literal of the text, which a computed constant is not. */
    record Written(Object value) implements Function<Row, Object> {
        @Override
        public Object apply(Row row) {
            return value;
        }
    }

    /** Brings both to one kind of number. Decimals keep their own precisions. */
    private static List<Term> operands(List<Term> terms) {
        DeltaType type = SparkTypes.common(terms);
        if (type == VOID) {
            return Casts.castAll(terms, DOUBLE);
        }
        if (!SparkTypes.isNumber(type)) {
            throw Errors.unsupported("arithmetic on %s is not supported".formatted(type.shortName()));
        }
        if (type instanceof DeltaDecimal) {
            return narrowLiterals(terms).stream()
                    .map(term -> Casts.cast(term, term.type() == VOID ? type : SparkTypes.asDecimal(term.type())))
                    .toList();
        }
        return Casts.castAll(terms, type);
    }

    private static List<Term> divisible(List<Term> arguments) {
        List<Term> terms = operands(arguments);
        Term dividend = terms.get(0);
        Term divisor = terms.get(1);
        return List.of(dividend, Term.of(divisor.type(), terms, row -> {
            Object value = divisor.evaluate(row);
            if (value instanceof Number number && number.doubleValue() == 0) {
                throw new TrinoException(StandardErrorCode.DIVISION_BY_ZERO, "division by zero");
            }
            return value;
        }));
    }

    private static Term binary(
            List<Term> arguments,
            LongBinaryOperator wholes,
            DoubleBinaryOperator reals,
            BinaryOperator<BigDecimal> decimals,
            BinaryOperator<DeltaDecimal> decimalType) {
        List<Term> terms = operands(arguments);
        DeltaType type = terms.getFirst().type();
        if (type instanceof DeltaDecimal left) {
            DeltaDecimal result =
                    decimalType.apply(left, (DeltaDecimal) terms.get(1).type());
            return Term.strict(
                    result, terms, values -> Casts.fit(decimals.apply(values.decimal(0), values.decimal(1)), result));
        }
        if (SparkTypes.isWhole(type)) {
            return Term.strict(
                    type, terms, values -> Casts.fit(wholes.applyAsLong(values.whole(0), values.whole(1)), type));
        }
        return Term.strict(
                type, terms, values -> Casts.number(reals.applyAsDouble(values.real(0), values.real(1)), type));
    }

    private static Term divide(List<Term> terms) {
        if (terms.get(0).type() instanceof DeltaDecimal left && terms.get(1).type() instanceof DeltaDecimal right) {
            int scale = Math.max(FEWEST_KEPT_DECIMALS, left.scale() + right.precision() + 1);
            DeltaDecimal result = bounded(left.precision() - left.scale() + right.scale() + scale, scale);
            return Term.strict(
                    result,
                    divisible(terms),
                    values -> Casts.fit(
                            values.decimal(0).divide(values.decimal(1), result.scale(), RoundingMode.HALF_UP), result));
        }
        return Term.strict(DOUBLE, divisible(Casts.castAll(terms, DOUBLE)), values -> values.real(0) / values.real(1));
    }

    private static Term unary(
            Term argument, LongUnaryOperator wholes, DoubleUnaryOperator reals, UnaryOperator<BigDecimal> decimals) {
        Term term = TimeDistances.isDistance(argument.type()) ? argument : number(argument);
        return term.map(term.type(), value -> switch (value) {
            case Long whole -> Casts.fit(wholes.applyAsLong(whole), term.type());
            case Double real -> reals.applyAsDouble(real);
            default -> decimals.apply((BigDecimal) value);
        });
    }

    private static void modulo(
            FunctionTable table,
            String names,
            LongBinaryOperator wholes,
            DoubleBinaryOperator reals,
            BinaryOperator<BigDecimal> decimals) {
        table.define(names, 2, terms -> binary(divisible(terms), wholes, reals, decimals, Arithmetic::remainderType));
    }

    private static void bitwise(FunctionTable table, String name, LongBinaryOperator operator) {
        table.define(name, 2, terms -> {
            DeltaType type = SparkTypes.common(terms);
            if (!SparkTypes.isWhole(type)) {
                throw Errors.unsupported(name + " needs whole numbers");
            }
            return Term.strict(
                    type, Casts.castAll(terms, type), values -> operator.applyAsLong(values.whole(0), values.whole(1)));
        });
    }

    private static void shift(FunctionTable table, String name, IntBinaryOperator ints, LongBinaryOperator longs) {
        table.define(name, 2, terms -> {
            if (!SparkTypes.isWhole(terms.get(0).type())) {
                throw Errors.unsupported(name + " needs whole numbers");
            }
            boolean wide = terms.get(0).type() == LONG;
            return Term.strict(
                    wide ? LONG : INTEGER,
                    List.of(terms.get(0), Casts.implicit(terms.get(1), INTEGER)),
                    values -> wide
                            ? longs.applyAsLong(values.whole(0), values.whole(1))
                            : (long) ints.applyAsInt((int) values.whole(0), (int) values.whole(1)));
        });
    }

    private static void attempt(FunctionTable table, String name, String operator) {
        table.define(name, 2, terms -> {
            if (!terms.stream().map(Term::type).allMatch(SparkTypes::isNumber)) {
                throw Errors.unsupported(name + " needs numbers");
            }
            return table.call(operator, terms).orNull(terms);
        });
    }

    private static DeltaDecimal sumType(DeltaDecimal left, DeltaDecimal right) {
        int scale = Math.max(left.scale(), right.scale());
        return bounded(Math.max(left.precision() - left.scale(), right.precision() - right.scale()) + scale + 1, scale);
    }

    private static DeltaDecimal productType(DeltaDecimal left, DeltaDecimal right) {
        return bounded(left.precision() + right.precision() + 1, left.scale() + right.scale());
    }

    private static DeltaDecimal remainderType(DeltaDecimal left, DeltaDecimal right) {
        int scale = Math.max(left.scale(), right.scale());
        return bounded(Math.min(left.precision() - left.scale(), right.precision() - right.scale()) + scale, scale);
    }

    /** Past 38 digits, decimals are given up to keep the whole part. */
    private static DeltaDecimal bounded(int precision, int scale) {
        int excess = Math.max(0, precision - SparkTypes.MAX_PRECISION);
        return new DeltaDecimal(precision - excess, Math.max(scale - excess, Math.min(scale, FEWEST_KEPT_DECIMALS)));
    }
}
