package dev.sluice.plugin.read.computed;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.DateType.DATE;
import static io.trino.spi.type.DoubleType.DOUBLE;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.SmallintType.SMALLINT;
import static io.trino.spi.type.TinyintType.TINYINT;
import static java.util.Locale.ENGLISH;

import com.google.common.base.Enums;
import com.google.common.collect.ImmutableMap;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.plugin.handle.SluiceColumn;
import io.airlift.slice.Slice;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarcharType;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Builds formulas with the types and coercions that Trino gives them. Each method is empty for what a scan cannot compute. */
public final class Formulas {
    private static final ImmutableMap<Type, Integer> INTEGER_DIGITS =
            ImmutableMap.of(TINYINT, 3, SMALLINT, 5, INTEGER, 10, BIGINT, 19);
    /** A decimal of so many digits has the same double however it is converted. */
    private static final int DOUBLE_DIGITS = 15;

    private Formulas() {}

    public static Optional<Formula> column(SluiceColumn column) {
        DeltaType type = column.ref().type();
        boolean isScalar =
                type instanceof DeltaDecimal || (type instanceof DeltaPrimitive && type != DeltaPrimitive.VARIANT);
        return isScalar && !column.isHidden() ? Optional.of(new Formula.Column(column)) : Optional.empty();
    }

    public static Formula literal(Type type, Object value) {
        return new Formula.Literal(NullableValue.of(type, value));
    }

    public static boolean isInteger(Type type) {
        return INTEGER_DIGITS.containsKey(type);
    }

    /** The value of an integer or a decimal that is written out. */
    public static Optional<BigDecimal> exactNumber(Formula formula) {
        if (!(formula instanceof Formula.Literal(NullableValue literal)) || literal.isNull()) {
            return Optional.empty();
        }
        if (literal.getType() instanceof DecimalType decimal) {
            return Optional.of(Decimals.readBigDecimal(decimal, literal.asBlock(), 0));
        }
        return isInteger(literal.getType())
                ? Optional.of(BigDecimal.valueOf((long) literal.getValue()))
                : Optional.empty();
    }

    /** Only casts that cannot fail, and that no session changes. */
    public static Optional<Formula> cast(Formula operand, Type type) {
        Type from = operand.type();
        if (from.equals(type)) {
            return Optional.of(operand);
        }
        if (type.equals(DATE)) {
            return start(Period.DAY, DATE, operand);
        }
        Optional<BigDecimal> number = exactNumber(operand);
        if (type.equals(DOUBLE) && number.isPresent()) {
            return number.filter(value -> value.precision() <= DOUBLE_DIGITS && value.scale() <= DOUBLE_DIGITS)
                    .map(value -> literal(DOUBLE, value.doubleValue()));
        }
        if (!isInteger(from) || !(type.equals(DOUBLE) || wholeDigits(type) >= wholeDigits(from))) {
            return Optional.empty();
        }
        return Optional.of(number.map(value -> exactLiteral(type, value)).orElse(new Formula.Widened(type, operand)));
    }

    /** @param type an integer or a decimal type that holds the value */
    public static Formula exactLiteral(Type type, BigDecimal value) {
        if (!(type instanceof DecimalType decimal)) {
            return literal(type, value.longValueExact());
        }
        return decimal.isShort()
                ? literal(type, Decimals.encodeShortScaledValue(value, decimal.getScale()))
                : literal(type, Decimals.encodeScaledValue(value, decimal.getScale()));
    }

    private static int wholeDigits(Type type) {
        return type instanceof DecimalType decimal
                ? decimal.getPrecision() - decimal.getScale()
                : INTEGER_DIGITS.getOrDefault(type, 0);
    }

    public static Optional<Formula> arithmetic(Operator operator, Formula left, Formula right) {
        if (left.type().equals(DOUBLE) || right.type().equals(DOUBLE)) {
            return combine(operator, DOUBLE, cast(left, DOUBLE), cast(right, DOUBLE));
        }
        if (isInteger(left.type()) && isInteger(right.type())) {
            Type wider = wholeDigits(left.type()) > wholeDigits(right.type()) ? left.type() : right.type();
            return operator == Operator.DIVIDE
                    ? Optional.empty()
                    : combine(operator, wider, cast(left, wider), cast(right, wider));
        }
        if (!(asDecimal(left.type()) instanceof DecimalType first
                && asDecimal(right.type()) instanceof DecimalType second)) {
            return Optional.empty();
        }
        return operator.exactType(first, second)
                .flatMap(type -> combine(operator, type, cast(left, first), cast(right, second)));
    }

    private static Type asDecimal(Type type) {
        return isInteger(type) ? DecimalType.createDecimalType(wholeDigits(type)) : type;
    }

    private static Optional<Formula> combine(
            Operator operator, Type type, Optional<Formula> left, Optional<Formula> right) {
        if (left.isEmpty() || right.isEmpty()) {
            return Optional.empty();
        }
        Stream<Formula> operands = Stream.of(left.get(), right.get());
        return Optional.of(new Formula.Arithmetic(
                operator,
                type,
                (operator.commutes() ? operands.sorted(Comparator.comparing(Formula::toString)) : operands).toList()));
    }

    /** A function of a time, by its name in SQL. */
    public static Optional<Formula> timeFunction(String name, List<Formula> arguments) {
        if (arguments.size() == 2
                && name.equals("date_trunc")
                && arguments.getFirst() instanceof Formula.Literal(NullableValue unit)
                && unit.getType() instanceof VarcharType
                && unit.getValue() instanceof Slice text) {
            Formula time = arguments.getLast();
            return named(Period.class, text.toStringUtf8()).flatMap(period -> start(period, time.type(), time));
        }
        if (arguments.size() != 1 || !isTimeOfTable(arguments.getFirst())) {
            return Optional.empty();
        }
        return name.equals("date")
                ? cast(arguments.getFirst(), DATE)
                : named(TimePart.class, name).map(part -> new Formula.Part(part, arguments.getFirst()));
    }

    private static Optional<Formula> start(Period period, Type type, Formula time) {
        if (!isTimeOfTable(time)) {
            return Optional.empty();
        }
        if (time.type().equals(DATE) && period.divides(Period.DAY)) {
            // Trino refuses to cut a date into hours.
            return period == Period.DAY ? Optional.of(time) : Optional.empty();
        }
        return Optional.of(new Formula.Start(period, type, time));
    }

    /** Any other time may have a zone of its own. */
    private static boolean isTimeOfTable(Formula time) {
        return Times.isTime(time.type()) && (time instanceof Formula.Column || time instanceof Formula.Start);
    }

    static <E extends Enum<E>> Optional<E> named(Class<E> constants, String name) {
        return Enums.getIfPresent(constants, name.toUpperCase(ENGLISH)).toJavaUtil();
    }
}
