package dev.sluice.log.parquet.encode;

import static io.airlift.slice.SizeOf.sizeOf;

import io.airlift.slice.Slice;
import io.airlift.slice.SliceOutput;
import io.airlift.slice.Slices;
import io.airlift.slice.XxHash64;
import io.trino.spi.block.Int128ArrayBlock;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.type.Int128;
import java.util.Arrays;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.io.api.Binary;

/** Strings, binaries and long decimals, end to end. */
final class BytesList implements ValueList {
    /** Of a decimal; zero for values of any length. */
    private final int fixedLength;

    private byte[] bytes = new byte[0];
    private Slice slice = Slices.EMPTY_SLICE;
    private int[] offsets = new int[1];
    private int size;

    BytesList(int fixedLength) {
        this.fixedLength = fixedLength;
    }

    @Override
    public void add(ValueBlock block, int[] positions) {
        if (block instanceof Int128ArrayBlock decimals) {
            for (int position : positions) {
                add(decimals.getInt128(position).toBigEndianBytes(), Int128.SIZE - fixedLength, fixedLength);
            }
            return;
        }
        VariableWidthBlock strings = (VariableWidthBlock) block;
        byte[] source = strings.getRawSlice().byteArray();
        int sourceStart = strings.getRawSlice().byteArrayOffset();
        int[] bounds = strings.getRawOffsets();
        int base = strings.getRawArrayBase();
        for (int position : positions) {
            int start = bounds[base + position];
            add(source, sourceStart + start, bounds[base + position + 1] - start);
        }
    }

    @Override
    public void add(ValueList other, int index) {
        BytesList list = (BytesList) other;
        add(list.bytes, list.offsets[index], list.length(index));
    }

    private void add(byte[] source, int start, int length) {
        int end = Math.addExact(offsets[size], length);
        if (end > bytes.length) {
            bytes = Arrays.copyOf(bytes, ValueList.grown(bytes.length, end));
            slice = Slices.wrappedBuffer(bytes);
        }
        if (size + 1 == offsets.length) {
            offsets = Arrays.copyOf(offsets, ValueList.grown(offsets.length, size + 2));
        }
        System.arraycopy(source, start, bytes, offsets[size], length);
        offsets[++size] = end;
    }

    private int length(int index) {
        return offsets[index + 1] - offsets[index];
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public void truncate(int newSize) {
        size = newSize;
    }

    @Override
    public int hash(int index) {
        return (int) XxHash64.hash(slice, offsets[index], length(index));
    }

    @Override
    public boolean isSame(int index, ValueList other, int otherIndex) {
        BytesList list = (BytesList) other;
        return Arrays.equals(
                bytes,
                offsets[index],
                offsets[index + 1],
                list.bytes,
                list.offsets[otherIndex],
                list.offsets[otherIndex + 1]);
    }

    @Override
    public int plainBytes() {
        return offsets[size] + (fixedLength > 0 ? 0 : size * Integer.BYTES);
    }

    @Override
    public int plainBytes(int index) {
        return length(index) + (fixedLength > 0 ? 0 : Integer.BYTES);
    }

    @Override
    public Encoding write(SliceOutput output, boolean deltas) {
        if (fixedLength > 0) {
            output.writeBytes(bytes, 0, offsets[size]);
            return Encoding.PLAIN;
        }
        if (deltas && size > 0) {
            long[] lengths = new long[size];
            for (int index = 0; index < size; index++) {
                lengths[index] = length(index);
            }
            DeltaPacking.write(lengths, size, false, output);
            output.writeBytes(bytes, 0, offsets[size]);
            return Encoding.DELTA_LENGTH_BYTE_ARRAY;
        }
        for (int index = 0; index < size; index++) {
            output.writeInt(length(index));
            output.writeBytes(bytes, offsets[index], length(index));
        }
        return Encoding.PLAIN;
    }

    @Override
    public void addTo(Statistics<?> statistics) {
        if (size == 0) {
            return;
        }
        int min = 0;
        int max = 0;
        for (int index = 1; index < size; index++) {
            if (compare(index, min) < 0) {
                min = index;
            } else if (compare(index, max) > 0) {
                max = index;
            }
        }
        statistics.updateStats(binary(min));
        statistics.updateStats(binary(max));
    }

    private int compare(int left, int right) {
        // A decimal's first byte has its sign.
        if (fixedLength > 0 && bytes[offsets[left]] != bytes[offsets[right]]) {
            return Byte.compare(bytes[offsets[left]], bytes[offsets[right]]);
        }
        return Arrays.compareUnsigned(
                bytes, offsets[left], offsets[left + 1], bytes, offsets[right], offsets[right + 1]);
    }

    @Override
    public void addTo(BloomFilter filter) {
        for (int index = 0; index < size; index++) {
            filter.insertHash(XxHash64.hash(slice, offsets[index], length(index)));
        }
    }

    private Binary binary(int index) {
        return Binary.fromConstantByteArray(Arrays.copyOfRange(bytes, offsets[index], offsets[index + 1]));
    }

    @Override
    public long retainedBytes() {
        return sizeOf(bytes) + sizeOf(offsets);
    }
}
