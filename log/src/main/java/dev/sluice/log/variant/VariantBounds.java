package dev.sluice.log.variant;

import dev.sluice.log.text.Z85;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.spi.variant.Header;
import io.trino.spi.variant.Metadata;
import io.trino.spi.variant.Variant;
import io.trino.spi.variant.VariantDecoder;
import io.trino.spi.variant.VariantUtils;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/** The minimums or the maximums of a variant column in one file: a variant object whose keys are {@link #path paths}. */
public final class VariantBounds {
    private VariantBounds() {}

    /** The normalized path of RFC 9535, such as {@code $['a']['b']}. */
    public static String path(List<String> keys) {
        StringBuilder path = new StringBuilder("$");
        for (String key : keys) {
            path.append("['");
            key.chars().forEach(character -> path.append(escape((char) character)));
            path.append("']");
        }
        return path.toString();
    }

    private static String escape(char character) {
        return switch (character) {
            case '\'', '\\' -> "\\" + character;
            case '\b' -> "\\b";
            case '\f' -> "\\f";
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            default -> character < ' ' ? "\\u%04x".formatted((int) character) : String.valueOf(character);
        };
    }

    /** The text that JSON statistics hold. */
    public static String encode(Variant bounds) {
        return encode(bounds.metadata().toSlice(), bounds.data());
    }

    public static String encode(Slice metadata, Slice value) {
        int padded = Math.ceilDiv(metadata.length() + value.length(), Integer.BYTES) * Integer.BYTES;
        return Z85.encode(ByteBuffer.allocate(padded)
                .put(metadata.toByteBuffer())
                .put(value.toByteBuffer())
                .rewind());
    }

    /** Empty unless the text holds an object. Its fields are not checked. */
    public static Optional<Variant> decode(String text) {
        try {
            Slice bytes = Slices.wrappedHeapBuffer(Z85.decode(text));
            int valueStart = metadataSize(bytes);
            return Optional.of(Variant.from(
                            Metadata.from(bytes.slice(0, valueStart)),
                            bytes.slice(valueStart, VariantDecoder.valueSize(bytes, valueStart))))
                    .filter(bounds -> bounds.basicType() == Header.BasicType.OBJECT);
        } catch (IllegalArgumentException | IndexOutOfBoundsException _) {
            return Optional.empty();
        }
    }

    /** A header, the number of keys, one more offset than that, and as many bytes as the last offset says. */
    private static int metadataSize(Slice bytes) {
        int offsetSize = Header.metadataOffsetSize(bytes.getByte(0));
        int lastOffset = 1 + offsetSize * (1 + VariantUtils.readOffset(bytes, 1, offsetSize));
        return lastOffset + offsetSize + VariantUtils.readOffset(bytes, lastOffset, offsetSize);
    }
}
