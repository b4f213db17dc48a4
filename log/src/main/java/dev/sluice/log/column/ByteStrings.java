package dev.sluice.log.column;

import static io.airlift.slice.SizeOf.instanceSize;
import static io.airlift.slice.SizeOf.sizeOf;
import static java.lang.Math.toIntExact;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** An immutable column of byte strings in one array. */
public final class ByteStrings {
    private static final long INSTANCE_SIZE = instanceSize(ByteStrings.class);

    private final byte[] bytes;
    private final Numbers offsets;

    ByteStrings(byte[] bytes, Numbers offsets) {
        this.bytes = bytes;
        this.offsets = offsets;
    }

    public static ByteStrings of(byte[][] values) {
        long[] offsets = new long[values.length + 1];
        for (int i = 0; i < values.length; i++) {
            offsets[i + 1] = offsets[i] + values[i].length;
        }
        byte[] bytes = new byte[toIntExact(offsets[values.length])];
        for (int i = 0; i < values.length; i++) {
            System.arraycopy(values[i], 0, bytes, (int) offsets[i], values[i].length);
        }
        return new ByteStrings(bytes, Numbers.of(offsets));
    }

    public static <T> ByteStrings ofText(List<T> items, Function<T, String> text) {
        byte[][] values = new byte[items.size()][];
        for (int i = 0; i < values.length; i++) {
            values[i] = text.apply(items.get(i)).getBytes(UTF_8);
        }
        return of(values);
    }

    /** The array behind all values, for reading in place. It must not be changed. */
    public byte[] array() {
        return bytes;
    }

    public int start(int position) {
        return (int) offsets.get(position);
    }

    public int length(int position) {
        return start(position + 1) - start(position);
    }

    public byte[] bytes(int position) {
        return Arrays.copyOfRange(bytes, start(position), start(position + 1));
    }

    public String text(int position) {
        return new String(bytes, start(position), length(position), UTF_8);
    }

    public int compare(int position, byte[] other) {
        return Arrays.compareUnsigned(bytes, start(position), start(position + 1), other, 0, other.length);
    }

    Numbers offsets() {
        return offsets;
    }

    public void writeTo(SliceOutput output) {
        ColumnBytes.write(output, bytes);
        offsets.writeTo(output);
    }

    public static ByteStrings readFrom(SliceInput input) {
        return new ByteStrings(ColumnBytes.readBytes(input), Numbers.readFrom(input));
    }

    public long retainedBytes() {
        return INSTANCE_SIZE + sizeOf(bytes) + offsets.retainedBytes();
    }
}
