package dev.sluice.log.changes;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Locale.ENGLISH;

import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.DeltaArray;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaMap;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeWidening;
import java.util.Optional;
import java.util.Set;

/** Whether rows written under one schema can be shown whole, and under the same names, in a later one. */
record SchemaCompatibility(TableSchema earlier, TableSchema later) {
    /** What stands in the way, if anything. */
    static Optional<String> obstacle(TableSchema earlier, TableSchema later) {
        if ((earlier.mappingMode() == ColumnMappingMode.ID) != (later.mappingMode() == ColumnMappingMode.ID)) {
            return Optional.of("the column mapping mode changed");
        }
        return new SchemaCompatibility(earlier, later)
                .compare("", earlier.struct(), later.struct())
                .or(() -> partitionNames(earlier).equals(partitionNames(later))
                        ? Optional.empty()
                        : Optional.of("the partitioning changed"));
    }

    private static Set<String> partitionNames(TableSchema schema) {
        return schema.partitionColumnNames().stream()
                .map(name -> name.toLowerCase(ENGLISH))
                .collect(toImmutableSet());
    }

    private Optional<String> compare(String name, DeltaType before, DeltaType after) {
        if (before instanceof DeltaStruct from && after instanceof DeltaStruct to) {
            return from.fields().stream()
                    .flatMap(
                            field -> compare(
                                    name.isEmpty() ? field.name() : name + "." + field.name(),
                                    field,
                                    to.field(field.name()))
                                    .stream())
                    .findFirst();
        }
        if (before instanceof DeltaArray from && after instanceof DeltaArray to) {
            return compare(name, from.elementType(), to.elementType());
        }
        if (before instanceof DeltaMap from && after instanceof DeltaMap to) {
            return compare(name, from.keyType(), to.keyType())
                    .or(() -> compare(name, from.valueType(), to.valueType()));
        }
        return before.equals(after) || before == DeltaPrimitive.VOID || TypeWidening.isWidening(before, after)
                ? Optional.empty()
                : Optional.of("the type of %s changed".formatted(name));
    }

    private Optional<String> compare(String name, DeltaField before, Optional<DeltaField> after) {
        if (after.isEmpty()
                || !before.physicalName(earlier.mappingMode())
                        .equalsIgnoreCase(after.get().physicalName(later.mappingMode()))
                || (later.mappingMode() == ColumnMappingMode.ID
                        && !before.id().equals(after.get().id()))) {
            return Optional.of("the column %s was dropped or renamed".formatted(name));
        }
        return compare(name, before.type(), after.get().type());
    }
}
