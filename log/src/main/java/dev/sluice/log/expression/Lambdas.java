package dev.sluice.log.expression;

import static dev.sluice.log.schema.DeltaPrimitive.BOOLEAN;

import dev.sluice.log.schema.DeltaArray;
import dev.sluice.log.schema.DeltaType;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/** The functions that evaluate an expression for each element of an array. */
final class Lambdas {
    private Lambdas() {}

    /** A row, and the element that a variable stands for. */
    private record Scope(Row outer, int level, Object element) implements Row {
        @Override
        public Object column(int index) {
            return outer.column(index);
        }

        @Override
        public LocalDateTime now() {
            return outer.now();
        }

        @Override
        public ZoneId zone() {
            return outer.zone();
        }
    }

    /** @param level how many lambdas lie around the one that declares it */
    static Term variable(Term array, int level) {
        return Term.varying(ContainerFunctions.arrayType(array).elementType(), row -> {
            Scope scope = (Scope) row;
            while (scope.level() != level) {
                scope = (Scope) scope.outer();
            }
            return scope.element();
        });
    }

    static Term call(String function, Term array, int level, Term body) {
        return switch (function) {
            case "exists", "forall" -> {
                boolean decisive = function.equals("exists");
                yield over(
                        BOOLEAN,
                        array,
                        level,
                        Casts.implicit(body, BOOLEAN),
                        (elements, test) -> Logic.decide(elements, test, decisive));
            }
            case "filter" ->
                over(
                        array.type(),
                        array,
                        level,
                        Casts.implicit(body, BOOLEAN),
                        (elements, test) -> elements.stream()
                                .filter(element -> Boolean.TRUE.equals(test.apply(element)))
                                .toList());
            case "transform" ->
                over(
                        new DeltaArray(body.type(), true),
                        array,
                        level,
                        body,
                        (elements, change) -> elements.stream().map(change).toList());
            default -> throw Errors.unsupported("the function %s is not supported with a lambda".formatted(function));
        };
    }

    private static Term over(
            DeltaType result,
            Term array,
            int level,
            Term body,
            BiFunction<List<?>, UnaryOperator<Object>, Object> function) {
        return Term.of(
                result,
                List.of(array, body),
                row -> array.evaluate(row) instanceof List<?> elements
                        ? function.apply(elements, element -> body.evaluate(new Scope(row, level, element)))
                        : null);
    }
}
