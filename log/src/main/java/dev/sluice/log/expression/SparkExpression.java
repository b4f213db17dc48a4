package dev.sluice.log.expression;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;

import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.time.DateTimeException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** A Spark SQL expression over a table's columns, evaluated as Spark does in ANSI mode. */
public final class SparkExpression {
    private final String description;
    private final Term term;
    private final List<Integer> columns;
    private final boolean unrepeatable;
    private final Optional<String> unfitForGeneration;

    private SparkExpression(String description, Term term, TypeChecker checker) {
        this.description = description;
        this.term = term;
        this.columns = checker.columns();
        this.unrepeatable = checker.isUnrepeatable();
        this.unfitForGeneration = checker.unfitForGeneration();
    }

    /**
     * Refuses what is not boolean, or cannot be evaluated exactly.
     *
     * @param subject what the expression is to the table, such as "check constraint positive"
     */
    public static SparkExpression condition(String subject, String text, DeltaStruct schema) {
        return compile(subject, text, schema, term -> {
            if (term.type() != DeltaPrimitive.BOOLEAN) {
                throw Errors.unsupported(
                        "it is %s, not boolean".formatted(term.type().shortName()));
            }
            return term;
        });
    }

    /** An expression whose result is cast to a column's type. */
    public static SparkExpression value(String subject, String text, DeltaStruct schema, DeltaType type) {
        return compile(subject, text, schema, term -> {
            if (term.type() != DeltaPrimitive.VOID) {
                TypeChecker.requireNoInterval(type);
            }
            return Casts.cast(term, type);
        });
    }

    /** An expression in the type that it has by itself. */
    public static SparkExpression of(String subject, String text, DeltaStruct schema) {
        return compile(subject, text, schema, UnaryOperator.identity());
    }

    static SparkExpression compile(String subject, String text, DeltaStruct schema, UnaryOperator<Term> finish) {
        String description = "%s (%s)".formatted(subject, text);
        try {
            TypeChecker checker = new TypeChecker(schema);
            Term term = finish.apply(checker.check(Parser.parse(QuotedNames.resolve(text, schema)), 0));
            return new SparkExpression(description, term, checker);
        } catch (TrinoException | ArithmeticException | DateTimeException e) {
            throw new TrinoException(
                    SLUICE_UNSUPPORTED_FEATURE,
                    "Sluice cannot evaluate the %s: %s".formatted(description, e.getMessage()),
                    e);
        }
    }

    /** The subject and the text. */
    public String description() {
        return description;
    }

    public DeltaType type() {
        return term.type();
    }

    /** The positions of the columns that it reads. */
    public List<Integer> columns() {
        return columns;
    }

    /** Whether it depends on no row, clock or chance. */
    public boolean isConstant() {
        return !term.varies();
    }

    /** Whether it reads the clock or chance, and so may give the same row another value. */
    public boolean isUnrepeatable() {
        return unrepeatable;
    }

    /** Names a part of it that Spark refuses in a generated column. */
    public Optional<String> unfitForGeneration() {
        return unfitForGeneration;
    }

    /** Whether its value may differ between time zones. */
    public boolean usesZone() {
        return term.usesZone();
    }

    public Object evaluate(Row row) {
        try {
            return term.evaluate(row);
        } catch (TrinoException e) {
            throw failure(e::getErrorCode, e);
        } catch (ArithmeticException e) {
            throw failure(StandardErrorCode.NUMERIC_VALUE_OUT_OF_RANGE, e);
        } catch (DateTimeException e) {
            throw failure(StandardErrorCode.INVALID_FUNCTION_ARGUMENT, e);
        }
    }

    /** Spark's {@code <=>} for two values of one type. */
    public static boolean same(Object left, Object right) {
        return Objects.equals(left, right) || (!(left instanceof Map) && Logic.compare(left, right) == 0);
    }

    /** Spark's order for two values of one type. */
    public static int compare(Object left, Object right) {
        return Logic.compare(left, right);
    }

    private TrinoException failure(ErrorCodeSupplier code, RuntimeException cause) {
        return new TrinoException(code, "The %s failed: %s".formatted(description, cause.getMessage()), cause);
    }
}
