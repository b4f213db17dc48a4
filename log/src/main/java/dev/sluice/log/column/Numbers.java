package dev.sluice.log.column;

import static io.airlift.slice.SizeOf.instanceSize;
import static io.airlift.slice.SizeOf.sizeOf;

import com.google.common.primitives.Longs;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import jakarta.annotation.Nullable;
import java.util.List;
import java.util.function.ToLongFunction;

/** An immutable column of longs that takes no more room than their spread needs. */
public final class Numbers {
    private static final long INSTANCE_SIZE = instanceSize(Numbers.class);

    private final long base;
    private final @Nullable int[] offsets;
    private final @Nullable long[] values;

    private Numbers(long base, @Nullable int[] offsets, @Nullable long[] values) {
        this.base = base;
        this.offsets = offsets;
        this.values = values;
    }

    /** Takes the array over. */
    public static Numbers of(long[] values) {
        long min = Longs.min(values);
        long spread = Longs.max(values) - min;
        if (spread == 0) {
            return new Numbers(min, null, null);
        }
        if (spread < 0 || spread > Integer.MAX_VALUE) {
            return new Numbers(0, null, values);
        }
        int[] offsets = new int[values.length];
        for (int i = 0; i < values.length; i++) {
            offsets[i] = (int) (values[i] - min);
        }
        return new Numbers(min, offsets, null);
    }

    public static <T> Numbers of(List<T> items, ToLongFunction<T> value) {
        long[] values = new long[items.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = value.applyAsLong(items.get(i));
        }
        return of(values);
    }

    public long get(int position) {
        if (values != null) {
            return values[position];
        }
        return offsets == null ? base : base + offsets[position];
    }

    public void writeTo(SliceOutput output) {
        output.writeLong(base);
        output.writeInt(offsets == null ? 0 : offsets.length);
        if (offsets != null) {
            output.writeInts(offsets);
        }
        ColumnBytes.write(output, values == null ? new long[0] : values);
    }

    public static Numbers readFrom(SliceInput input) {
        long base = input.readLong();
        int[] offsets = new int[input.readInt()];
        input.readInts(offsets);
        long[] values = ColumnBytes.readLongs(input);
        return new Numbers(base, offsets.length == 0 ? null : offsets, values.length == 0 ? null : values);
    }

    public long retainedBytes() {
        return INSTANCE_SIZE + sizeOf(offsets) + sizeOf(values);
    }
}
