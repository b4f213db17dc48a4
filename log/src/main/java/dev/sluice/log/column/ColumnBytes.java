package dev.sluice.log.column;

import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import java.util.BitSet;

/** Arrays as bytes for this process's own disk, each behind its length. The caller checks the bytes before it reads them. */
public final class ColumnBytes {
    private ColumnBytes() {}

    public static void write(SliceOutput output, byte[] bytes) {
        output.writeInt(bytes.length);
        output.writeBytes(bytes);
    }

    public static byte[] readBytes(SliceInput input) {
        byte[] bytes = new byte[input.readInt()];
        input.readBytes(bytes);
        return bytes;
    }

    public static void write(SliceOutput output, long[] values) {
        output.writeInt(values.length);
        output.writeLongs(values);
    }

    public static long[] readLongs(SliceInput input) {
        long[] values = new long[input.readInt()];
        input.readLongs(values);
        return values;
    }

    public static void write(SliceOutput output, BitSet bits) {
        write(output, bits.toLongArray());
    }

    public static BitSet readBits(SliceInput input) {
        return BitSet.valueOf(readLongs(input));
    }
}
