package dev.sluice.log.checkpoint.read;

import static io.airlift.slice.Slices.wrappedBuffer;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.lang.Math.floorDiv;

import com.google.common.math.LongMath;
import dev.sluice.log.bounds.BoundParser;
import dev.sluice.log.bounds.End;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import io.airlift.slice.Slice;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import io.trino.spi.block.Block;
import io.trino.spi.type.DateType;
import io.trino.spi.type.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;

/**
 * A leaf of {@code partitionValues_parsed} or {@code stats_parsed} whose values are safe to screen by. The text beside
 * it has the last word, so only types count on which the two cannot differ, or differ by a known amount.
 *
 * @param type to read it as
 * @param slack how far a time may lie from what its text means
 */
record TypedLeaf(List<String> path, ColumnChunkMetadata chunk, Type type, long slack) {
    /** Its writer took a time without an offset in one zone, and it may be meant in any other. */
    static final long ANY_ZONE_MICROS = TimeUnit.HOURS.toMicros(36);
    /** Times in statistics are cut to milliseconds. */
    static final long MILLISECOND_MICROS = 1000;

    private static final long FIRST_AGREED_DAY = JsonColumns.CALENDARS_AGREE_SINCE.toEpochDay();
    private static final long FIRST_AGREED_MICROS = TimeUnit.DAYS.toMicros(FIRST_AGREED_DAY);
    /** Shorter than what any writer leaves whole of a string that it cuts. */
    private static final int SURE_PREFIX_BYTES = 24;

    /** Empty also if the row group has no value in it. */
    static Optional<TypedLeaf> of(BlockMetadata group, List<String> parent, ColumnRef column, long timeSlack) {
        List<String> path =
                Stream.concat(parent.stream(), column.physicalPath().stream()).toList();
        return AddField.chunk(group, path)
                .filter(chunk -> CheckpointFile.countValues(chunk).orElse(1) > 0)
                .flatMap(chunk -> readType(column.type(), chunk.getPrimitiveType())
                        .map(type -> new TypedLeaf(path, chunk, type, type.equals(TIMESTAMP_MICROS) ? timeSlack : 0)));
    }

    static Optional<Type> readType(DeltaType column, PrimitiveType stored) {
        LogicalTypeAnnotation annotation = stored.getLogicalTypeAnnotation();
        PrimitiveType.PrimitiveTypeName physical = stored.getPrimitiveTypeName();
        boolean isInteger =
                (physical == PrimitiveType.PrimitiveTypeName.INT32 || physical == PrimitiveType.PrimitiveTypeName.INT64)
                        && (annotation == null
                                || (annotation instanceof IntLogicalTypeAnnotation integer && integer.isSigned()));
        boolean isTime = physical == PrimitiveType.PrimitiveTypeName.INT96
                || annotation instanceof TimestampLogicalTypeAnnotation;
        return Optional.ofNullable(
                switch (column) {
                    case DeltaPrimitive.BYTE, DeltaPrimitive.SHORT, DeltaPrimitive.INTEGER, DeltaPrimitive.LONG ->
                        isInteger ? BIGINT : null;
                    case DeltaPrimitive.DATE -> annotation instanceof DateLogicalTypeAnnotation ? DateType.DATE : null;
                    case DeltaPrimitive.TIMESTAMP, DeltaPrimitive.TIMESTAMP_NTZ -> isTime ? TIMESTAMP_MICROS : null;
                    case DeltaPrimitive.STRING -> annotation instanceof StringLogicalTypeAnnotation ? VARCHAR : null;
                    default -> null;
                });
    }

    boolean isText() {
        return type.equals(VARCHAR);
    }

    /** The key of a number, a date or a time, as a bound at one end. The widest key where it is unknown. */
    long key(Block values, int position, End end) {
        return values.isNull(position) ? end.limit().number() : key(type.getLong(values, position), end);
    }

    private long key(long value, End end) {
        if (type != BIGINT && value < (type == DateType.DATE ? FIRST_AGREED_DAY : FIRST_AGREED_MICROS)) {
            return end.limit().number();
        }
        return LongMath.saturatedAdd(value, end == End.LOW ? -slack : slack);
    }

    /** Whether the footer has bounds that cover so many rows. */
    boolean isBoundedInFooter(long rows) {
        return CheckpointFile.countValues(chunk).equals(OptionalLong.of(rows))
                && chunk.getStatistics().hasNonNullValue()
                && chunk.getType() != PrimitiveType.PrimitiveTypeName.INT96;
    }

    long footerKey(End end) {
        long value = ((Number) footerValue(end)).longValue();
        if (chunk.getPrimitiveType().getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation time) {
            value = switch (time.getUnit()) {
                case MILLIS -> LongMath.saturatedMultiply(value, 1000);
                case MICROS -> value;
                case NANOS -> floorDiv(value, 1000);
            };
        }
        return key(value, end);
    }

    Slice footerText(End end) {
        return wrappedBuffer(((Binary) footerValue(end)).getBytes());
    }

    private Object footerValue(End end) {
        return end == End.LOW
                ? chunk.getStatistics().genericGetMin()
                : chunk.getStatistics().genericGetMax();
    }

    /** A recorded string as a bound. Half a character at its end was stored as a question mark. */
    static Slice textBound(Slice recorded, End end) {
        String text = recorded.toStringUtf8();
        return end == End.HIGH && text.endsWith("?")
                ? BoundParser.string(text + "\uFFFD", true)
                : BoundParser.string(text, end == End.HIGH);
    }

    /** An upper bound for many files, from the largest of theirs. A smaller one that was cut may hide a larger value. */
    static Slice aboveAll(Slice largest) {
        Slice bound = textBound(largest, End.HIGH);
        byte[] bytes = Arrays.copyOf(bound.getBytes(), Math.min(bound.length(), SURE_PREFIX_BYTES) + 1);
        bytes[bytes.length - 1] = (byte) 0xFF;
        return wrappedBuffer(bytes);
    }
}
