package dev.sluice.datafile.write;

import static dev.sluice.datafile.shred.ShreddedColumns.TYPED_VALUE;
import static dev.sluice.datafile.shred.ShreddedColumns.VALUE;
import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;
import static java.util.Comparator.comparingLong;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.ListMultimap;
import dev.sluice.log.lists.MoreLists;
import dev.sluice.log.variant.VariantBounds;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.spi.variant.Metadata;
import io.trino.spi.variant.Variant;
import io.trino.spi.variant.VariantEncoder;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/** The bounds of one variant column's paths in a finished file. Only a path whose values all have one type has any. */
final class PathBounds {
    /** Every snapshot holds them, for each file. */
    private static final int MAX_PATHS = 64;

    private final ListMultimap<List<String>, ColumnMetaData> chunks;
    private final int stringPrefixLength;
    private final List<Range> ranges = new ArrayList<>();

    /** @param column the physical path of the variant's group */
    PathBounds(
            GroupType group,
            List<String> column,
            ListMultimap<List<String>, ColumnMetaData> chunks,
            int stringPrefixLength) {
        this.chunks = chunks;
        this.stringPrefixLength = stringPrefixLength;
        collect(group, column, List.of());
        ranges.sort(comparingLong(Range::missing)
                .thenComparingInt(range -> range.keys().size()));
    }

    /** Of the paths that most rows have. */
    Optional<JsonNode> toJson(Bound bound) {
        Map<Slice, Variant> bounds = new HashMap<>();
        ranges.stream()
                .limit(MAX_PATHS)
                .forEach(range -> bounds.put(
                        utf8Slice(VariantBounds.path(range.keys())),
                        bound == Bound.LOWER ? range.low() : range.high()));
        return bounds.isEmpty()
                ? Optional.empty()
                : Optional.of(TextNode.valueOf(VariantBounds.encode(Variant.ofObject(bounds))));
    }

    private void collect(GroupType group, List<String> column, List<String> keys) {
        if (!group.containsField(TYPED_VALUE)) {
            return;
        }
        Type typed = group.getType(TYPED_VALUE);
        List<String> typedColumn = MoreLists.append(column, TYPED_VALUE);
        if (typed instanceof PrimitiveType leaf) {
            if (chunks.get(MoreLists.append(column, VALUE)).stream().allMatch(Bound::hasOnlyNulls)) {
                addRange(keys, leaf, chunks.get(typedColumn));
            }
        } else if (typed.getLogicalTypeAnnotation() == null) {
            for (Type field : typed.asGroupType().getFields()) {
                collect(
                        field.asGroupType(),
                        MoreLists.append(typedColumn, field.getName()),
                        MoreLists.append(keys, field.getName()));
            }
        }
    }

    private void addRange(List<String> keys, PrimitiveType leaf, List<ColumnMetaData> column) {
        Optional<Variant> low = Bound.LOWER.of(leaf, column).flatMap(value -> toVariant(leaf, value, Bound.LOWER));
        Optional<Variant> high = Bound.UPPER.of(leaf, column).flatMap(value -> toVariant(leaf, value, Bound.UPPER));
        if (low.isPresent() && high.isPresent()) {
            long missing = column.stream()
                    .mapToLong(chunk -> chunk.getStatistics().getNull_count())
                    .sum();
            ranges.add(new Range(keys, missing, low.get(), high.get()));
        }
    }

    private Optional<Variant> toVariant(PrimitiveType leaf, Object value, Bound bound) {
        return switch (leaf.getLogicalTypeAnnotation()) {
            case StringLogicalTypeAnnotation _ ->
                bound.string(wrappedBuffer(((Binary) value).getBytes()), stringPrefixLength)
                        .map(Variant::ofString);
            case DateLogicalTypeAnnotation _ -> Optional.of(Variant.ofDate((Integer) value));
            case TimestampLogicalTypeAnnotation time ->
                Optional.of(
                        time.isAdjustedToUTC()
                                ? Variant.ofTimestampMicrosUtc((Long) value)
                                : Variant.ofTimestampMicrosNtz((Long) value));
            case DecimalLogicalTypeAnnotation decimal -> Optional.of(decimal(value, decimal.getScale()));
            case null, default ->
                Optional.ofNullable(
                        switch (value) {
                            case Long number -> Variant.ofLong(number);
                            case Float number when Float.isFinite(number) -> Variant.ofFloat(number);
                            case Double number when Double.isFinite(number) -> Variant.ofDouble(number);
                            default -> null;
                        });
        };
    }

    /** As wide as its column, since a minimum and its maximum must have the same type. */
    private static Variant decimal(Object unscaled, int scale) {
        Slice data;
        if (unscaled instanceof Binary bytes) {
            data = Slices.allocate(VariantEncoder.ENCODED_DECIMAL16_SIZE);
            VariantEncoder.encodeDecimal16(new BigInteger(bytes.getBytes()), scale, data, 0);
        } else {
            data = Slices.allocate(VariantEncoder.ENCODED_DECIMAL8_SIZE);
            VariantEncoder.encodeDecimal8((Long) unscaled, scale, data, 0);
        }
        return Variant.from(Metadata.EMPTY_METADATA, data);
    }

    private record Range(List<String> keys, long missing, Variant low, Variant high) {}
}
