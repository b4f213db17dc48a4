package dev.sluice.log.schema;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.common.collect.ImmutableList;
import dev.sluice.log.text.Nearest;
import java.util.List;
import java.util.Optional;

public record DeltaStruct(List<DeltaField> fields) implements DeltaType {
    public DeltaStruct {
        fields = ImmutableList.copyOf(fields);
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static DeltaStruct fromJson(String json) {
        return SchemaJson.parseSchema(json);
    }

    /** Finds a field by its display name, whatever the letter case. */
    public Optional<DeltaField> field(String name) {
        return fields.stream()
                .filter(field -> field.name().equalsIgnoreCase(name))
                .findFirst();
    }

    /** The fields whose names another struct lacks. */
    public DeltaStruct without(DeltaStruct other) {
        return new DeltaStruct(fields.stream()
                .filter(field -> other.field(field.name()).isEmpty())
                .toList());
    }

    /** For the end of a message about a name that is not here: the field that may be meant, or nothing. */
    public String offerNearest(String name) {
        return Nearest.offer(name, fields.stream().map(DeltaField::name).toList());
    }

    /** The fields at every depth, also those inside arrays and maps. */
    public List<DeltaField> allFields() {
        ImmutableList.Builder<DeltaField> all = ImmutableList.builder();
        collect(this, all);
        return all.build();
    }

    private static void collect(DeltaType type, ImmutableList.Builder<DeltaField> all) {
        switch (type) {
            case DeltaArray array -> collect(array.elementType(), all);
            case DeltaMap map -> {
                collect(map.keyType(), all);
                collect(map.valueType(), all);
            }
            case DeltaStruct struct -> struct.fields().forEach(field -> collect(field.type(), all.add(field)));
            case DeltaPrimitive _, DeltaDecimal _ -> {}
        }
    }
}
