package dev.sluice.log.expression;

import static dev.sluice.log.expression.Operand.INT;
import static dev.sluice.log.expression.Operand.REAL;
import static dev.sluice.log.schema.DeltaPrimitive.BOOLEAN;
import static dev.sluice.log.schema.DeltaPrimitive.DOUBLE;
import static dev.sluice.log.schema.DeltaPrimitive.FLOAT;
import static dev.sluice.log.schema.DeltaPrimitive.INTEGER;
import static dev.sluice.log.schema.DeltaPrimitive.LONG;

import com.google.common.math.LongMath;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.DoubleUnaryOperator;

final class MathFunctions {
    private MathFunctions() {}

    static void define(FunctionTable table) {
        table.define("round", 1, 2, terms -> round(terms, RoundingMode.HALF_UP));
        table.define("bround", 1, 2, terms -> round(terms, RoundingMode.HALF_EVEN));
        table.unary("floor", term -> whole(term, RoundingMode.FLOOR, Math::floor));
        table.unary("ceil ceiling", term -> whole(term, RoundingMode.CEILING, Math::ceil));
        table.strict("sqrt", DOUBLE, REAL, Math::sqrt);
        table.strict("exp", DOUBLE, REAL, StrictMath::exp);
        table.strict("pow power", DOUBLE, REAL, REAL, StrictMath::pow);
        table.strict("expm1", DOUBLE, REAL, StrictMath::expm1);
        table.strict("rint", DOUBLE, REAL, Math::rint);
        table.strict("radians", DOUBLE, REAL, Math::toRadians);
        table.strict("degrees", DOUBLE, REAL, Math::toDegrees);
        table.strict("asin", DOUBLE, REAL, StrictMath::asin);
        table.strict("acos", DOUBLE, REAL, StrictMath::acos);
        table.strict("atan", DOUBLE, REAL, StrictMath::atan);
        logarithm(table, "ln", 0, StrictMath::log);
        logarithm(table, "log10", 0, StrictMath::log10);
        logarithm(table, "log2", 0, value -> StrictMath.log(value) / StrictMath.log(2));
        logarithm(table, "log1p", -1, StrictMath::log1p);
        table.define("log", 1, 2, terms -> {
            List<Term> logs = terms.stream().map(term -> table.call("ln", term)).toList();
            return logs.size() == 1
                    ? logs.getFirst()
                    : Term.strict(DOUBLE, logs, values -> values.real(1) / values.real(0));
        });
        // Adding zero turns -0.0 into 0.0.
        table.strict("atan2", DOUBLE, REAL, REAL, (y, x) -> StrictMath.atan2(y + 0.0, x + 0.0));
        table.strict("hypot", DOUBLE, REAL, REAL, StrictMath::hypot);
        table.define("pi", 0, _ -> Term.literal(DOUBLE, Math.PI));
        table.define("e", 0, _ -> Term.literal(DOUBLE, Math.E));
        table.strict("factorial", LONG, INT, n -> n < 0 || n > 20 ? null : LongMath.factorial(n.intValue()));
        table.define("nanvl", 2, arguments -> {
            DeltaType type = arguments.stream().allMatch(term -> term.type() == FLOAT) ? FLOAT : DOUBLE;
            Term value = Casts.implicit(arguments.get(0), type);
            return table.call("if", table.call("isnan", value), Casts.implicit(arguments.get(1), type), value);
        });
        table.strict("sign signum", DOUBLE, REAL, Math::signum);
        table.unary("isnan", term -> {
            Term real = Casts.implicit(term, DOUBLE);
            return Term.of(BOOLEAN, List.of(term), row -> real.evaluate(row) instanceof Double value && value.isNaN());
        });
    }

    /** NULL up to the asymptote. */
    private static void logarithm(FunctionTable table, String name, double asymptote, DoubleUnaryOperator function) {
        table.strict(name, DOUBLE, REAL, value -> value <= asymptote ? null : function.applyAsDouble(value));
    }

    private static Term round(List<Term> terms, RoundingMode mode) {
        Term term = Arithmetic.number(terms.getFirst());
        long digits = terms.size() == 2
                ? (Long) Casts.implicit(terms.get(1), INTEGER).requireConstant("the scale of round")
                : 0;
        if (Math.abs(digits) > SparkTypes.MAX_PRECISION) {
            throw Errors.unsupported("rounding to %s digits is not supported".formatted(digits));
        }
        int scale = (int) digits;
        DeltaType type = term.type() instanceof DeltaDecimal decimal ? rounded(decimal, scale) : term.type();
        return term.map(
                type,
                value -> value instanceof Double real && !Double.isFinite(real)
                        ? value
                        : Casts.number(Casts.exact((Number) value).setScale(scale, mode), type));
    }

    private static DeltaDecimal rounded(DeltaDecimal type, int digits) {
        int wholeDigits = Math.max(type.precision() - type.scale(), -digits) + 1;
        int scale = Math.clamp(digits, 0, type.scale());
        return new DeltaDecimal(Math.min(wholeDigits + scale, SparkTypes.MAX_PRECISION), scale);
    }

    private static Term whole(Term term, RoundingMode mode, DoubleUnaryOperator reals) {
        if (term.type() instanceof DeltaDecimal decimal) {
            return decimal.scale() == 0
                    ? term
                    : term.map(rounded(decimal, 0), value -> ((BigDecimal) value).setScale(0, mode));
        }
        if (SparkTypes.isWhole(term.type())) {
            return Casts.cast(term, LONG);
        }
        return Casts.implicit(term, DOUBLE).map(LONG, value -> (long) reals.applyAsDouble((Double) value));
    }
}
