package dev.sluice.datafile.path;

import static io.trino.spi.type.VarcharType.VARCHAR;
import static io.trino.spi.type.VariantType.VARIANT;

import dev.sluice.datafile.variant.VariantJson;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.schema.VariantCasts;
import dev.sluice.log.schema.VariantPath;
import dev.sluice.log.schema.VariantPath.Form;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import io.trino.spi.variant.Header.BasicType;
import io.trino.spi.variant.Variant;
import jakarta.annotation.Nullable;
import java.util.function.IntFunction;

/** Puts the values of a path in its form. */
record PathOutput(VariantPath path, Type type) {
    PathOutput(VariantPath path, TypeMapping types) {
        this(
                path,
                switch (path.form()) {
                    // A block of json is one of text.
                    case TEXT, JSON -> VARCHAR;
                    case VARIANT, OBSTACLE -> VARIANT;
                    case CAST -> types.toTrino(path.type());
                });
    }

    /** Whether a variant null gives the same as a missing key. */
    boolean dropsNulls() {
        return path.form() == Form.TEXT || path.cast().isPresent();
    }

    Block nulls(int count) {
        return RunLengthEncodedBlock.create(type, null, count);
    }

    /** @param values gives null for a missing one */
    Block block(int count, IntFunction<Variant> values) {
        BlockBuilder output = type.createBlockBuilder(null, count);
        for (int position = 0; position < count; position++) {
            append(values.apply(position), output);
        }
        return output.build();
    }

    void append(@Nullable Variant value, BlockBuilder output) {
        TypeUtils.writeNativeValue(type, output, value == null ? null : convert(value));
    }

    private @Nullable Object convert(Variant value) {
        if (path.cast().isPresent()) {
            Object cast = VariantCasts.cast(value, path.cast().get());
            if (path.form() == Form.CAST) {
                return cast;
            }
            if (cast != null || value.isNull()) {
                return null;
            }
        }
        return switch (path.form()) {
            case TEXT -> VariantJson.toScalarText(value);
            case JSON -> VariantJson.toJson(value);
            // Only its type matters, and its elements may be without their keys' names.
            case OBSTACLE -> value.basicType() == BasicType.ARRAY ? Variant.EMPTY_ARRAY : value;
            case VARIANT, CAST -> value;
        };
    }
}
