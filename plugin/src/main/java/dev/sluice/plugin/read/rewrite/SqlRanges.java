package dev.sluice.plugin.read.rewrite;

import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.DateType.DATE;
import static io.trino.spi.type.DoubleType.DOUBLE;

import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.read.computed.Expressions;
import dev.sluice.plugin.read.computed.Formula;
import dev.sluice.plugin.read.computed.Formulas;
import dev.sluice.plugin.read.computed.Times;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import io.trino.sql.tree.BetweenPredicate;
import io.trino.sql.tree.ComparisonPredicate;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.GenericLiteral;
import io.trino.sql.tree.InListExpression;
import io.trino.sql.tree.InPredicate;
import io.trino.sql.tree.IsNullPredicate;
import io.trino.sql.tree.LogicalExpression;
import io.trino.sql.tree.Predicate;
import io.trino.sql.tree.Predicated;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeParseException;
import java.util.Map;
import java.util.Optional;

/** A view's {@code WHERE} as ranges of columns, if it says just that. */
record SqlRanges(SqlFormulas formulas) {
    private static final String IN_UTC = " UTC";

    Optional<TupleDomain<SluiceColumn>> of(Expression condition) {
        return switch (condition) {
            case LogicalExpression all
            when all.getOperator() == LogicalExpression.Operator.AND ->
                Expressions.all(all.getTerms(), this::of).map(TupleDomain::intersect);
            case Predicated test ->
                column(test.getValue())
                        .flatMap(column -> domain(column.type(), test.getPredicate())
                                .map(domain -> TupleDomain.withColumnDomains(Map.of(column, domain))));
            default ->
                column(condition)
                        .map(flag -> TupleDomain.withColumnDomains(Map.of(flag, Domain.singleValue(BOOLEAN, true))));
        };
    }

    private Optional<SluiceColumn> column(Expression expression) {
        return formulas.columns()
                .apply(expression)
                .filter(column -> Formulas.column(column).isPresent());
    }

    private Optional<Domain> domain(Type type, Predicate predicate) {
        if (predicate instanceof IsNullPredicate test) {
            return Optional.of(test.isNegated() ? Domain.notNull(type) : Domain.onlyNull(type));
        }
        Optional<ValueSet> values =
                switch (predicate) {
                    case ComparisonPredicate test ->
                        value(type, test.getRight()).flatMap(value -> compared(type, test.getOperator(), value));
                    case BetweenPredicate test
                    when !test.isSymmetric() ->
                        value(type, test.getMin())
                                .flatMap(low -> value(type, test.getMax())
                                        .map(high -> ValueSet.ofRanges(Range.greaterThanOrEqual(type, low))
                                                .intersect(ValueSet.ofRanges(Range.lessThanOrEqual(type, high)))))
                                .flatMap(inside -> test.isNegated() ? others(inside) : Optional.of(inside));
                    case InPredicate test
                    when test.getValueList() instanceof InListExpression list ->
                        Expressions.all(list.getValues(), item -> value(type, item))
                                .map(items -> ValueSet.copyOf(type, items))
                                .flatMap(listed -> test.isNegated() ? others(listed) : Optional.of(listed));
                    default -> Optional.empty();
                };
        return values.map(found -> Domain.create(found, false));
    }

    private static Optional<ValueSet> compared(Type type, ComparisonPredicate.Operator operator, Object value) {
        return switch (operator) {
            case EQUAL -> Optional.of(ValueSet.of(type, value));
            case NOT_EQUAL -> others(ValueSet.of(type, value));
            case LESS_THAN -> Optional.of(ValueSet.ofRanges(Range.lessThan(type, value)));
            case LESS_THAN_OR_EQUAL -> Optional.of(ValueSet.ofRanges(Range.lessThanOrEqual(type, value)));
            case GREATER_THAN -> Optional.of(ValueSet.ofRanges(Range.greaterThan(type, value)));
            case GREATER_THAN_OR_EQUAL -> Optional.of(ValueSet.ofRanges(Range.greaterThanOrEqual(type, value)));
        };
    }

    /** No ranges hold NaN. */
    private static Optional<ValueSet> others(ValueSet values) {
        return values.getType().equals(DOUBLE) ? Optional.empty() : Optional.of(values.complement());
    }

    /** Empty unless the expression is a constant that the type holds exactly. */
    private Optional<Object> value(Type type, Expression expression) {
        if (Times.isTime(type)) {
            return expression instanceof GenericLiteral literal ? time(type, literal) : Optional.empty();
        }
        return formulas.of(expression)
                .flatMap(constant -> Formulas.exactNumber(constant)
                        .filter(number -> holds(type, number))
                        .map(number -> Formulas.exactLiteral(type, number))
                        .or(() -> Formulas.cast(constant, type)))
                .filter(Formula.Literal.class::isInstance)
                .map(constant -> ((Formula.Literal) constant).value().getValue())
                .filter(value -> !(value instanceof Double number && number.isInfinite()));
    }

    private static boolean holds(Type type, BigDecimal number) {
        if (type instanceof DecimalType decimal) {
            return number.scale() <= decimal.getScale()
                    && number.precision() - number.scale() <= decimal.getPrecision() - decimal.getScale();
        }
        return Formulas.isInteger(type)
                && number.scale() == 0
                && type.getRange()
                        .filter(range -> number.compareTo(BigDecimal.valueOf((long) range.getMin())) >= 0
                                && number.compareTo(BigDecimal.valueOf((long) range.getMax())) <= 0)
                        .isPresent();
    }

    /** A zoned column is compared with a time that names no zone in the zone of whoever refreshes. */
    private static Optional<Object> time(Type type, GenericLiteral literal) {
        String text = literal.getValue();
        boolean isZoned = text.endsWith(IN_UTC);
        try {
            if (literal.getType().equalsIgnoreCase("date") && (type.equals(DATE) || type instanceof TimestampType)) {
                return Optional.of(Times.write(type, LocalDate.parse(text).atStartOfDay()));
            }
            if (!literal.getType().equalsIgnoreCase("timestamp")
                    || isZoned != (type instanceof TimestampWithTimeZoneType)) {
                return Optional.empty();
            }
            LocalDateTime time = LocalDateTime.parse(text.replace(IN_UTC, "").replace(' ', 'T'));
            return Optional.of(Times.write(type, time))
                    .filter(value -> Times.read(type, value).equals(time));
        } catch (DateTimeParseException _) {
            // Trino takes more spellings.
            return Optional.empty();
        }
    }
}
