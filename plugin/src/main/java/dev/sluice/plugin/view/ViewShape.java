package dev.sluice.plugin.view;

import static io.trino.sql.ExpressionFormatter.formatExpression;

import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.SmallintType;
import io.trino.spi.type.TinyintType;
import io.trino.spi.type.Type;
import io.trino.sql.tree.DereferenceExpression;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.Table;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A query that only joins tables, filters, projects and aggregates.
 *
 * @param outputs one for each column of the storage, in order
 */
public record ViewShape(
        List<Source> sources, Relation from, Optional<Expression> filter, boolean grouped, List<Output> outputs) {
    /**
     * @param table where the query names it
     * @param preserved whether no outer join puts NULLs in its place
     */
    public record Source(
            SchemaTableName name, Table table, String alias, boolean preserved, Map<String, Type> columns) {}

    public record SourceColumn(Source source, String name) {
        public Type type() {
            return source.columns().get(name);
        }
    }

    /** @param argument empty only for {@code count(*)} */
    public record Output(String name, Type type, Kind kind, Optional<Expression> argument) {}

    public enum Kind {
        /** In a grouped query, a key. */
        VALUE,
        COUNT,
        SUM,
        MIN,
        MAX,
        AVG
    }

    /** Present if the expression is nothing but a column of one source. */
    public Optional<SourceColumn> column(Expression expression) {
        List<SourceColumn> matches = sources.stream()
                .flatMap(source -> nameIn(source, expression).filter(source.columns()::containsKey).stream()
                        .map(name -> new SourceColumn(source, name)))
                .toList();
        return matches.size() == 1 ? Optional.of(matches.getFirst()) : Optional.empty();
    }

    private static Optional<String> nameIn(Source source, Expression expression) {
        return switch (expression) {
            case Identifier name -> Optional.of(QueryText.lowerCase(name));
            case DereferenceExpression field
            when field.getBase() instanceof Identifier base
                    && QueryText.lowerCase(base).equals(source.alias()) ->
                field.getField().map(QueryText::lowerCase);
            default -> Optional.empty();
        };
    }

    boolean isSame(Expression first, Expression second) {
        return first.equals(second)
                || (column(first).isPresent() && column(first).equals(column(second)));
    }

    public List<Output> keys() {
        return outputs.stream().filter(output -> output.kind() == Kind.VALUE).toList();
    }

    /** Present in a grouped query. */
    public Optional<Output> rowCount() {
        return find(Kind.COUNT, Optional.empty());
    }

    /** How many values went into an average or an exact sum. */
    public Optional<Output> countOf(Output aggregate) {
        return find(Kind.COUNT, aggregate.argument())
                .or(() -> outputs.stream()
                        // The sum behind an average may be of a cast.
                        .filter(output ->
                                output.kind() == Kind.AVG && sumOf(output).equals(Optional.of(aggregate)))
                        .flatMap(average -> find(Kind.COUNT, average.argument()).stream())
                        .findFirst());
    }

    /** The sum from which an average follows, or a sum of reals, which Trino adds up as doubles. */
    public Optional<Output> sumOf(Output aggregate) {
        return find(Kind.SUM, Optional.of(addend(aggregate)));
    }

    /** Whether {@link #sumOf} must give its value, since it cannot be merged itself. */
    public static boolean isDerived(Output output) {
        return output.kind() == Kind.AVG || (output.kind() == Kind.SUM && output.type() instanceof RealType);
    }

    Type sumType(Output derived) {
        if (derived.type() instanceof DecimalType decimal) {
            return DecimalType.createDecimalType(Decimals.MAX_PRECISION, decimal.getScale());
        }
        // An exact sum can be subtracted from.
        return derived.argument()
                        .flatMap(this::column)
                        .filter(column -> isInteger(column.type()))
                        .isPresent()
                ? DecimalType.createDecimalType(Decimals.MAX_PRECISION, 0)
                : DoubleType.DOUBLE;
    }

    Expression addend(Output derived) {
        Expression argument = derived.argument().orElseThrow();
        Type type = sumType(derived);
        return derived.type() instanceof DecimalType
                        || column(argument)
                                .filter(column -> column.type().equals(type))
                                .isPresent()
                ? argument
                : QueryText.expression("CAST(%s AS %s)".formatted(formatExpression(argument), type.getDisplayName()));
    }

    Optional<Output> find(Kind kind, Optional<Expression> argument) {
        return outputs.stream()
                .filter(output -> output.kind() == kind
                        && ((argument.isPresent() && output.argument().isPresent())
                                ? isSame(argument.get(), output.argument().get())
                                : argument.equals(output.argument())))
                .findFirst();
    }

    public static boolean isInteger(Type type) {
        return type instanceof BigintType
                || type instanceof IntegerType
                || type instanceof SmallintType
                || type instanceof TinyintType;
    }

    public static boolean isFloating(Type type) {
        return type instanceof DoubleType || type instanceof RealType;
    }

    /** Whether an output's values are those of a source's column, or for times cut down from them. */
    public boolean showsStoredValues(Output output) {
        return output.argument()
                .map(value -> value instanceof FunctionCall call
                                && call.getName().toString().equals("date_trunc")
                        ? call.argumentValues().getLast()
                        : value)
                .flatMap(this::column)
                .isPresent();
    }
}
