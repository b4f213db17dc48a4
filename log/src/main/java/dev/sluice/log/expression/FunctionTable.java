package dev.sluice.log.expression;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The functions and operators by name. Each takes typed arguments and gives a typed result, or refuses. */
final class FunctionTable {
    static final int ANY = Integer.MAX_VALUE;

    private final Map<String, Function<List<Term>, Term>> functions = new HashMap<>();

    /** @param names synonyms, parted by spaces */
    void define(String names, int fewest, int most, Function<List<Term>, Term> function) {
        for (String name : Splitter.on(' ').split(names)) {
            functions.put(name, arguments -> {
                if (arguments.size() < fewest || arguments.size() > most) {
                    throw Errors.unsupported("%s with %s arguments is not supported".formatted(name, arguments.size()));
                }
                return function.apply(arguments);
            });
        }
    }

    void define(String names, int count, Function<List<Term>, Term> function) {
        define(names, count, count, function);
    }

    void unary(String names, UnaryOperator<Term> function) {
        define(names, 1, terms -> function.apply(terms.getFirst()));
    }

    void binary(String names, BinaryOperator<Term> function) {
        define(names, 2, terms -> function.apply(terms.get(0), terms.get(1)));
    }

    /** A function of fixed types that is NULL if an argument is. */
    void strict(String names, DeltaType result, List<Operand<?>> operands, Function<Arguments, Object> function) {
        int required = Iterables.size(
                Iterables.filter(operands, operand -> operand.byDefault().isEmpty()));
        define(names, required, operands.size(), terms -> {
            if (terms.getFirst().type() == DeltaPrimitive.BINARY
                    && !operands.getFirst().takesBinary()) {
                throw Errors.unsupported(names.replace(' ', '/') + " of a binary value is not supported");
            }
            Stream<DeltaType> types = operands.stream().map(Operand::type);
            return Term.strict(
                    result, Streams.zip(terms.stream(), types, Casts::implicit).toList(), function);
        });
    }

    <A> void strict(String names, DeltaType result, Operand<A> only, Function<A, Object> function) {
        strict(names, result, List.of(only), values -> function.apply(only.read(values, 0)));
    }

    <A, B> void strict(
            String names, DeltaType result, Operand<A> first, Operand<B> second, BiFunction<A, B, Object> function) {
        strict(
                names,
                result,
                List.of(first, second),
                values -> function.apply(first.read(values, 0), second.read(values, 1)));
    }

    <A, B, C> void strict(
            String names, DeltaType result, Operand<A> a, Operand<B> b, Operand<C> c, OfThree<A, B, C> function) {
        strict(names, result, List.of(a, b, c), all -> function.apply(a.read(all, 0), b.read(all, 1), c.read(all, 2)));
    }

    interface OfThree<A, B, C> {
        Object apply(A first, B second, C third);
    }

    Term call(String name, List<Term> arguments) {
        Function<List<Term>, Term> function = functions.get(name);
        if (function == null) {
            throw Errors.unsupported("the function %s is not supported".formatted(name));
        }
        return function.apply(arguments);
    }

    Term call(String name, Term... arguments) {
        return call(name, List.of(arguments));
    }
}
