package dev.sluice.log.schema;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Locale.ENGLISH;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Streams;
import dev.sluice.log.json.LogJson;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.OptionalLong;

/** Widens a type, or any types inside it, and records each change in the nearest field as the protocol demands. */
public record TypeChange(FieldPath target, OptionalLong tableVersion) {
    /**
     * @param wanted gives only the types: names, nullability and metadata stay as they are
     * @param tableVersion of the change, where the protocol wants it recorded
     */
    public static DeltaStruct apply(DeltaStruct schema, FieldPath path, DeltaType wanted, OptionalLong tableVersion) {
        return path.changeField(schema, field -> new TypeChange(path, tableVersion).widen(field, wanted));
    }

    private DeltaField widen(DeltaField field, DeltaType wanted) {
        ArrayNode history = LogJson.MAPPER.createArrayNode();
        TypeWidening.changes(field).forEach(history::add);
        int recorded = history.size();
        DeltaField widened = field.withType(widen(field.type(), wanted, FieldPath.ROOT, history));
        return history.size() == recorded ? widened : widened.withMetadata(TypeWidening.TYPE_CHANGES, history);
    }

    private DeltaType widen(DeltaType type, DeltaType wanted, FieldPath inField, ArrayNode history) {
        if (type instanceof DeltaArray array && wanted instanceof DeltaArray wide) {
            return new DeltaArray(
                    widen(array.elementType(), wide.elementType(), inField.child(FieldPath.ELEMENT), history),
                    array.containsNull());
        }
        if (type instanceof DeltaMap map && wanted instanceof DeltaMap wide) {
            return new DeltaMap(
                    widen(map.keyType(), wide.keyType(), inField.child(FieldPath.KEY), history),
                    widen(map.valueType(), wide.valueType(), inField.child(FieldPath.VALUE), history),
                    map.valueContainsNull());
        }
        if (type instanceof DeltaStruct struct && wanted instanceof DeltaStruct wide) {
            if (!names(struct).equals(names(wide))) {
                throw refuse("a row must keep its fields, in their order. Use ADD, DROP or RENAME COLUMN for a field");
            }
            return new DeltaStruct(Streams.zip(
                            struct.fields().stream(),
                            wide.fields().stream(),
                            (field, other) -> widen(field, other.type()))
                    .toList());
        }
        if (type.equals(wanted)) {
            return type;
        }
        if (!TypeWidening.isWidening(type, wanted)) {
            throw refuse("Delta Lake cannot widen %s to %s".formatted(type.shortName(), wanted.shortName()));
        }
        ObjectNode change =
                history.addObject().put("fromType", type.shortName()).put("toType", wanted.shortName());
        tableVersion.ifPresent(version -> change.put("tableVersion", version));
        if (!inField.equals(FieldPath.ROOT)) {
            change.put("fieldPath", inField.toString());
        }
        return wanted;
    }

    private static List<String> names(DeltaStruct struct) {
        return struct.fields().stream()
                .map(field -> field.name().toLowerCase(ENGLISH))
                .toList();
    }

    private TrinoException refuse(String reason) {
        return new TrinoException(NOT_SUPPORTED, "Cannot change the type of %s: %s".formatted(target, reason));
    }
}
