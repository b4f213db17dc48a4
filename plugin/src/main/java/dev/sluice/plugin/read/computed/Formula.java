package dev.sluice.plugin.read.computed;

import static io.trino.spi.type.BigintType.BIGINT;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.sluice.plugin.handle.SluiceColumn;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.type.Type;
import java.util.List;
import java.util.stream.Stream;

/** An expression over the columns of one row. {@link Formulas} builds them so that equal expressions are equal values. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, include = JsonTypeInfo.As.EXISTING_PROPERTY, property = "form")
@JsonSubTypes({
    @JsonSubTypes.Type(Formula.Column.class),
    @JsonSubTypes.Type(Formula.Literal.class),
    @JsonSubTypes.Type(Formula.Arithmetic.class),
    @JsonSubTypes.Type(Formula.Widened.class),
    @JsonSubTypes.Type(Formula.Start.class),
    @JsonSubTypes.Type(Formula.Part.class),
    @JsonSubTypes.Type(Formula.Call.class)
})
public sealed interface Formula {
    Type type();

    /** Trino's serializer of handles would write no type id for the elements of a list. */
    @JsonProperty("form")
    default String form() {
        return getClass().getSimpleName();
    }

    default List<Formula> operands() {
        return List.of();
    }

    /** Itself and all below it. */
    default Stream<Formula> terms() {
        return Stream.concat(Stream.of(this), operands().stream().flatMap(Formula::terms));
    }

    default Stream<SluiceColumn> columns() {
        return terms().flatMap(term -> term instanceof Column leaf ? Stream.of(leaf.column()) : Stream.empty());
    }

    record Column(SluiceColumn column) implements Formula {
        @Override
        public Type type() {
            return column.type();
        }

        @Override
        public String toString() {
            return column.name();
        }
    }

    record Literal(NullableValue value) implements Formula {
        @Override
        public Type type() {
            return value.getType();
        }

        @Override
        public String toString() {
            return String.valueOf(type().getObjectValue(value.asBlock(), 0));
        }
    }

    record Arithmetic(Operator operator, Type type, List<Formula> operands) implements Formula {
        @Override
        public String toString() {
            return "(%s %s %s)".formatted(operands.getFirst(), operator.symbol(), operands.getLast());
        }
    }

    /** An integer as a wider integer, a decimal or a double. */
    record Widened(Type type, Formula number) implements Formula {
        @Override
        public List<Formula> operands() {
            return List.of(number);
        }

        @Override
        public String toString() {
            return "CAST(%s AS %s)".formatted(number, type.getDisplayName());
        }
    }

    /** The start of the period that holds a time, as any type of time. */
    record Start(Period period, Type type, Formula time) implements Formula {
        @Override
        public List<Formula> operands() {
            return List.of(time);
        }

        @Override
        public String toString() {
            return "date_trunc('%s', %s)".formatted(period.sqlName(), time);
        }
    }

    record Part(TimePart part, Formula time) implements Formula {
        @Override
        public Type type() {
            return BIGINT;
        }

        @Override
        public List<Formula> operands() {
            return List.of(time);
        }

        @Override
        public String toString() {
            return "%s(%s)".formatted(part.sqlName(), time);
        }
    }

    /** A function that Trino evaluates. That is slow, so it suits only operands with few distinct values. */
    record Call(String function, Type type, List<Formula> operands) implements Formula {
        @Override
        public String toString() {
            return operands.stream().map(Formula::toString).collect(joining(", ", function + "(", ")"));
        }
    }
}
