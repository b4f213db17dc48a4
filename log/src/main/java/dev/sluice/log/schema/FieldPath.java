package dev.sluice.log.schema;

import static io.trino.spi.StandardErrorCode.COLUMN_NOT_FOUND;

import com.google.common.collect.ImmutableList;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The way to a column or a field by display names, in any letter case. It enters an array by {@code element} and a map
 * by {@code key} or {@code value}.
 */
public record FieldPath(List<String> names) {
    public static final String ELEMENT = "element";
    public static final String KEY = "key";
    public static final String VALUE = "value";
    /** The schema itself. */
    public static final FieldPath ROOT = new FieldPath(List.of());

    public FieldPath {
        names = ImmutableList.copyOf(names);
    }

    public FieldPath child(String name) {
        return append(List.of(name));
    }

    public FieldPath append(List<String> more) {
        return new FieldPath(
                ImmutableList.<String>builder().addAll(names).addAll(more).build());
    }

    public FieldPath parent() {
        return new FieldPath(names.subList(0, names.size() - 1));
    }

    public boolean isColumn() {
        return names.size() == 1;
    }

    /** Whether the other path leads here, or to something inside. */
    public boolean covers(List<String> other) {
        return other.size() >= names.size()
                && IntStream.range(0, names.size())
                        .allMatch(index -> names.get(index).equalsIgnoreCase(other.get(index)));
    }

    public Optional<DeltaType> findType(DeltaStruct schema) {
        Optional<DeltaType> type = Optional.of(schema);
        for (String name : names) {
            type = type.flatMap(outer -> enter(outer, name));
        }
        return type;
    }

    /** Empty also for an array's element and a map's key or value, which are no fields. */
    public Optional<DeltaField> findField(DeltaStruct schema) {
        return parent().findType(schema)
                .flatMap(type -> type instanceof DeltaStruct struct ? struct.field(names.getLast()) : Optional.empty());
    }

    public DeltaField field(DeltaStruct schema) {
        return findField(schema)
                .orElseThrow(() -> notFound(parent().findType(schema).orElse(DeltaPrimitive.VOID), names.getLast()));
    }

    public List<String> physicalNames(DeltaStruct schema, ColumnMappingMode mode) {
        return IntStream.rangeClosed(1, names.size())
                .mapToObj(length -> new FieldPath(names.subList(0, length))
                        .findField(schema)
                        .map(field -> field.physicalName(mode))
                        .orElse(names.get(length - 1)))
                .toList();
    }

    /** The schema with the fields of the struct at this path changed. */
    public DeltaStruct changeFields(DeltaStruct schema, UnaryOperator<List<DeltaField>> change) {
        return (DeltaStruct) change(schema, 0, type -> {
            if (type instanceof DeltaStruct struct) {
                return new DeltaStruct(change.apply(struct.fields()));
            }
            throw new TrinoException(COLUMN_NOT_FOUND, "%s is not a row".formatted(this));
        });
    }

    public DeltaStruct changeField(DeltaStruct schema, UnaryOperator<DeltaField> change) {
        DeltaField target = field(schema);
        return parent().changeFields(schema, fields -> replace(fields, target, change.apply(target)));
    }

    private DeltaType change(DeltaType type, int depth, UnaryOperator<DeltaType> change) {
        if (depth == names.size()) {
            return change.apply(type);
        }
        String name = names.get(depth);
        DeltaType inner = change(enter(type, name).orElseThrow(() -> notFound(type, name)), depth + 1, change);
        return switch (type) {
            case DeltaStruct struct -> {
                DeltaField field = struct.field(name).orElseThrow();
                yield new DeltaStruct(replace(struct.fields(), field, field.withType(inner)));
            }
            case DeltaArray array -> new DeltaArray(inner, array.containsNull());
            case DeltaMap map
            when name.equalsIgnoreCase(KEY) -> new DeltaMap(inner, map.valueType(), map.valueContainsNull());
            case DeltaMap map -> new DeltaMap(map.keyType(), inner, map.valueContainsNull());
            case DeltaPrimitive _, DeltaDecimal _ -> throw notFound(type, name);
        };
    }

    private static List<DeltaField> replace(List<DeltaField> fields, DeltaField old, DeltaField replacement) {
        return fields.stream()
                .map(field -> field.name().equals(old.name()) ? replacement : field)
                .toList();
    }

    static Optional<DeltaType> enter(DeltaType type, String name) {
        return switch (type) {
            case DeltaStruct struct -> struct.field(name).map(DeltaField::type);
            case DeltaArray array when name.equalsIgnoreCase(ELEMENT) -> Optional.of(array.elementType());
            case DeltaMap map when name.equalsIgnoreCase(KEY) -> Optional.of(map.keyType());
            case DeltaMap map when name.equalsIgnoreCase(VALUE) -> Optional.of(map.valueType());
            default -> Optional.empty();
        };
    }

    private TrinoException notFound(DeltaType parent, String name) {
        return new TrinoException(
                COLUMN_NOT_FOUND,
                "Column '%s' does not exist%s"
                        .formatted(this, parent instanceof DeltaStruct struct ? struct.offerNearest(name) : ""));
    }

    @Override
    public String toString() {
        return String.join(".", names);
    }
}
