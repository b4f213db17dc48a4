package dev.sluice.datafile.write;

import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;
import static java.lang.Math.floorDiv;
import static java.lang.Math.floorMod;
import static java.util.Locale.ENGLISH;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import io.airlift.slice.Slice;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;

/** A minimum or maximum in the log's JSON. One that some engine could misread is left out, which is always safe. */
public enum Bound {
    LOWER,
    UPPER;

    private static final DateTimeFormatter MILLISECONDS =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", ENGLISH);

    /** Over all chunks of a column, as Parquet's statistics hold it. Empty if it is unknown, or there is no value. */
    Optional<Object> of(PrimitiveType type, List<ColumnMetaData> column) {
        // These order floating-point values as Spark does, with NaN above everything.
        Statistics<?> merged = Statistics.createStats(type);
        for (ColumnMetaData chunk : column) {
            if (hasOnlyNulls(chunk)) {
                continue;
            }
            byte[] value = this == LOWER
                    ? chunk.getStatistics().getMin_value()
                    : chunk.getStatistics().getMax_value();
            if (value == null) {
                return Optional.empty();
            }
            Slice plain = wrappedBuffer(value);
            switch (type.getPrimitiveTypeName()) {
                case BOOLEAN -> merged.updateStats(plain.getByte(0) != 0);
                case INT32 -> merged.updateStats(plain.getInt(0));
                case INT64 -> merged.updateStats(plain.getLong(0));
                case FLOAT -> merged.updateStats(plain.getFloat(0));
                case DOUBLE -> merged.updateStats(plain.getDouble(0));
                case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> merged.updateStats(Binary.fromConstantByteArray(value));
            }
        }
        if (!merged.hasNonNullValue()) {
            return Optional.empty();
        }
        return Optional.of(this == LOWER ? merged.genericGetMin() : merged.genericGetMax());
    }

    static boolean hasOnlyNulls(ColumnMetaData chunk) {
        return chunk.getStatistics().getNull_count() == chunk.getNum_values();
    }

    /** @param value as Parquet's statistics hold it */
    public Optional<JsonNode> toJson(DeltaType type, Object value, int stringPrefixLength) {
        return switch (type) {
            case DeltaPrimitive.BOOLEAN -> Optional.of(BooleanNode.valueOf((Boolean) value));
            case DeltaPrimitive.BYTE, DeltaPrimitive.SHORT, DeltaPrimitive.INTEGER, DeltaPrimitive.LONG ->
                Optional.of(LongNode.valueOf(((Number) value).longValue()));
            // A float gets a double's digits, so that the bound stays true when the column is widened.
            case DeltaPrimitive.FLOAT, DeltaPrimitive.DOUBLE ->
                Optional.of(((Number) value).doubleValue())
                        .filter(Double::isFinite)
                        .map(DoubleNode::valueOf);
            case DeltaPrimitive.STRING ->
                string(wrappedBuffer(((Binary) value).getBytes()), stringPrefixLength)
                        .map(TextNode::valueOf);
            case DeltaPrimitive.DATE ->
                Optional.of(LocalDate.ofEpochDay((Integer) value))
                        .filter(Bound::hasPlainYear)
                        .map(date -> TextNode.valueOf(date.toString()));
            case DeltaPrimitive.TIMESTAMP -> timestamp((Long) value).map(text -> TextNode.valueOf(text + "Z"));
            case DeltaPrimitive.TIMESTAMP_NTZ -> timestamp((Long) value).map(TextNode::valueOf);
            case DeltaDecimal decimal -> {
                BigInteger unscaled = value instanceof Binary bytes
                        ? new BigInteger(bytes.getBytes())
                        : BigInteger.valueOf(((Number) value).longValue());
                yield Optional.of(JsonNodeFactory.instance.rawValueNode(
                        new RawValue(new BigDecimal(unscaled, decimal.scale()).toPlainString())));
            }
            default -> Optional.empty();
        };
    }

    /** Sets a column's entry in one section of the statistics, which nests as the column's structs do. */
    public static void put(ObjectNode section, List<String> path, JsonNode value) {
        ObjectNode parent = section;
        for (String name : path.subList(0, path.size() - 1)) {
            parent = parent.withObjectProperty(name);
        }
        parent.set(path.getLast(), value);
    }

    /** A maximum is rounded up, for the readers that do not allow for the missing microseconds. */
    private Optional<String> timestamp(long epochMicros) {
        LocalDateTime time = LocalDateTime.ofInstant(Instant.ofEpochMilli(floorDiv(epochMicros, 1000)), ZoneOffset.UTC);
        LocalDateTime next = time.plus(1, ChronoUnit.MILLIS);
        if (this == UPPER && floorMod(epochMicros, 1000) != 0 && hasPlainYear(next.toLocalDate())) {
            time = next;
        }
        return hasPlainYear(time.toLocalDate()) ? Optional.of(MILLISECONDS.format(time)) : Optional.empty();
    }

    private static boolean hasPlainYear(LocalDate date) {
        return date.getYear() >= 1 && date.getYear() <= 9999;
    }

    Optional<String> string(Slice value, int prefixLength) {
        String text = value.toStringUtf8();
        int[] prefix = text.codePoints().limit(prefixLength).toArray();
        String kept = new String(prefix, 0, prefix.length);
        Slice keptBytes = utf8Slice(kept);
        if (keptBytes.length() > value.length() || !keptBytes.equals(value.slice(0, keptBytes.length()))) {
            // Malformed UTF-8 does not survive JSON.
            return Optional.empty();
        }
        if (this == LOWER || keptBytes.length() == value.length()) {
            return Optional.of(kept);
        }
        // UTF-8 sorts as code points do, so raising the last one gives a string above all that start with the prefix.
        for (int last = prefix.length - 1; last >= 0; last--) {
            if (prefix[last] < Character.MAX_CODE_POINT) {
                prefix[last] =
                        prefix[last] == Character.MIN_SURROGATE - 1 ? Character.MAX_SURROGATE + 1 : prefix[last] + 1;
                return Optional.of(new String(prefix, 0, last + 1));
            }
        }
        return Optional.empty();
    }
}
