package dev.sluice.optimizeprocedure.convert;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.schema.DeltaArray;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaMap;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.TypeWidening;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;

/** The schema that holds the columns of several files. Fields keep their first spelling and place. */
public final class SchemaMerge {
    private SchemaMerge() {}

    /** @throws IllegalArgumentException if neither of two types widens to the other */
    public static DeltaStruct merge(DeltaStruct known, DeltaStruct file) {
        return merge(known, file, "");
    }

    private static DeltaStruct merge(DeltaStruct known, DeltaStruct file, String parent) {
        return new DeltaStruct(Stream.concat(
                        known.fields().stream()
                                .map(field -> file.field(field.name())
                                        .map(other -> merge(field, other.type(), parent + field.name()))
                                        .orElse(field)),
                        file.fields().stream()
                                .filter(field -> known.field(field.name()).isEmpty()))
                .toList());
    }

    /** Readers widen a file's values only where the field records that they must. */
    private static DeltaField merge(DeltaField field, DeltaType other, String name) {
        Set<JsonNode> changes = new LinkedHashSet<>();
        TypeWidening.changes(field).forEach(changes::add);
        DeltaField merged = field.withType(merge(field.type(), other, name, "", changes));
        return changes.isEmpty()
                ? merged
                : merged.withMetadata(
                        TypeWidening.TYPE_CHANGES,
                        LogJson.MAPPER.createArrayNode().addAll(changes));
    }

    private static DeltaType merge(
            DeltaType known, DeltaType other, String name, String inField, Set<JsonNode> changes) {
        if (known instanceof DeltaStruct struct && other instanceof DeltaStruct more) {
            return merge(struct, more, name + inField + ".");
        }
        if (known instanceof DeltaArray array && other instanceof DeltaArray more) {
            return new DeltaArray(
                    merge(array.elementType(), more.elementType(), name, inField + ".element", changes), true);
        }
        if (known instanceof DeltaMap map && other instanceof DeltaMap more) {
            return new DeltaMap(
                    merge(map.keyType(), more.keyType(), name, inField + ".key", changes),
                    merge(map.valueType(), more.valueType(), name, inField + ".value", changes),
                    true);
        }
        if (known.equals(other) || other == DeltaPrimitive.VOID) {
            return known;
        }
        if (known == DeltaPrimitive.VOID) {
            return other;
        }
        DeltaType wide = TypeWidening.isWidening(known, other) ? other : known;
        DeltaType narrow = wide.equals(known) ? other : known;
        checkArgument(
                TypeWidening.isWidening(narrow, wide),
                "%s is %s here and %s in an earlier file",
                name + inField,
                other.shortName(),
                known.shortName());
        ObjectNode change =
                LogJson.newObject().put("fromType", narrow.shortName()).put("toType", wide.shortName());
        changes.add(inField.isEmpty() ? change : change.put("fieldPath", inField.substring(1)));
        return wide;
    }
}
