package dev.sluice.datafile.path;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.variant.VariantUtils.readOffset;

import dev.sluice.log.schema.VariantPath;
import io.airlift.slice.Slice;
import io.trino.spi.variant.Header;
import io.trino.spi.variant.Header.BasicType;
import io.trino.spi.variant.Variant;
import io.trino.spi.variant.VariantDecoder;
import jakarta.annotation.Nullable;
import java.util.stream.IntStream;

/** Takes the steps of a path through a binary value. */
final class PathWalk {
    private final boolean subscripts;
    private final Slice[] keys;
    private final int[] indexes;

    /** @param firstStep those before it have been taken */
    PathWalk(VariantPath path, int firstStep) {
        this.subscripts = path.subscripts();
        this.keys = path.steps().stream()
                .skip(firstStep)
                .map(step -> utf8Slice(step))
                .toArray(Slice[]::new);
        this.indexes = IntStream.range(firstStep, path.steps().size())
                .map(step -> path.index(step).orElse(-1))
                .toArray();
    }

    /** Null if there is none. */
    @Nullable
    Variant value(@Nullable Variant start) {
        Variant value = start;
        for (int step = 0; step < keys.length && value != null; step++) {
            value = switch (value.basicType()) {
                case OBJECT -> member(value, keys[step]);
                case ARRAY ->
                    indexes[step] >= 0 && indexes[step] < value.getArrayLength()
                            ? value.getArrayElement(indexes[step])
                            : null;
                case PRIMITIVE, SHORT_STRING -> null;
            };
        }
        return value;
    }

    /** The value that a subscript fails on; null if there is none. */
    @Nullable
    Variant obstacle(@Nullable Variant start) {
        Variant value = start;
        for (int step = 0; step < keys.length && value != null; step++) {
            if (value.basicType() != BasicType.OBJECT) {
                return value;
            }
            value = step + 1 < keys.length ? member(value, keys[step]) : null;
        }
        return null;
    }

    private @Nullable Variant member(Variant object, Slice key) {
        return subscripts ? object.getObjectField(key).orElse(null) : lastMember(object, key);
    }

    /** Finds what the object's JSON shows: the last of equal keys, in whatever order its writer sorted them. */
    private static @Nullable Variant lastMember(Variant object, Slice key) {
        Slice data = object.data();
        byte header = data.getByte(0);
        int count = object.getObjectFieldCount();
        int idSize = Header.objectFieldIdSize(header);
        int offsetSize = Header.objectFieldOffsetSize(header);
        int ids = 1 + (Header.objectIsLarge(header) ? Integer.BYTES : 1);
        int offsets = ids + count * idSize;
        for (int field = count - 1; field >= 0; field--) {
            if (object.metadata()
                    .get(readOffset(data, ids + field * idSize, idSize))
                    .equals(key)) {
                int start =
                        offsets + (count + 1) * offsetSize + readOffset(data, offsets + field * offsetSize, offsetSize);
                return Variant.from(object.metadata(), data.slice(start, VariantDecoder.valueSize(data, start)));
            }
        }
        return null;
    }
}
