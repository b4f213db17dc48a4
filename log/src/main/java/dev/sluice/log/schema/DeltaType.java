package dev.sluice.log.schema;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A type of the protocol's schema serialization format. */
public sealed interface DeltaType permits DeltaPrimitive, DeltaDecimal, DeltaArray, DeltaMap, DeltaStruct {
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static DeltaType fromJson(String json) {
        return SchemaJson.parseType(json);
    }

    @JsonValue
    default String toJson() {
        return SchemaJson.write(this);
    }

    /** For messages: of a nested type, only its kind. */
    default String shortName() {
        return switch (this) {
            case DeltaPrimitive primitive -> primitive.protocolName();
            case DeltaDecimal decimal -> "decimal(%s,%s)".formatted(decimal.precision(), decimal.scale());
            case DeltaArray _ -> "array";
            case DeltaMap _ -> "map";
            case DeltaStruct _ -> "struct";
        };
    }

    /** Whether its values have an order, which those of maps and variants lack. */
    default boolean isOrdered() {
        return !anyMatch(part -> part == DeltaPrimitive.VARIANT || part instanceof DeltaMap);
    }

    /** The type with its outermost fields changed, also where they lie inside arrays and maps. */
    default DeltaType mapFields(UnaryOperator<DeltaField> change) {
        return switch (this) {
            case DeltaStruct struct ->
                new DeltaStruct(struct.fields().stream().map(change).toList());
            case DeltaArray array -> new DeltaArray(array.elementType().mapFields(change), array.containsNull());
            case DeltaMap map ->
                new DeltaMap(
                        map.keyType().mapFields(change), map.valueType().mapFields(change), map.valueContainsNull());
            case DeltaPrimitive _, DeltaDecimal _ -> this;
        };
    }

    /** The primitive and decimal types in it, in order. */
    default Stream<DeltaType> leaves() {
        return switch (this) {
            case DeltaStruct struct ->
                struct.fields().stream().flatMap(field -> field.type().leaves());
            case DeltaArray array -> array.elementType().leaves();
            case DeltaMap map ->
                Stream.concat(map.keyType().leaves(), map.valueType().leaves());
            case DeltaPrimitive _, DeltaDecimal _ -> Stream.of(this);
        };
    }

    /** Whether this type, or one nested in it, passes the test. */
    default boolean anyMatch(Predicate<DeltaType> test) {
        return test.test(this)
                || switch (this) {
                    case DeltaArray array -> array.elementType().anyMatch(test);
                    case DeltaMap map ->
                        map.keyType().anyMatch(test) || map.valueType().anyMatch(test);
                    case DeltaStruct struct ->
                        struct.fields().stream().anyMatch(field -> field.type().anyMatch(test));
                    case DeltaPrimitive _, DeltaDecimal _ -> false;
                };
    }
}
