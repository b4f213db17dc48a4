package dev.sluice.log.schema;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import dev.sluice.log.lists.MoreLists;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * A column, a field reached from one through structs, or a path into such a variant.
 *
 * @param path the column first, the field last
 * @param widenedFromFloat older files hold floats, so their bounds were printed with a float's digits
 * @param nullCountShadowed the null count under its name may be another field's
 * @param zone of the partition values that name none
 * @param variantPath if present, the last name is its own, which no file has
 */
public record ColumnRef(
        List<FieldName> path,
        DeltaType type,
        boolean widenedFromFloat,
        boolean nullCountShadowed,
        ZoneId zone,
        Optional<VariantPath> variantPath) {
    public ColumnRef {
        path = ImmutableList.copyOf(path);
    }

    public static ColumnRef of(DeltaField column, ColumnMappingMode mode) {
        return new ColumnRef(
                List.of(FieldName.of(column, mode)),
                column.type(),
                TypeWidening.wasFloat(column),
                false,
                ZoneOffset.UTC,
                Optional.empty());
    }

    /** The field at an index of this struct. */
    public ColumnRef field(int index, ColumnMappingMode mode) {
        DeltaField field = ((DeltaStruct) type).fields().get(index);
        List<FieldName> longer = MoreLists.append(path, FieldName.of(field, mode));
        return new ColumnRef(
                longer, field.type(), TypeWidening.wasFloat(field), false, ZoneOffset.UTC, Optional.empty());
    }

    /** A path into this variant. */
    public ColumnRef at(VariantPath inside) {
        return below(Stream.of(inside.toString()), inside.type(), Optional.of(inside));
    }

    /** What a file holds of this variant under some names, before it is put together. */
    public ColumnRef storedPart(List<String> names) {
        return below(names.stream(), DeltaPrimitive.BINARY, Optional.empty());
    }

    private ColumnRef below(Stream<String> names, DeltaType belowType, Optional<VariantPath> inside) {
        List<FieldName> longer = Stream.concat(
                        path.stream(), names.map(name -> new FieldName(name, name, OptionalInt.empty())))
                .toList();
        return new ColumnRef(longer, belowType, false, false, ZoneOffset.UTC, inside);
    }

    /** The variant that this is a path into, or else itself. */
    public ColumnRef withoutVariantPath() {
        return variantPath.isEmpty()
                ? this
                : new ColumnRef(
                        path.subList(0, path.size() - 1),
                        DeltaPrimitive.VARIANT,
                        false,
                        false,
                        ZoneOffset.UTC,
                        Optional.empty());
    }

    /** Whether another lies inside this one. */
    public boolean encloses(ColumnRef other) {
        return path.size() < other.path.size()
                && other.path.subList(0, path.size()).equals(path);
    }

    public List<String> physicalPath() {
        return path.stream().map(FieldName::physicalName).toList();
    }

    public String displayName() {
        return path.stream().map(FieldName::name).collect(joining("."));
    }
}
