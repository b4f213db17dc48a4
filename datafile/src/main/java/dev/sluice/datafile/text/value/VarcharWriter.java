package dev.sluice.datafile.text.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.VariableWidthBlockBuilder;
import io.trino.spi.type.VarcharType;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetEncoder;
import org.jspecify.annotations.Nullable;

final class VarcharWriter implements ScalarWriter {
    /** A longer value gets a buffer of its own, so that no column holds on to much. */
    private static final int MAX_KEPT_BYTES = 4 << 10;

    private static final int MAX_BYTES_PER_CHAR = 3;

    private final int maxLength;
    private final CharsetEncoder encoder = UTF_8.newEncoder();
    private byte[] kept = {};

    VarcharWriter(VarcharType type) {
        maxLength = type.getLength().orElse(Integer.MAX_VALUE);
    }

    @Override
    public @Nullable Misfit write(char[] text, int from, int to, BlockBuilder output) {
        int length = to - from;
        if (length > maxLength && Character.codePointCount(text, from, length) > maxLength) {
            return Misfit.LOSSY;
        }
        byte[] bytes = buffer(length * MAX_BYTES_PER_CHAR);
        int allBits = 0;
        for (int index = 0; index < length; index++) {
            char next = text[from + index];
            allBits |= next;
            bytes[index] = (byte) next;
        }
        if (allBits > Ascii.MAX) {
            ByteBuffer encoded = ByteBuffer.wrap(bytes);
            if (encoder.reset()
                    .encode(CharBuffer.wrap(text, from, length), encoded, true)
                    .isError()) {
                return Misfit.BROKEN_TEXT;
            }
            length = encoded.position();
        }
        ((VariableWidthBlockBuilder) output).writeEntry(bytes, 0, length);
        return null;
    }

    private byte[] buffer(int size) {
        if (size > MAX_KEPT_BYTES) {
            return new byte[size];
        }
        if (size > kept.length) {
            kept = new byte[2 * size];
        }
        return kept;
    }
}
