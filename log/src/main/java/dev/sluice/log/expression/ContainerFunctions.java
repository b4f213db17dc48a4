package dev.sluice.log.expression;

import static dev.sluice.log.schema.DeltaPrimitive.INTEGER;
import static dev.sluice.log.schema.DeltaPrimitive.LONG;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.sluice.log.schema.DeltaArray;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaMap;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Builds arrays, maps and structs, and reads their elements. A missing key gives NULL. */
final class ContainerFunctions {
    private ContainerFunctions() {}

    static void define(FunctionTable table) {
        table.define("array", 0, FunctionTable.ANY, arguments -> {
            DeltaType type = SparkTypes.common(arguments);
            List<Term> terms = Casts.castAll(arguments, type);
            return Term.of(
                    new DeltaArray(type, true),
                    terms,
                    row -> terms.stream().map(term -> term.evaluate(row)).toList());
        });
        table.unary(
                "size cardinality array_size",
                term -> term.type() instanceof DeltaMap
                        ? term.map(INTEGER, value -> (long) ((Map<?, ?>) value).size())
                        : array(term).map(INTEGER, value -> (long) ((List<?>) value).size()));
        table.define("[]", 2, terms -> element(terms, (index, _) -> index, true));
        table.binary("get", (array, index) -> element(List.of(array(array), index), (offset, _) -> offset, false));
        table.define("element_at", 2, terms -> element(terms, ContainerFunctions::countedFromOne, true));
        table.define("try_element_at", 2, terms -> element(terms, ContainerFunctions::countedFromOne, false));
        table.define("map", 2, FunctionTable.ANY, terms -> map(everyOther(terms, 0), everyOther(terms, 1)));
        table.unary("map_keys", map -> entries(map, mapType(map).keyType(), Map::keySet));
        table.unary("map_values", map -> entries(map, mapType(map).valueType(), Map::values));
        table.binary("map_contains_key", (map, key) -> table.call("array_contains", table.call("map_keys", map), key));
        table.define("named_struct", 2, FunctionTable.ANY, terms -> {
            Stream<String> names = everyOther(terms, 0).stream().map(name -> Patterns.text(name, "a field's name"));
            return struct(names, everyOther(terms, 1));
        });
        // Spark names these fields after the text of their values. Here they have numbers, so none is read by mistake.
        table.define(
                "struct",
                1,
                FunctionTable.ANY,
                terms -> struct(IntStream.range(0, terms.size()).mapToObj(Integer::toString), terms));
    }

    static DeltaArray arrayType(Term term) {
        return (DeltaArray) array(term).type();
    }

    private static Term array(Term term) {
        if (!(term.type() instanceof DeltaArray)) {
            throw Errors.unsupported(
                    "%s is given where an array is needed".formatted(term.type().shortName()));
        }
        return term;
    }

    private static DeltaMap mapType(Term term) {
        if (!(term.type() instanceof DeltaMap map)) {
            throw Errors.unsupported(
                    "%s is given where a map is needed".formatted(term.type().shortName()));
        }
        return map;
    }

    private static Term entries(Term map, DeltaType type, Function<Map<?, ?>, Collection<?>> part) {
        return map.map(new DeltaArray(type, true), value -> new ArrayList<>(part.apply((Map<?, ?>) value)));
    }

    private static List<Term> everyOther(List<Term> terms, int first) {
        if (terms.size() % 2 != 0) {
            throw Errors.unsupported("each key or name needs a value");
        }
        return Lists.partition(terms, 2).stream().map(pair -> pair.get(first)).toList();
    }

    private static Term struct(Stream<String> names, List<Term> terms) {
        DeltaStruct type = new DeltaStruct(Streams.zip(names, terms.stream().map(Term::type), DeltaField::new)
                .toList());
        return Term.of(
                type,
                terms,
                row -> terms.stream().map(term -> term.evaluate(row)).toList());
    }

    private static Term map(List<Term> givenKeys, List<Term> givenValues) {
        List<Term> keys = Logic.comparable(givenKeys);
        DeltaMap type = new DeltaMap(keys.getFirst().type(), SparkTypes.common(givenValues), true);
        if (type.keyType().anyMatch(SparkTypes::isFloating)) {
            throw Errors.unsupported("a map with keys of float or double is not supported");
        }
        List<Term> values = Casts.castAll(givenValues, type.valueType());
        return Term.of(type, Stream.concat(keys.stream(), values.stream()).toList(), row -> {
            Map<Object, Object> entries = new LinkedHashMap<>();
            for (int index = 0; index < keys.size(); index++) {
                Object key = keys.get(index).evaluate(row);
                if (key == null || entries.containsKey(key)) {
                    throw Errors.invalidArgument("the keys of a map must differ, and none can be NULL");
                }
                entries.put(key, values.get(index).evaluate(row));
            }
            return entries;
        });
    }

    private static long countedFromOne(long index, long size) {
        if (index == 0) {
            throw Errors.invalidArgument("the elements of element_at are counted from 1");
        }
        return index < 0 ? size + index : index - 1;
    }

    /** @param offset from the index as written and the array's size */
    private static Term element(List<Term> terms, LongBinaryOperator offset, boolean mustExist) {
        Term container = terms.get(0);
        Term key = terms.get(1);
        if (container.type() instanceof DeltaMap map) {
            if (!map.keyType().isOrdered()) {
                throw Errors.unsupported(
                        "keys of %s cannot be compared".formatted(map.keyType().shortName()));
            }
            return Term.strict(
                    map.valueType(),
                    List.of(container, Casts.implicit(key, map.keyType())),
                    values -> ((Map<?, ?>) values.get(0))
                            .entrySet().stream()
                                    .filter(entry -> Logic.compare(entry.getKey(), values.get(1)) == 0)
                                    .findFirst()
                                    .map(Map.Entry::getValue)
                                    .orElse(null));
        }
        return Term.strict(
                arrayType(container).elementType(), List.of(container, Casts.implicit(key, LONG)), values -> {
                    List<?> elements = (List<?>) values.get(0);
                    long index = offset.applyAsLong(values.whole(1), elements.size());
                    if (index < 0 || index >= elements.size()) {
                        if (!mustExist) {
                            return null;
                        }
                        throw Errors.invalidArgument("the index %s is outside an array of %s elements"
                                .formatted(values.whole(1), elements.size()));
                    }
                    return elements.get((int) index);
                });
    }
}
