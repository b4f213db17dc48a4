package dev.sluice.log.bounds;

import static io.airlift.slice.SizeOf.instanceSize;
import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import dev.sluice.log.column.ByteStrings;
import dev.sluice.log.column.ColumnBytes;
import dev.sluice.log.column.Numbers;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import jakarta.annotation.Nullable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.IntFunction;

/**
 * What is known of one column in each of a run of files, as {@link OrderKeys}. An unknown bound is the widest key.
 * One more position, {@link #summary()}, covers all the files.
 */
public final class ColumnBounds {
    public static final long UNKNOWN_COUNT = -1;

    /** Above every UTF-8 string and every decimal's key. */
    private static final byte[] HIGHEST = HexFormat.of().parseHex("ff".repeat(16));

    private static final byte[] LOWEST = new byte[0];
    private static final long INSTANCE_SIZE = instanceSize(ColumnBounds.class);

    private final DeltaType type;
    private final int count;
    private final BitSet allNull;
    private final BitSet wide;
    private final BitSet doubtful;
    private final Numbers nullCounts;
    private final @Nullable Numbers minNumbers;
    private final @Nullable Numbers maxNumbers;
    private final @Nullable ByteStrings minBytes;
    private final @Nullable ByteStrings maxBytes;

    private ColumnBounds(Builder builder) {
        type = builder.type;
        count = builder.count;
        allNull = builder.allNull;
        wide = builder.wide;
        doubtful = builder.doubtful;
        nullCounts = Numbers.of(builder.nullCounts);
        boolean numbers = builder.kind == OrderKeys.Kind.NUMBER;
        boolean bytes = builder.kind == OrderKeys.Kind.BYTES;
        minNumbers = numbers ? Numbers.of(builder.minNumbers) : null;
        maxNumbers = numbers ? Numbers.of(builder.maxNumbers) : null;
        minBytes = bytes ? ByteStrings.of(builder.minBytes) : null;
        maxBytes = bytes ? ByteStrings.of(builder.maxBytes) : null;
    }

    /** Reads what {@link #writeTo} wrote. */
    public ColumnBounds(DeltaType type, SliceInput input) {
        this.type = type;
        count = input.readInt();
        allNull = ColumnBytes.readBits(input);
        wide = ColumnBytes.readBits(input);
        doubtful = ColumnBytes.readBits(input);
        nullCounts = Numbers.readFrom(input);
        boolean numbers = input.readBoolean();
        boolean bytes = input.readBoolean();
        minNumbers = numbers ? Numbers.readFrom(input) : null;
        maxNumbers = numbers ? Numbers.readFrom(input) : null;
        minBytes = bytes ? ByteStrings.readFrom(input) : null;
        maxBytes = bytes ? ByteStrings.readFrom(input) : null;
    }

    public void writeTo(SliceOutput output) {
        output.writeInt(count);
        ColumnBytes.write(output, allNull);
        ColumnBytes.write(output, wide);
        ColumnBytes.write(output, doubtful);
        nullCounts.writeTo(output);
        output.writeBoolean(minNumbers != null);
        output.writeBoolean(minBytes != null);
        if (minNumbers != null) {
            minNumbers.writeTo(output);
            maxNumbers().writeTo(output);
        } else if (minBytes != null) {
            minBytes.writeTo(output);
            maxBytes().writeTo(output);
        }
    }

    public DeltaType type() {
        return type;
    }

    public int summary() {
        return count;
    }

    /** The same summary, without the files that it was made from. */
    public ColumnBounds onlySummary() {
        Builder summary = new Builder(type, hasKeys() ? OrderKeys.kind(type) : OrderKeys.Kind.NONE, 0);
        summary.nullCounts[0] = nullCount(count);
        summary.allNull.set(0, isAllNull(count));
        if (minNumbers != null) {
            summary.minNumbers[0] = minNumbers.get(count);
            summary.maxNumbers[0] = maxNumbers().get(count);
        } else if (minBytes != null) {
            summary.minBytes[0] = minBytes.bytes(count);
            summary.maxBytes[0] = maxBytes().bytes(count);
        }
        return new ColumnBounds(summary);
    }

    public boolean hasKeys() {
        return minNumbers != null || minBytes != null;
    }

    public boolean isAllNull(int position) {
        return allNull.get(position);
    }

    /** Counts deleted rows too, so under a deletion vector only zero is exact. */
    public long nullCount(int position) {
        return nullCounts.get(position);
    }

