package dev.sluice.log.schema;

import static java.util.Locale.ENGLISH;

import io.trino.spi.type.Decimals;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/**
 * Makes room in a known type for the values of another. Fields match by name in any letter case, and known ones keep their
 * place, nullability and metadata. Where the protocol allows no change, the known type stays.
 */
public final class SchemaWidening {
    private SchemaWidening() {}

    /** With both wider types and new fields. */
    public static DeltaStruct merged(DeltaStruct known, DeltaStruct other) {
        return (DeltaStruct) combine(known, other, SchemaWidening::wider, Optional.of(UnaryOperator.identity()));
    }

    /** With wider types, but no new fields. */
    public static DeltaType widened(DeltaType known, DeltaType other) {
        return combine(known, other, SchemaWidening::wider, Optional.empty());
    }

    /** With new fields, each as {@code adding} gives it, but no wider types. */
    public static DeltaType extended(DeltaType known, DeltaType other, UnaryOperator<DeltaField> adding) {
        return combine(known, other, (leaf, _) -> leaf, Optional.of(adding));
    }

    private static DeltaType combine(
            DeltaType known,
            DeltaType other,
            BinaryOperator<DeltaType> leaves,
            Optional<UnaryOperator<DeltaField>> adding) {
        if (known instanceof DeltaStruct struct && other instanceof DeltaStruct more) {
            Map<String, DeltaField> unmatched = new LinkedHashMap<>();
            more.fields().forEach(field -> unmatched.put(field.name().toLowerCase(ENGLISH), field));
            List<DeltaField> fields = new ArrayList<>();
            for (DeltaField field : struct.fields()) {
                DeltaField match = unmatched.remove(field.name().toLowerCase(ENGLISH));
                fields.add(match == null ? field : field.withType(combine(field.type(), match.type(), leaves, adding)));
            }
            adding.ifPresent(add -> unmatched.values().forEach(field -> fields.add(add.apply(field))));
            return new DeltaStruct(fields);
        }
        if (known instanceof DeltaArray array && other instanceof DeltaArray more) {
            return new DeltaArray(
                    combine(array.elementType(), more.elementType(), leaves, adding), array.containsNull());
        }
        if (known instanceof DeltaMap map && other instanceof DeltaMap more) {
            return new DeltaMap(
                    combine(map.keyType(), more.keyType(), leaves, adding),
                    combine(map.valueType(), more.valueType(), leaves, adding),
                    map.valueContainsNull());
        }
        return leaves.apply(known, other);
    }

    private static DeltaType wider(DeltaType known, DeltaType other) {
        if (TypeWidening.isWidening(known, other)) {
            return other;
        }
        if (!(known instanceof DeltaDecimal || other instanceof DeltaDecimal)) {
            return known;
        }
        Optional<DeltaDecimal> one = asDecimal(known);
        Optional<DeltaDecimal> two = asDecimal(other);
        if (one.isEmpty() || two.isEmpty() || TypeWidening.isWidening(two.get(), one.get())) {
            return known;
        }
        int scale = Math.max(one.get().scale(), two.get().scale());
        int digits = Math.max(
                one.get().precision() - one.get().scale(),
                two.get().precision() - two.get().scale());
        return digits + scale <= Decimals.MAX_PRECISION ? new DeltaDecimal(digits + scale, scale) : known;
    }

    /** The narrowest decimal that the protocol lets a type widen to. */
    private static Optional<DeltaDecimal> asDecimal(DeltaType type) {
        return switch (type) {
            case DeltaDecimal decimal -> Optional.of(decimal);
            case DeltaPrimitive.BYTE, DeltaPrimitive.SHORT, DeltaPrimitive.INTEGER ->
                Optional.of(new DeltaDecimal(10, 0));
            case DeltaPrimitive.LONG -> Optional.of(new DeltaDecimal(20, 0));
            default -> Optional.empty();
        };
    }
}
