package dev.sluice.datafile.path;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.DoubleType.DOUBLE;

import dev.sluice.datafile.column.Conversion;
import dev.sluice.datafile.column.LeafRead;
import dev.sluice.datafile.footer.FileField;
import dev.sluice.datafile.footer.SchemaMismatchException;
import dev.sluice.datafile.variant.Shredding;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.VariantCasts;
import dev.sluice.log.schema.VariantPath.Form;
import io.airlift.slice.SliceUtf8;
import io.trino.spi.block.Block;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.block.IntArrayBlock;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Type;
import io.trino.spi.variant.Metadata;
import io.trino.spi.variant.Variant;
import jakarta.annotation.Nullable;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;

/** Turns the blocks of a typed leaf into those of its path, if it can without a look at each row. It serves one reader. */
final class TypedValues {
    /** A double holds the powers of ten up to this one exactly. */
    private static final int MAX_EXACT_SCALE = 22;

    private final FileField leaf;
    private final Shredding shredding;
    private final Type stored;
    private final PathOutput output;
    private final boolean holdsIntegers;
    private final boolean holdsStrings;
    private final NumberDictionary numbers;
    private final LastResult<Boolean> isUtf8 = new LastResult<>(TypedValues::isUtf8);
    private final LastResult<Block> dictionaries = new LastResult<>(this::convertEach);

    TypedValues(FileField leaf, PathOutput output) {
        this.leaf = leaf;
        this.shredding = Shredding.ofTyped(leaf);
        this.stored = shredding.field().getType();
        this.output = output;
        LogicalTypeAnnotation annotation = leaf.primitiveType().getLogicalTypeAnnotation();
        this.holdsIntegers =
                stored.equals(BIGINT) && (annotation == null || annotation instanceof IntLogicalTypeAnnotation);
        this.holdsStrings = annotation instanceof StringLogicalTypeAnnotation;
        this.numbers = new NumberDictionary(output);
    }

    Block convert(Block block) {
        Form form = output.path().form();
        Optional<DeltaType> cast = output.path().cast();
        if (cast.isPresent() && castsAll(block, cast.get())) {
            return form == Form.CAST ? castAll(block, cast.get()) : output.nulls(block.getPositionCount());
        }
        if (form == Form.TEXT && cast.isEmpty() && castsAll(block, DeltaPrimitive.STRING)) {
            return block;
        }
        if (form != Form.CAST && NumberDictionary.takes(block, stored)) {
            return numbers.encode(block, stored, variants(block)).orElseGet(() -> convertEach(block));
        }
        return block instanceof DictionaryBlock encoded
                ? encoded.createProjection(dictionaries.of(encoded.getDictionary()))
                : convertEach(block);
    }

    /** For the bounds of a cast; empty if it converts none of the leaf's values. */
    Optional<LeafRead> asLeafRead() {
        DeltaType type = output.path().type();
        Conversion strict = block -> {
            if (!castsAll(block, type)) {
                throw new SchemaMismatchException("%s holds a value that is no %s".formatted(leaf, type.shortName()));
            }
            return castAll(block, type);
        };
        return Optional.of(new LeafRead(stored, strict)).filter(_ -> castsSome(type));
    }

    private boolean castsSome(DeltaType type) {
        return switch (type) {
            case DeltaPrimitive.STRING -> holdsStrings;
            case DeltaPrimitive.BOOLEAN -> stored.equals(BOOLEAN);
            case DeltaPrimitive.DOUBLE -> holdsIntegers || stored.equals(DOUBLE) || stored instanceof DecimalType;
            default -> holdsIntegers;
        };
    }

    private boolean castsAll(Block block, DeltaType type) {
        return castsSome(type)
                && switch (type) {
                    case DeltaPrimitive.STRING -> isUtf8.of(block.getUnderlyingValueBlock());
                    case DeltaPrimitive.BYTE, DeltaPrimitive.SHORT, DeltaPrimitive.INTEGER -> fitsAll(block, type);
                    default -> true;
                };
    }

    private static boolean fitsAll(Block block, DeltaType type) {
        for (int position = 0; position < block.getPositionCount(); position++) {
            if (!block.isNull(position) && !VariantCasts.fits(BIGINT.getLong(block, position), type)) {
                return false;
            }
        }
        return true;
    }

    private Block castAll(Block block, DeltaType type) {
        if (holdsStrings || stored.equals(output.type())) {
            return block;
        }
        if (type == DeltaPrimitive.INTEGER) {
            return Conversion.of(LongArrayBlock.class, TypedValues::toInts).apply(block);
        }
        if (type == DeltaPrimitive.DOUBLE && stored.getJavaType() == long.class) {
            int scale = stored instanceof DecimalType decimal ? decimal.getScale() : 0;
            double divisor = BigDecimal.TEN.pow(scale).doubleValue();
            // One division of two exact doubles rounds as parsing the digits does.
            return Conversion.ofLongs(digits -> Double.doubleToLongBits(
                            scale <= MAX_EXACT_SCALE && Math.abs((double) digits) < 0x1p53
                                    ? (double) digits / divisor
                                    : BigDecimal.valueOf(digits, scale).doubleValue()))
                    .apply(block);
        }
        return convertEach(block);
    }

    private static Block toInts(LongArrayBlock block) {
        int[] values = new int[block.getPositionCount()];
        for (int position = 0; position < values.length; position++) {
            values[position] = (int) block.getLong(position);
        }
        return new IntArrayBlock(values.length, Conversion.validity(block), values);
    }

    private Block convertEach(Block block) {
        return output.block(block.getPositionCount(), variants(block));
    }

    private IntFunction<Variant> variants(Block block) {
        Shredding.Values values = shredding.binder().apply(block);
        return position -> values.get(position, Metadata.EMPTY_METADATA);
    }

    private static boolean isUtf8(Block block) {
        VariableWidthBlock texts = (VariableWidthBlock) block;
        int last = texts.getPositionCount() - 1;
        if (last < 0) {
            return true;
        }
        int start = texts.getRawSliceOffset(0);
        int end = texts.getRawSliceOffset(last) + texts.getSliceLength(last);
        return SliceUtf8.isAscii(texts.getRawSlice().slice(start, end - start))
                || IntStream.rangeClosed(0, last).allMatch(position -> VariantCasts.isUtf8(texts.getSlice(position)));
    }

    /** Spares the pages that share a dictionary all but the first look at it. */
    private static final class LastResult<V> {
        private final Function<Block, V> function;
        private @Nullable Block key;
        private @Nullable V result;

        LastResult(Function<Block, V> function) {
            this.function = function;
        }

        V of(Block current) {
            if (current != key) {
                result = function.apply(current);
                key = current;
            }
            return result;
        }
    }
}
