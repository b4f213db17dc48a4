package dev.sluice.log.column;

import static io.airlift.slice.SizeOf.instanceSize;
import static io.airlift.slice.SizeOf.sizeOf;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import java.util.Arrays;
import java.util.List;

/** An immutable column of texts that start and end alike, as the names of one writer's files do. Those ends are held once. */
public final class SimilarStrings {
    private static final long INSTANCE_SIZE = instanceSize(SimilarStrings.class);

    private final byte[] prefix;
    private final byte[] suffix;
    private final ByteStrings middles;

    /** @param texts not empty */
    public SimilarStrings(List<String> texts) {
        byte[][] values = texts.stream().map(text -> text.getBytes(UTF_8)).toArray(byte[][]::new);
        byte[] first = values[0];
        int start = first.length;
        for (byte[] value : values) {
            int mismatch = Arrays.mismatch(first, 0, start, value, 0, Math.min(start, value.length));
            start = mismatch < 0 ? start : mismatch;
        }
        int end = first.length - start;
        for (byte[] value : values) {
            end = Math.min(end, value.length - start);
            while (!Arrays.equals(first, first.length - end, first.length, value, value.length - end, value.length)) {
                end--;
            }
        }
        this.prefix = Arrays.copyOf(first, start);
        this.suffix = Arrays.copyOfRange(first, first.length - end, first.length);
        for (int index = 0; index < values.length; index++) {
            values[index] = Arrays.copyOfRange(values[index], start, values[index].length - end);
        }
        this.middles = ByteStrings.of(values);
    }

    /** Reads what {@link #writeTo} wrote. */
    public SimilarStrings(SliceInput input) {
        this.prefix = ColumnBytes.readBytes(input);
        this.suffix = ColumnBytes.readBytes(input);
        this.middles = ByteStrings.readFrom(input);
    }

    public void writeTo(SliceOutput output) {
        ColumnBytes.write(output, prefix);
        ColumnBytes.write(output, suffix);
        middles.writeTo(output);
    }

    public String text(int position) {
        int length = middles.length(position);
        byte[] text = Arrays.copyOf(prefix, prefix.length + length + suffix.length);
        System.arraycopy(middles.array(), middles.start(position), text, prefix.length, length);
        System.arraycopy(suffix, 0, text, prefix.length + length, suffix.length);
        return new String(text, UTF_8);
    }

    public long retainedBytes() {
        return INSTANCE_SIZE + sizeOf(prefix) + sizeOf(suffix) + middles.retainedBytes();
    }
}
