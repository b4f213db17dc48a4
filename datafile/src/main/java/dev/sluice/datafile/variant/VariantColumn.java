package dev.sluice.datafile.variant;

import static com.google.common.base.Preconditions.checkArgument;
import static io.airlift.slice.Slices.wrappedBuffer;

import dev.sluice.datafile.footer.FileField;
import io.airlift.slice.Slice;
import io.trino.parquet.Field;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.RowBlock;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarbinaryType;
import io.trino.spi.type.VariantType;
import io.trino.spi.variant.Metadata;
import io.trino.spi.variant.Variant;
import java.util.List;

/** A variant as a file holds it, shredded or not: a group of metadata, value and typed_value, in any order. */
public final class VariantColumn {
    /** The shredding specification writes the empty dictionary without its one offset. */
    private static final Slice SHORT_EMPTY_METADATA = wrappedBuffer((byte) 1, (byte) 0);

    private final Shredding value;

    public VariantColumn(FileField group) {
        FileField metadata = group.child("metadata").orElseThrow(() -> group.mismatch("a variant"));
        this.value = Shredding.ofValue(group, List.of(Shredding.binary(metadata)));
    }

    public Field field() {
        return value.field();
    }

    /**
     * Puts each row's variant together.
     *
     * @param block what the reader gave for {@link #field()}
     * @param target Trino's variant or json
     */
    public Block assemble(Block block, Type target) {
        Block dictionaries = RowBlock.getRowFieldsFromBlock(block).getFirst();
        Shredding.Values values = value.binder().apply(block);
        BlockBuilder output = target.createBlockBuilder(null, block.getPositionCount());
        for (int position = 0; position < block.getPositionCount(); position++) {
            if (block.isNull(position)) {
                output.appendNull();
                continue;
            }
            checkArgument(!dictionaries.isNull(position), "a variant has no metadata");
            Variant variant = values.getOrNullValue(position, metadata(dictionaries, position));
            if (target instanceof VariantType) {
                target.writeObject(output, variant);
            } else {
                target.writeSlice(output, VariantJson.toJson(variant));
            }
        }
        return output.build();
    }

    public static Metadata metadata(Block dictionaries, int position) {
        Slice dictionary = VarbinaryType.VARBINARY.getSlice(dictionaries, position);
        return dictionary.equals(SHORT_EMPTY_METADATA) ? Metadata.EMPTY_METADATA : Metadata.from(dictionary);
    }
}
