package dev.sluice.log.parquet.encode;

import static io.airlift.slice.SizeOf.sizeOf;

import io.airlift.slice.SliceOutput;
import io.trino.spi.block.ByteArrayBlock;
import io.trino.spi.block.IntArrayBlock;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.ShortArrayBlock;
import io.trino.spi.block.ValueBlock;
import java.util.Arrays;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Integers, booleans and the bits of floating-point numbers. */
final class NumberList implements ValueList {
    /** Below this, the header and the padding of deltas outweigh what they save. */
    private static final int MIN_VALUES_FOR_DELTAS = 64;

    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private final PrimitiveTypeName type;
    private final boolean isWide;
    private long[] values = new long[0];
    private int size;

    NumberList(PrimitiveTypeName type) {
        this.type = type;
        this.isWide = type == PrimitiveTypeName.INT64 || type == PrimitiveTypeName.DOUBLE;
    }

    @Override
    public void add(ValueBlock block, int[] positions) {
        makeRoom(positions.length);
        int next = size;
        switch (block) {
            case LongArrayBlock longs -> {
                for (int position : positions) {
                    values[next++] = longs.getLong(position);
                }
            }
            case IntArrayBlock ints -> {
                for (int position : positions) {
                    values[next++] = ints.getInt(position);
                }
            }
            case ShortArrayBlock shorts -> {
                for (int position : positions) {
                    values[next++] = shorts.getShort(position);
                }
            }
            case ByteArrayBlock bytes -> {
                for (int position : positions) {
                    values[next++] = bytes.getByte(position);
                }
            }
            default -> throw new IllegalArgumentException("%s holds no %s".formatted(block, type));
        }
        size = next;
    }

    @Override
    public void add(ValueList other, int index) {
        makeRoom(1);
        values[size++] = ((NumberList) other).values[index];
    }

    private void makeRoom(int count) {
        if (size + count > values.length) {
            values = Arrays.copyOf(values, ValueList.grown(values.length, size + count));
        }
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
        long value = values[index];
        return (int) (((value ^ (value >>> Integer.SIZE)) * GOLDEN_RATIO) >>> Integer.SIZE);
    }

    @Override
    public boolean isSame(int index, ValueList other, int otherIndex) {
        return values[index] == ((NumberList) other).values[otherIndex];
    }

    @Override
    public int plainBytes() {
        if (type == PrimitiveTypeName.BOOLEAN) {
            return Math.ceilDiv(size, Byte.SIZE);
        }
        return size * plainBytes(0);
    }

    @Override
    public int plainBytes(int index) {
        return isWide ? Long.BYTES : Integer.BYTES;
    }

    @Override
    public Encoding write(SliceOutput output, boolean deltas) {
        boolean isInteger = type == PrimitiveTypeName.INT32 || type == PrimitiveTypeName.INT64;
        if (deltas && isInteger && size >= MIN_VALUES_FOR_DELTAS) {
            int start = output.size();
            DeltaPacking.write(values, size, isWide, output);
            // Wide values, such as hashes, are left in whole bytes, where the codec can still find those that repeat.
            if (output.size() - start < plainBytes() - plainBytes() / 4) {
                return Encoding.DELTA_BINARY_PACKED;
            }
            output.reset(start);
        }
        if (type == PrimitiveTypeName.BOOLEAN) {
            writeBits(output);
        } else if (isWide) {
            output.writeLongs(values, 0, size);
        } else {
            for (int index = 0; index < size; index++) {
                output.writeInt((int) values[index]);
            }
        }
        return Encoding.PLAIN;
    }

    private void writeBits(SliceOutput output) {
        byte[] bits = new byte[plainBytes()];
        for (int index = 0; index < size; index++) {
            bits[index / Byte.SIZE] |= (byte) ((values[index] == 0 ? 0 : 1) << (index % Byte.SIZE));
        }
        output.writeBytes(bits);
    }

    @Override
    public void addTo(Statistics<?> statistics) {
        if (type == PrimitiveTypeName.FLOAT || type == PrimitiveTypeName.DOUBLE) {
            // Their bits are not in their order.
            for (int index = 0; index < size; index++) {
                include(values[index], statistics);
            }
        } else if (size > 0) {
            long min = values[0];
            long max = values[0];
            for (int index = 1; index < size; index++) {
                min = Math.min(min, values[index]);
                max = Math.max(max, values[index]);
            }
            include(min, statistics);
            include(max, statistics);
        }
    }

    private void include(long value, Statistics<?> statistics) {
        switch (type) {
            case BOOLEAN -> statistics.updateStats(value != 0);
            case INT32 -> statistics.updateStats(Math.toIntExact(value));
            case FLOAT -> statistics.updateStats(Float.intBitsToFloat((int) value));
            case DOUBLE -> statistics.updateStats(Double.longBitsToDouble(value));
            default -> statistics.updateStats(value);
        }
    }

    @Override
    public void addTo(BloomFilter filter) {
        for (int index = 0; index < size; index++) {
            filter.insertHash(isWide ? filter.hash(values[index]) : filter.hash((int) values[index]));
        }
    }

    @Override
    public long retainedBytes() {
        return sizeOf(values);
    }
}
