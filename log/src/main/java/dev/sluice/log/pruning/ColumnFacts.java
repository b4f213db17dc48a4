package dev.sluice.log.pruning;

import static io.airlift.slice.Slices.utf8Slice;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import com.google.common.math.LongMath;
import dev.sluice.log.bounds.ColumnBounds;
import dev.sluice.log.bounds.End;
import dev.sluice.log.bounds.OrderKey;
import dev.sluice.log.bounds.OrderKeys;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What the log proves of one column's live rows in each file of a chunk. Pruning needs only bounds that no value
 * crosses; an answer also needs to know how near to them the values come.
 */
public final class ColumnFacts {
    /** More than any writer cuts from a time, or pruning adds to it. */
    private static final long TIME_ERROR_MICROS = 1_002_000;

    /** Writers cut a string no shorter than this, unless they were told to. */
    private static final int SHORTEST_CUT_STRING = 29;

    private final FileChunk files;
    private final ColumnBounds bounds;
    private final DeltaType type;
    private final boolean isPartition;

    private ColumnFacts(FileChunk files, ColumnBounds bounds, boolean isPartition) {
        this.files = files;
        this.bounds = bounds;
        this.type = bounds.type();
        this.isPartition = isPartition;
    }

    /** The facts of data and partition columns, in order. The statistics are decoded in one pass. */
    public static List<ColumnFacts> of(LiveChunk chunk, List<FileColumn> columns) {
        List<ColumnRef> dataColumns = Streams.stream(Iterables.filter(columns, FileColumn.Data.class))
                .map(FileColumn.Data::column)
                .distinct()
                .toList();
        List<ColumnBounds> dataBounds = chunk.dataBounds(dataColumns);
        return columns.stream()
                .map(column -> switch (column) {
                    case FileColumn.Data(ColumnRef data) ->
                        new ColumnFacts(chunk.files(), dataBounds.get(dataColumns.indexOf(data)), false);
                    case FileColumn.Partition(ColumnRef partition) ->
                        new ColumnFacts(chunk.files(), chunk.partitionBounds(partition), true);
                    case FileColumn.Attribute attribute ->
                        throw new IllegalArgumentException(attribute + " is no column of the rows");
                })
                .toList();
    }

    /** How many live rows are not NULL, if that is known exactly. */
    public OptionalLong valueCount(int file) {
        OptionalLong live = files.liveRowCount(file);
        if (!mayHoldValue(file)) {
            return OptionalLong.of(0);
        }
        long nulls = bounds.nullCount(position(file));
        if (nulls == 0 || live.isEmpty()) {
            return live;
        }
        return nulls > 0 && nulls <= live.getAsLong() && isTight(file)
                ? OptionalLong.of(live.getAsLong() - nulls)
                : OptionalLong.empty();
    }

    public boolean mayHoldValue(int file) {
        return !bounds.isAllNull(position(file)) && files.liveRowCount(file).orElse(1) > 0;
    }

    public boolean mayHoldNull(int file) {
        return bounds.nullCount(position(file)) != 0;
    }

    /** No value lies beyond it, NaN aside. */
    public OrderKey outer(int file, End end) {
        return bounds.key(position(file), end);
    }

    /** Whether a live row holds the very value of {@link #outer}. */
    public boolean isExact(int file, End end) {
        if (isPartition) {
            // A key does not tell the two zeros apart.
            return valueCount(file).orElse(0) > 0 && !OrderKeys.isFloatingPoint(type);
        }
        return isRecorded(file, end)
                && switch (type) {
                    case DeltaPrimitive.STRING, DeltaPrimitive.TIMESTAMP, DeltaPrimitive.TIMESTAMP_NTZ -> false;
                    // Parquet has writers record either zero as both.
                    case DeltaPrimitive.FLOAT, DeltaPrimitive.DOUBLE ->
                        outer(file, end).number() != OrderKeys.ofDouble(0);
                    default -> true;
                };
    }

    /** Whether it takes an unusual writer for {@link #outer} not to be a value: one that cuts even short strings. */
    public boolean isProbablyExact(int file, End end) {
        return !isPartition
                && type == DeltaPrimitive.STRING
                && isRecorded(file, end)
                && outer(file, end).bytes().length() < SHORTEST_CUT_STRING;
    }

    /** Some live row holds a value at this key or beyond it. */
    public Optional<OrderKey> inner(int file, End end) {
        if (isExact(file, end)) {
            return Optional.of(outer(file, end));
        }
        // The live rows of a floating-point column may all be NaN.
        boolean holdsValue = valueCount(file).orElse(0) > 0 && !OrderKeys.isFloatingPoint(type);
        OrderKey opposite = outer(file, end.opposite());
        if (isPartition || !isRecorded(file, end)) {
            return holdsValue ? Optional.of(opposite) : Optional.empty();
        }
        OrderKey outer = outer(file, end);
        return Optional.of(end.outermost(
                opposite,
                switch (type) {
                    case DeltaPrimitive.STRING -> beforeCut(outer.bytes(), end);
                    case DeltaPrimitive.TIMESTAMP, DeltaPrimitive.TIMESTAMP_NTZ ->
                        OrderKey.of(LongMath.saturatedAdd(
                                outer.number(), end == End.LOW ? TIME_ERROR_MICROS : -TIME_ERROR_MICROS));
                    default -> outer;
                }));
    }

    /**
     * The lowest string starts with its bound, but for a character that the cut halved. The highest does so but for the
     * last two characters, which writers raise or append.
     */
    private static OrderKey beforeCut(Slice bound, End end) {
        int length = bound.length();
        if (end == End.LOW) {
            while (length > 0 && isDamage(bound, length)) {
                length -= bound.getByte(length - 1) == '?' ? 1 : 3;
            }
            Slice above = Slices.allocate(length + 1);
            above.setBytes(0, bound, 0, length);
            above.setByte(length, 0xFF);
            return new OrderKey(0, above);
        }
        if (length > 0 && bound.getUnsignedByte(length - 1) == 0xFF) {
            length--;
        }
        for (int characters = 0; characters < 2 && length > 0; ) {
            length--;
            characters += (bound.getByte(length) & 0xC0) == 0x80 ? 0 : 1;
        }
        return new OrderKey(0, bound.slice(0, length));
    }

    /** Half a character is written as a question mark or as U+FFFD. */
    private static boolean isDamage(Slice text, int end) {
        return text.getByte(end - 1) == '?'
                || (end >= 3 && text.slice(end - 3, 3).equals(utf8Slice("\uFFFD")));
    }

    /** Whether the writer took this bound from the rows that are live now, and it was read with no allowance but its type's. */
    private boolean isRecorded(int file, End end) {
        return isTight(file) && files.liveRowCount(file).orElse(0) > 0 && bounds.isRecorded(file, end);
    }

    /** Some writers add a deletion vector without marking the statistics as wide. */
    private boolean isTight(int file) {
        return !bounds.isWide(position(file)) && files.deletedRowCount(file) == 0;
    }

    private int position(int file) {
        return isPartition ? files.partitions().partitionOf(file) : file;
    }
}
