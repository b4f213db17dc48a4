package dev.sluice.log.expression;

import static dev.sluice.log.schema.DeltaPrimitive.BOOLEAN;
import static dev.sluice.log.schema.DeltaPrimitive.INTEGER;
import static dev.sluice.log.schema.DeltaPrimitive.LONG;
import static dev.sluice.log.schema.DeltaPrimitive.STRING;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import dev.sluice.log.schema.DeltaType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Functions that search, order, join or combine arrays. */
final class ArrayFunctions {
    private ArrayFunctions() {}

    static void define(FunctionTable table) {
        table.unary("array_min", term -> extreme(term, Logic::compare));
        table.unary("array_max", term -> extreme(term, descending()));
        table.define(
                "array_contains",
                2,
                terms -> Term.strict(
                        BOOLEAN,
                        withElement(table, terms),
                        values ->
                                Logic.decide(values.list(0), element -> Logic.isEqual(values.get(1), element), true)));
        table.define(
                "array_position",
                2,
                terms -> Term.strict(
                        LONG, withElement(table, terms), values -> indexOf(values.list(0), values.get(1)) + 1L));
        table.define("array_remove", 2, arguments -> {
            List<Term> terms = withElement(table, arguments);
            return Term.strict(
                    terms.getFirst().type(),
                    terms,
                    values -> values.list(0).stream()
                            .filter(element -> Logic.compare(element, values.get(1)) != 0)
                            .toList());
        });
        table.unary("array_compact", term -> rearrange(term, elements -> elements.filter(Objects::nonNull)));
        table.define(
                "array_sort",
                1,
                terms -> rearrange(
                        plain(terms).getFirst(), elements -> elements.sorted(Comparator.nullsLast(Logic::compare))));
        table.define("sort_array", 1, 2, terms -> {
            boolean ascending = terms.size() == 1
                    || (Boolean) Casts.implicit(terms.get(1), BOOLEAN).requireConstant("the order");
            return rearrange(
                    plain(terms.subList(0, 1)).getFirst(),
                    elements -> elements.sorted(ascending ? Logic::compare : descending()));
        });
        table.define("slice", 3, terms -> {
            DeltaType type = ContainerFunctions.arrayType(terms.get(0));
            List<Term> inputs =
                    List.of(terms.get(0), Casts.implicit(terms.get(1), INTEGER), Casts.implicit(terms.get(2), INTEGER));
            return Term.strict(type, inputs, values -> slice(values.list(0), values.whole(1), values.whole(2)));
        });
        table.define("array_join", 2, 3, terms -> {
            if (ContainerFunctions.arrayType(terms.getFirst()).elementType() != STRING) {
                throw Errors.unsupported("array_join needs an array of strings");
            }
            List<Term> inputs = new ArrayList<>(Casts.castAll(terms.subList(1, terms.size()), STRING));
            inputs.addFirst(terms.getFirst());
            return Term.strict(
                    STRING,
                    inputs,
                    values -> values.list(0).stream()
                            .map(element -> element == null && values.count() == 3 ? values.text(2) : (String) element)
                            .filter(Objects::nonNull)
                            .collect(joining(values.text(1))));
        });
        defineSets(table);
    }

    private static void defineSets(FunctionTable table) {
        table.define("array_distinct", 1, terms -> rearrange(plain(terms).getFirst(), ArrayFunctions::distinct));
        combine(table, "array_union", (first, second) -> Stream.concat(first.stream(), second.stream()));
        combine(table, "array_intersect", (first, second) -> first.stream().filter(set(second)::contains));
        combine(table, "array_except", (first, second) -> first.stream().filter(Predicate.not(set(second)::contains)));
        table.define(
                "arrays_overlap",
                2,
                terms -> Term.strict(BOOLEAN, plain(terms), values -> {
                    List<?> first = values.list(0);
                    List<?> second = values.list(1);
                    if (first.stream().filter(Objects::nonNull).anyMatch(set(second)::contains)) {
                        return true;
                    }
                    boolean unknown = !first.isEmpty() && !second.isEmpty() && (hasNull(first) || hasNull(second));
                    return unknown ? null : false;
                }));
    }

    static Term concat(List<Term> arrays) {
        DeltaType type = SparkTypes.common(arrays);
        return Term.strict(
                type,
                Casts.castAll(arrays, type),
                values -> IntStream.range(0, values.count())
                        .mapToObj(values::list)
                        .flatMap(List::stream)
                        .toList());
    }

    /** An array and a value, brought to one type of element. */
    private static List<Term> withElement(FunctionTable table, List<Term> terms) {
        Term array = Logic.comparable(List.of(terms.get(0), table.call("array", terms.get(1))))
                .getFirst();
        return List.of(
                array,
                Casts.cast(terms.get(1), ContainerFunctions.arrayType(array).elementType()));
    }

    /** Arrays of one type. Spark tells 0.0 from -0.0 in some of its sets and orders, and not in others. */
    private static List<Term> plain(List<Term> arrays) {
        List<Term> terms = Logic.comparable(arrays);
        if (ContainerFunctions.arrayType(terms.getFirst()).anyMatch(SparkTypes::isFloating)) {
            throw Errors.unsupported("sorting and set operations on arrays of float or double are not supported");
        }
        return terms;
    }

    private static Comparator<Object> descending() {
        return Collections.reverseOrder(Logic::compare);
    }

    private static Term extreme(Term array, Comparator<Object> order) {
        return Logic.comparable(List.of(array))
                .getFirst()
                .map(
                        ContainerFunctions.arrayType(array).elementType(),
                        value -> ((List<?>) value)
                                .stream().filter(Objects::nonNull).min(order).orElse(null));
    }

    private static Term rearrange(Term array, UnaryOperator<Stream<?>> change) {
        return array.map(
                ContainerFunctions.arrayType(array),
                value -> change.apply(((List<?>) value).stream()).toList());
    }

    private static void combine(FunctionTable table, String name, BiFunction<List<?>, List<?>, Stream<?>> elements) {
        table.define(name, 2, arguments -> {
            List<Term> terms = plain(arguments);
            return Term.strict(
                    terms.getFirst().type(),
                    terms,
                    values -> distinct(elements.apply(values.list(0), values.list(1)))
                            .toList());
        });
    }

    private static Stream<?> distinct(Stream<?> elements) {
        return elements.filter(set(List.of())::add);
    }

    private static Set<Object> set(List<?> elements) {
        Set<Object> set = new TreeSet<>(Logic::compare);
        set.addAll(elements);
        return set;
    }

    private static int indexOf(List<?> elements, Object sought) {
        return Iterables.indexOf(elements, element -> Logic.compare(element, sought) == 0);
    }

    private static boolean hasNull(List<?> elements) {
        return elements.stream().anyMatch(Objects::isNull);
    }

    private static List<?> slice(List<?> elements, long start, long length) {
        if (start == 0 || length < 0) {
            throw Errors.invalidArgument("a slice is counted from 1, and its length cannot be negative");
        }
        long offset = start < 0 ? elements.size() + start : start - 1;
        return offset < 0
                ? List.of()
                : elements.stream().skip(offset).limit(length).toList();
    }
}
