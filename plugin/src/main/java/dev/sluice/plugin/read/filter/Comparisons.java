package dev.sluice.plugin.read.filter;

import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.math.LongMath;
import io.airlift.slice.Slice;
import io.trino.plugin.base.filter.UtcConstraintExtractor;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.expression.Call;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.Constant;
import io.trino.spi.expression.FunctionName;
import io.trino.spi.expression.StandardFunctions;
import io.trino.spi.expression.Variable;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Timestamps;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A domain that holds every row for which one test is true. What is not understood gives all rows. */
public final class Comparisons {
    private static final Pattern LIKE_PREFIX = Pattern.compile("[^%_]+");

    private Comparisons() {}

    static TupleDomain<ColumnHandle> domain(Call test, Map<String, ColumnHandle> columns) {
        List<ConnectorExpression> arguments = test.getArguments();
        FunctionName function = test.getFunctionName();
        if (function.equals(StandardFunctions.IS_NULL_FUNCTION_NAME)
                && arguments.getFirst() instanceof Variable column) {
            return on(column, Domain.onlyNull(column.getType()), columns);
        }
        if (arguments.size() != 2) {
            return TupleDomain.all();
        }
        boolean constantFirst = arguments.get(0) instanceof Constant;
        if (!(arguments.get(constantFirst ? 0 : 1) instanceof Constant constant) || constant.getValue() == null) {
            return TupleDomain.all();
        }
        ConnectorExpression subject = arguments.get(constantFirst ? 1 : 0);
        if (subject instanceof Variable column) {
            return range(function, column.getType(), constant, constantFirst)
                    .map(range -> on(column, range, columns))
                    .orElse(TupleDomain.all());
        }
        if (function.equals(StandardFunctions.EQUAL_OPERATOR_FUNCTION_NAME)
                && subject instanceof Call cast
                && cast.getFunctionName().equals(StandardFunctions.CAST_FUNCTION_NAME)
                && cast.getType().equals(DateType.DATE)
                && cast.getArguments().getFirst() instanceof Variable column
                && column.getType().equals(TIMESTAMP_MICROS)) {
            long day = (long) constant.getValue();
            return on(
                    column,
                    Range.range(
                            TIMESTAMP_MICROS,
                            startOf(day),
                            true,
                            Math.max(startOf(day), LongMath.saturatedSubtract(startOf(day + 1), 1)),
                            true),
                    columns);
        }
        return UtcConstraintExtractor.extractTupleDomain(new Constraint(TupleDomain.all(), test, columns))
                .tupleDomain();
    }

    private static long startOf(long day) {
        return LongMath.saturatedMultiply(day, Timestamps.MICROSECONDS_PER_DAY);
    }

    /** The values that pass a comparison with a constant. For LIKE, those that start with its plain characters. */
    public static Optional<Range> range(FunctionName function, Type type, Constant constant, boolean constantFirst) {
        Object value = constant.getValue();
        if (function.equals(StandardFunctions.LIKE_FUNCTION_NAME)
                && !constantFirst
                && type.equals(VARCHAR)
                && value instanceof Slice pattern) {
            return prefix(pattern.toStringUtf8());
        }
        if (!constant.getType().equals(type)
                || !type.isOrderable()
                || type instanceof ArrayType
                || type instanceof RowType
                || TypeUtils.isFloatingPointNaN(type, value)) {
            return Optional.empty();
        }
        if (function.equals(StandardFunctions.EQUAL_OPERATOR_FUNCTION_NAME)) {
            return Optional.of(Range.equal(type, value));
        }
        boolean strict = function.equals(StandardFunctions.LESS_THAN_OPERATOR_FUNCTION_NAME);
        // Trino turns every ordering comparison into one of these two.
        if (!strict && !function.equals(StandardFunctions.LESS_THAN_OR_EQUAL_OPERATOR_FUNCTION_NAME)) {
            return Optional.empty();
        }
        if (constantFirst) {
            return Optional.of(strict ? Range.greaterThan(type, value) : Range.greaterThanOrEqual(type, value));
        }
        return Optional.of(strict ? Range.lessThan(type, value) : Range.lessThanOrEqual(type, value));
    }

    private static Optional<Range> prefix(String pattern) {
        Matcher prefix = LIKE_PREFIX.matcher(pattern);
        if (!prefix.lookingAt()) {
            return Optional.empty();
        }
        byte[] end = prefix.group().getBytes(UTF_8);
        // No byte of UTF-8 is 0xFF, so the last one can always be raised.
        end[end.length - 1]++;
        return Optional.of(Range.range(VARCHAR, utf8Slice(prefix.group()), true, wrappedBuffer(end), false));
    }

    private static TupleDomain<ColumnHandle> on(Variable column, Range range, Map<String, ColumnHandle> columns) {
        return on(column, Domain.create(ValueSet.ofRanges(range), false), columns);
    }

    private static TupleDomain<ColumnHandle> on(Variable column, Domain domain, Map<String, ColumnHandle> columns) {

        return domain.getType().isComparable()
                ? TupleDomain.withColumnDomains(Map.of(columns.get(column.getName()), domain))
                : TupleDomain.all();
    }
}
