package dev.sluice.datafile.variant;

import static com.google.common.base.Preconditions.checkArgument;
import static io.airlift.slice.Slices.utf8Slice;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.datafile.footer.FileField;
import io.airlift.slice.Slice;
import io.trino.parquet.Field;
import io.trino.spi.block.Block;
import io.trino.spi.block.ColumnarArray;
import io.trino.spi.block.RowBlock;
import io.trino.spi.type.VarbinaryType;
import io.trino.spi.variant.Header;
import io.trino.spi.variant.Metadata;
import io.trino.spi.variant.Variant;
import jakarta.annotation.Nullable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * One part of a variant's layout, after Parquet's Variant Shredding specification.
 *
 * @param binder takes the block that was read for the field
 */
public record Shredding(Field field, Function<Block, Values> binder) {
    private static final Values MISSING = (_, _) -> null;

    public interface Values {
        /** Java's null if the value is missing, which is not the variant null. */
        @Nullable
        Variant get(int position, Metadata metadata);

        /** For the places where a value cannot be missing. */
        default Variant getOrNullValue(int position, Metadata metadata) {
            return requireNonNullElse(get(position, metadata), Variant.NULL_VALUE);
        }
    }

    /** A group of value and typed_value, of which one may be left out. They are read after the leading fields. */
    static Shredding ofValue(FileField group, List<Field> leading) {
        checkValueGroup(group);
        Optional<Shredding> encoded = group.child("value").map(Shredding::ofEncoded);
        Optional<Shredding> typed = group.child("typed_value").map(Shredding::ofTyped);
        List<Field> fields = new ArrayList<>(leading);
        encoded.ifPresent(part -> fields.add(part.field()));
        typed.ifPresent(part -> fields.add(part.field()));
        return new Shredding(group.asRow(fields), block -> {
            List<Block> blocks = RowBlock.getRowFieldsFromBlock(block);
            return combined(
                    encoded.map(part -> part.binder().apply(blocks.get(leading.size()))),
                    typed.map(part -> part.binder().apply(blocks.getLast())));
        });
    }

    public static void checkValueGroup(FileField group) {
        if (!group.isStruct()
                || (group.child("value").isEmpty() && group.child("typed_value").isEmpty())) {
            throw group.mismatch("a variant");
        }
    }

    public static Values combined(Optional<Values> encoded, Optional<Values> typed) {
        Values encodedValues = encoded.orElse(MISSING);
        Values typedValues = typed.orElse(MISSING);
        return (position, metadata) ->
                combine(encodedValues.get(position, metadata), typedValues.get(position, metadata));
    }

    public static Field binary(FileField field) {
        if (!field.isPrimitive() || field.primitiveType().getPrimitiveTypeName() != PrimitiveTypeName.BINARY) {
            throw field.mismatch("the bytes of a variant");
        }
        return field.asPlainLeaf();
    }

    private static @Nullable Variant combine(@Nullable Variant encoded, @Nullable Variant typed) {
        if (encoded == null || typed == null) {
            return encoded == null ? typed : encoded;
        }
        checkArgument(
                encoded.basicType() == Header.BasicType.OBJECT && typed.basicType() == Header.BasicType.OBJECT,
                "a variant that is not an object has both a value and a typed_value");
        Map<Slice, Variant> fields = new HashMap<>();
        for (Variant part : List.of(encoded, typed)) {
            part.objectFields().forEach(field -> fields.put(part.metadata().get(field.fieldId()), field.value()));
        }
        return Variant.ofObject(fields);
    }

    private static Shredding ofEncoded(FileField field) {
        return new Shredding(binary(field), Shredding::encodedValues);
    }

    public static Values encodedValues(Block block) {
        return (position, metadata) -> block.isNull(position)
                ? null
                : Variant.from(metadata, VarbinaryType.VARBINARY.getSlice(block, position));
    }

    public static Shredding ofTyped(FileField field) {
        if (field.isPrimitive()) {
            return ShreddedPrimitives.of(field);
        }
        return field.isStruct() ? ofObject(field) : ofArray(field);
    }

    private static Shredding ofArray(FileField list) {
        Shredding element = ofValue(list.element().orElseThrow(() -> list.mismatch("a shredded array")), List.of());
        return new Shredding(list.asArray(element.field()), block -> {
            ColumnarArray arrays = ColumnarArray.toColumnarArray(block);
            Values elements = element.binder().apply(arrays.getElementsBlock());
            return (position, metadata) -> arrays.isNull(position)
                    ? null
                    : Variant.ofArray(IntStream.range(0, arrays.getLength(position))
                            .mapToObj(index -> elements.getOrNullValue(arrays.getOffset(position) + index, metadata))
                            .toList());
        });
    }

    private static Shredding ofObject(FileField group) {
        List<Slice> names =
                group.children().stream().map(child -> utf8Slice(child.name())).toList();
        List<Shredding> members = group.children().stream()
                .map(child -> ofValue(child, List.of()))
                .toList();
        return new Shredding(group.asRow(members.stream().map(Shredding::field).toList()), block -> {
            List<Block> blocks = RowBlock.getRowFieldsFromBlock(block);
            List<Values> values = IntStream.range(0, members.size())
                    .mapToObj(index -> members.get(index).binder().apply(blocks.get(index)))
                    .toList();
            return (position, metadata) -> {
                if (block.isNull(position)) {
                    return null;
                }
                Map<Slice, Variant> fields = new HashMap<>();
                for (int index = 0; index < values.size(); index++) {
                    Variant value = values.get(index).get(position, metadata);
                    if (value != null) {
                        fields.put(names.get(index), value);
                    }
                }
                return Variant.ofObject(fields);
            };
        });
    }
}
