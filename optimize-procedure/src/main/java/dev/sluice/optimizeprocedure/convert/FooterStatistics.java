package dev.sluice.optimizeprocedure.convert;

import static dev.sluice.datafile.write.Bound.put;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.math.LongMath;
import dev.sluice.datafile.column.ColumnResolver;
import dev.sluice.datafile.footer.FileField;
import dev.sluice.datafile.footer.Footer;
import dev.sluice.datafile.write.Bound;
import dev.sluice.log.bounds.OrderKeys;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.IndexedColumns;
import dev.sluice.log.schema.TypeMapping;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** A foreign file's statistics for the log. What a footer may have wrong is left out, which is always safe. */
final class FooterStatistics {
    private static final int STRING_PREFIX_LENGTH = 32;
    /** These compared the bytes of a decimal as signed. */
    private static final Pattern OLD_ARROW = Pattern.compile("parquet-cpp( |-arrow version [0-3]\\.)");

    private final Footer footer;
    private final List<BlockMetadata> rowGroups;
    private final ColumnResolver resolver;

    FooterStatistics(Footer footer, TypeMapping types) throws IOException {
        this.footer = footer;
        this.rowGroups = footer.rowGroups(0, Long.MAX_VALUE);
        this.resolver = new ColumnResolver(footer, ColumnMappingMode.NONE, types);
    }

    String toJson(List<ColumnRef> columns) {
        ObjectNode json = LogJson.newObject().put("numRecords", footer.rowCount());
        ObjectNode minimums = json.putObject("minValues");
        ObjectNode maximums = json.putObject("maxValues");
        ObjectNode nullCounts = json.putObject("nullCount");
        for (ColumnRef column : columns) {
            Optional<FileField> stored = resolver.locate(column).map(List::getLast);
            if (stored.isEmpty()) {
                put(nullCounts, column.physicalPath(), LongNode.valueOf(footer.rowCount()));
            } else if (stored.get().isPrimitive()) {
                List<ColumnChunkMetadata> chunks = Footers.chunks(rowGroups, stored.get());
                // Writers disagree on whether a null parent counts as a null of its field.
                if (column.path().size() == 1
                        && chunks.stream()
                                .allMatch(chunk -> chunk.getStatistics().isNumNullsSet())) {
                    put(
                            nullCounts,
                            column.physicalPath(),
                            LongNode.valueOf(chunks.stream()
                                    .mapToLong(chunk -> chunk.getStatistics().getNumNulls())
                                    .sum()));
                }
                bounds(stored.get(), chunks).ifPresent(bounds -> {
                    DeltaType type = FileSchemas.typeOf(stored.get());
                    if (hasTrustedOrder(stored.get(), type, column.type())) {
                        toJson(Bound.LOWER, stored.get(), type, bounds.genericGetMin())
                                .ifPresent(value -> put(minimums, column.physicalPath(), value));
                        toJson(Bound.UPPER, stored.get(), type, bounds.genericGetMax())
                                .ifPresent(value -> put(maximums, column.physicalPath(), value));
                    }
                });
            }
        }
        return json.toString();
    }

    /** Trino's reader has already dropped the bounds that old writers ordered by signed bytes. */
    private static Optional<Statistics<?>> bounds(FileField leaf, List<ColumnChunkMetadata> chunks) {
        Statistics<?> merged = Statistics.createStats(leaf.primitiveType());
        for (ColumnChunkMetadata chunk : chunks) {
            Statistics<?> statistics = chunk.getStatistics();
            if (!Footers.isAllNull(chunk)) {
                if (!statistics.hasNonNullValue() || isInverted(statistics)) {
                    return Optional.empty();
                }
                merged.mergeStatistics(statistics);
            }
        }
        return merged.hasNonNullValue() ? Optional.of(merged) : Optional.empty();
    }

    private static <T extends Comparable<T>> boolean isInverted(Statistics<T> statistics) {
        return statistics.compareMinToValue(statistics.genericGetMax()) > 0;
    }

    private boolean hasTrustedOrder(FileField leaf, DeltaType stored, DeltaType inTable) {
        PrimitiveTypeName physical = leaf.primitiveType().getPrimitiveTypeName();
        boolean unsigned = leaf.primitiveType().getLogicalTypeAnnotation()
                        instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation integer
                && !integer.isSigned();
        // A footer's bounds leave NaN out, where the log's count it as the largest value.
        boolean floating = OrderKeys.isFloatingPoint(stored);
        boolean misordered = stored instanceof DeltaDecimal
                && physical != PrimitiveTypeName.INT32
                && physical != PrimitiveTypeName.INT64
                && OLD_ARROW.matcher(footer.createdBy().orElse("")).lookingAt();
        return IndexedColumns.hasBounds(inTable)
                && !unsigned
                && !floating
                && !misordered
                && physical != PrimitiveTypeName.INT96
                && resolver.readLeaf(leaf, inTable)
                        .filter(read -> !read.changesCalendar())
                        .isPresent();
    }

    private static Optional<JsonNode> toJson(Bound bound, FileField leaf, DeltaType type, Object value) {
        if (!(leaf.primitiveType().getLogicalTypeAnnotation()
                instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation time)) {
            return bound.toJson(type, value, STRING_PREFIX_LENGTH);
        }
        long micros =
                switch (time.getUnit()) {
                    case MILLIS -> LongMath.saturatedMultiply((long) value, 1000);
                    case MICROS -> (long) value;
                    case NANOS -> Math.floorDiv((long) value, 1000);
                };
        return bound.toJson(type, micros, STRING_PREFIX_LENGTH);
    }
}