    /** Whether the statistics may describe other rows too: they say so, or the part that would say so is lost. */
    public boolean isWide(int position) {
        return wide.get(position);
    }

    public OrderKey key(int position, End end) {
        if (minNumbers != null) {
            return OrderKey.of((end == End.LOW ? minNumbers : maxNumbers()).get(position));
        }
        return minBytes == null ? end.limit() : OrderKey.of((end == End.LOW ? minBytes : maxBytes()).bytes(position));
    }

    /** Whether there is a bound, and it was widened by no more than every bound of its type is. */
    public boolean isRecorded(int position, End end) {
        if (!hasKeys() || isAllNull(position) || doubtful.get(position)) {
            return false;
        }
        if (minNumbers != null) {
            return end == End.LOW
                    ? minNumbers.get(position) != Long.MIN_VALUE
                    : maxNumbers().get(position) != Long.MAX_VALUE;
        }
        return end == End.LOW ? minBytes().length(position) > 0 : maxBytes().compare(position, HIGHEST) != 0;
    }

    public Numbers minNumbers() {
        return requireNonNull(minNumbers);
    }

    public Numbers maxNumbers() {
        return requireNonNull(maxNumbers);
    }

    public ByteStrings minBytes() {
        return requireNonNull(minBytes);
    }

    public ByteStrings maxBytes() {
        return requireNonNull(maxBytes);
    }

    /** A stored value at or below every value of the file. */
    public Optional<Object> min(int position) {
        if (!hasKeys() || isAllNull(position)) {
            return Optional.empty();
        }
        if (minNumbers != null) {
            return number(minNumbers.get(position), Long.MIN_VALUE);
        }
        boolean unknown = minBytes().length(position) == 0
                && (type instanceof DeltaDecimal || maxBytes().compare(position, HIGHEST) == 0);
        return unknown
                ? Optional.empty()
                : Optional.of(OrderKeys.stored(type, minBytes().bytes(position)));
    }

    /** A stored value at or above every value of the file, NaN aside. A string that may have been cut is given as cut. */
    public Optional<Object> max(int position) {
        if (!hasKeys() || isAllNull(position)) {
            return Optional.empty();
        }
        if (maxNumbers != null) {
            return number(maxNumbers.get(position), Long.MAX_VALUE);
        }
        byte[] key = maxBytes().bytes(position);
        if (Arrays.equals(key, HIGHEST)) {
            return Optional.empty();
        }
        boolean prefix = type == DeltaPrimitive.STRING && key.length > 0 && key[key.length - 1] == HIGHEST[0];
        return Optional.of(OrderKeys.stored(type, prefix ? Arrays.copyOf(key, key.length - 1) : key));
    }

    private Optional<Object> number(long key, long unknown) {
        return key == unknown ? Optional.empty() : Optional.of(OrderKeys.stored(type, key));
    }

    public long retainedBytes() {
        long keys = 0;
        if (minNumbers != null) {
            keys = minNumbers.retainedBytes() + maxNumbers().retainedBytes();
        } else if (minBytes != null) {
            keys = minBytes.retainedBytes() + maxBytes().retainedBytes();
        }
        return INSTANCE_SIZE
                + (allNull.size() + wide.size() + doubtful.size()) / Byte.SIZE
                + nullCounts.retainedBytes()
                + keys;
    }

    /** Bounds for positions that each hold one stored value, or null. */
    public static ColumnBounds exact(DeltaType type, int count, IntFunction<Object> values) {
        Builder builder = new Builder(type, OrderKeys.kind(type), count);
        for (int position = 0; position < count; position++) {
            Object value = values.apply(position);
            if (value == null) {
                builder.setAllNull(position);
            } else {
                builder.setNullCount(position, 0);
                builder.setMin(position, value);
                builder.setMax(position, value);
            }
        }
        return builder.build();
    }

    /** Nothing is known of any position at first. */
    public static Builder builder(DeltaType type, int count) {
        return new Builder(type, OrderKeys.kind(type), count);
    }

    public static final class Builder {
        private final DeltaType type;
        private final OrderKeys.Kind kind;
        private final int count;
        private final BitSet allNull = new BitSet();
        private final BitSet wide = new BitSet();
        private final BitSet doubtful = new BitSet();
        private final long[] nullCounts;
        private final long[] minNumbers;
        private final long[] maxNumbers;
        private final byte[][] minBytes;
        private final byte[][] maxBytes;

