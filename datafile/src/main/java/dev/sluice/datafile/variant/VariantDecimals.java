package dev.sluice.datafile.variant;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.spi.block.Block;
import io.trino.spi.block.VariantBlockBuilder;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.VariantType;
import io.trino.spi.variant.Header;
import io.trino.spi.variant.Header.BasicType;
import io.trino.spi.variant.Header.PrimitiveType;
import io.trino.spi.variant.Metadata;
import io.trino.spi.variant.Variant;
import io.trino.spi.variant.VariantEncoder;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.stream.IntStream;

/**
 * Decimals inside variants. Spark rejects one whose scale is past the precision of its width, while Trino chooses the
 * width by the digits alone: it puts 0.0000000001 in four bytes.
 */
public final class VariantDecimals {
    private static final int MAX_DECIMAL4_DIGITS = 9;
    private static final int MAX_DECIMAL8_DIGITS = 18;
    private static final byte DECIMAL4_HEADER = Header.primitiveHeader(PrimitiveType.DECIMAL4);
    private static final byte DECIMAL8_HEADER = Header.primitiveHeader(PrimitiveType.DECIMAL8);

    private VariantDecimals() {}

    /** The precision of the narrowest decimal type that holds the value. */
    static long digits(BigDecimal value) {
        return Math.max(value.precision() - Math.min((long) value.scale(), 0), value.scale());
    }

    static Variant encode(BigDecimal value) {
        int scale = Math.max(value.scale(), 0);
        BigInteger unscaled = value.setScale(scale).unscaledValue();
        long digits = digits(value);
        Slice data;
        if (digits <= MAX_DECIMAL4_DIGITS) {
            data = Slices.allocate(VariantEncoder.ENCODED_DECIMAL4_SIZE);
            VariantEncoder.encodeDecimal4(unscaled.intValueExact(), scale, data, 0);
        } else if (digits <= MAX_DECIMAL8_DIGITS) {
            data = Slices.allocate(VariantEncoder.ENCODED_DECIMAL8_SIZE);
            VariantEncoder.encodeDecimal8(unscaled.longValueExact(), scale, data, 0);
        } else {
            data = Slices.allocate(VariantEncoder.ENCODED_DECIMAL16_SIZE);
            VariantEncoder.encodeDecimal16(unscaled, scale, data, 0);
        }
        return Variant.from(Metadata.EMPTY_METADATA, data);
    }

    /** The same variants, with the decimals that are too narrow widened. Any other variant keeps its bytes. */
    public static Block widenNarrow(Block block) {
        int count = block.getPositionCount();
        if (IntStream.range(0, count)
                .noneMatch(position ->
                        !block.isNull(position) && hasNarrow(VariantType.VARIANT.getObject(block, position)))) {
            return block;
        }
        VariantBlockBuilder widened = VariantType.VARIANT.createBlockBuilder(null, count);
        for (int position = 0; position < count; position++) {
            if (block.isNull(position)) {
                widened.appendNull();
            } else {
                widened.writeEntry(widen(VariantType.VARIANT.getObject(block, position)));
            }
        }
        return widened.build();
    }

    private static Variant widen(Variant variant) {
        if (!hasNarrow(variant)) {
            return variant;
        }
        if (variant.basicType() == BasicType.ARRAY) {
            return Variant.ofArray(
                    variant.arrayElements().map(VariantDecimals::widen).toList());
        }
        if (variant.basicType() == BasicType.OBJECT) {
            return Variant.ofObject(variant.objectFields()
                    .collect(toImmutableMap(
                            field -> variant.metadata().get(field.fieldId()), field -> widen(field.value()))));
        }
        return encode(variant.getDecimal());
    }

    private static boolean hasNarrow(Variant variant) {
        return switch (variant.basicType()) {
            case ARRAY ->
                mayHaveNarrow(variant.data()) && variant.arrayElements().anyMatch(VariantDecimals::hasNarrow);
            case OBJECT ->
                mayHaveNarrow(variant.data()) && variant.objectValues().anyMatch(VariantDecimals::hasNarrow);
            case PRIMITIVE -> variant.data().length() > 1 && startsNarrow(variant.data(), 0);
            case SHORT_STRING -> false;
        };
    }

    /** A scan of the bytes spares nearly all values a walk of their tree. */
    private static boolean mayHaveNarrow(Slice data) {
        for (int offset = 0; offset < data.length() - 1; offset++) {
            if (startsNarrow(data, offset)) {
                return true;
            }
        }
        return false;
    }

    private static boolean startsNarrow(Slice data, int offset) {
        byte header = data.getByte(offset);
        if (header != DECIMAL4_HEADER && header != DECIMAL8_HEADER) {
            return false;
        }
        int scale = data.getByte(offset + 1);
        return scale > (header == DECIMAL4_HEADER ? MAX_DECIMAL4_DIGITS : MAX_DECIMAL8_DIGITS)
                && scale <= Decimals.MAX_PRECISION;
    }
}