        Builder(DeltaType type, OrderKeys.Kind kind, int count) {
            this.type = type;
            this.kind = kind;
            this.count = count;
            nullCounts = new long[count + 1];
            minNumbers = new long[kind == OrderKeys.Kind.NUMBER ? count + 1 : 0];
            maxNumbers = new long[minNumbers.length];
            minBytes = new byte[kind == OrderKeys.Kind.BYTES ? count + 1 : 0][];
            maxBytes = new byte[minBytes.length][];
            for (int position = 0; position <= count; position++) {
                forget(position);
            }
        }

        void forget(int position) {
            nullCounts[position] = UNKNOWN_COUNT;
            if (kind == OrderKeys.Kind.NUMBER) {
                minNumbers[position] = Long.MIN_VALUE;
                maxNumbers[position] = Long.MAX_VALUE;
            } else if (kind == OrderKeys.Kind.BYTES) {
                minBytes[position] = LOWEST;
                maxBytes[position] = HIGHEST;
            }
        }

        /** For a type whose keys are numbers. */
        public void setKeys(int position, long min, long max) {
            if (min <= max) {
                minNumbers[position] = min;
                maxNumbers[position] = max;
            }
        }

        public void setMin(int position, Object stored) {
            if (kind == OrderKeys.Kind.NUMBER) {
                minNumbers[position] = OrderKeys.number(type, stored);
            } else if (kind == OrderKeys.Kind.BYTES) {
                minBytes[position] = OrderKeys.bytes(stored);
            }
        }

        public void setMax(int position, Object stored) {
            if (kind == OrderKeys.Kind.NUMBER) {
                maxNumbers[position] = OrderKeys.number(type, stored);
            } else if (kind == OrderKeys.Kind.BYTES) {
                maxBytes[position] = OrderKeys.bytes(stored);
            }
        }

        public void setNullCount(int position, long nulls) {
            nullCounts[position] = nulls;
        }

        void setWide(int position) {
            wide.set(position);
        }

        void setDoubtful(int position) {
            doubtful.set(position);
        }

        public void setAllNull(int position) {
            allNull.set(position);
        }

        /** A file with a bound is not all null, and a minimum above the maximum shows some other order of values. */
        public void forgetContradictions(int position) {
            if (allNull.get(position) && hasBound(position)) {
                allNull.clear(position);
                doubtful.set(position);
                nullCounts[position] = UNKNOWN_COUNT;
            }
            if ((kind == OrderKeys.Kind.NUMBER && minNumbers[position] > maxNumbers[position])
                    || (kind == OrderKeys.Kind.BYTES
                            && Arrays.compareUnsigned(minBytes[position], maxBytes[position]) > 0)) {
                long nulls = nullCounts[position];
                forget(position);
                nullCounts[position] = nulls;
            }
        }

        private boolean hasBound(int position) {
            return switch (kind) {
                case NUMBER -> minNumbers[position] != Long.MIN_VALUE || maxNumbers[position] != Long.MAX_VALUE;
                case BYTES -> minBytes[position].length > 0 || !Arrays.equals(maxBytes[position], HIGHEST);
                case NONE -> false;
            };
        }

        public ColumnBounds build() {
            long nulls = 0;
            boolean first = true;
            for (int position = 0; position < count; position++) {
                nulls = nulls == UNKNOWN_COUNT || nullCounts[position] == UNKNOWN_COUNT
                        ? UNKNOWN_COUNT
                        : LongMath.saturatedAdd(nulls, nullCounts[position]);
                if (!allNull.get(position)) {
                    widenSummary(position, first);
                    first = false;
                }
            }
            nullCounts[count] = nulls;
            allNull.set(count, first);
            return new ColumnBounds(this);
        }

        private void widenSummary(int position, boolean first) {
            if (kind == OrderKeys.Kind.NUMBER) {
                minNumbers[count] = first ? minNumbers[position] : Math.min(minNumbers[count], minNumbers[position]);
                maxNumbers[count] = first ? maxNumbers[position] : Math.max(maxNumbers[count], maxNumbers[position]);
            } else if (kind == OrderKeys.Kind.BYTES) {
                if (first || Arrays.compareUnsigned(minBytes[position], minBytes[count]) < 0) {
                    minBytes[count] = minBytes[position];
                }
                if (first || Arrays.compareUnsigned(maxBytes[position], maxBytes[count]) > 0) {
                    maxBytes[count] = maxBytes[position];
                }
            }
        }
    }
}
