package dev.sluice.datafile.write;

import static dev.sluice.datafile.write.Bound.put;
import static io.airlift.slice.Slices.wrappedBuffer;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.sluice.datafile.write.FileFormat.IndexedLeaf;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.schema.IndexedColumns;
import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.io.api.Binary;

/**
 * One file's statistics. The Parquet writer has already seen every primitive value, so those come from its footer. Only
 * the nulls of arrays, maps and variants are counted here.
 */
final class StatisticsCollector {
    private final List<IndexedLeaf> leaves;
    private final int stringPrefixLength;
    private final long[] containerNulls;

    StatisticsCollector(List<IndexedLeaf> leaves, int stringPrefixLength) {
        this.leaves = leaves;
        this.stringPrefixLength = stringPrefixLength;
        this.containerNulls = new long[leaves.size()];
    }

    void add(Page page) {
        for (int index = 0; index < leaves.size(); index++) {
            IndexedLeaf leaf = leaves.get(index);
            if (!leaf.stored().isPrimitive()) {
                containerNulls[index] += page.getPositionCount() - countValues(page, leaf.indexes());
            }
        }
    }

    private static int countValues(Page page, List<Integer> indexes) {
        Block block = page.getBlock(indexes.getFirst());
        for (int field : indexes.subList(1, indexes.size())) {
            block = RowBlock.getNullSuppressedRowFieldsFromBlock(block).get(field);
        }
        return block.getPositionCount() - Nulls.count(block);
    }

    String toJson(FileMetaData footer) {
        ListMultimap<List<String>, ColumnMetaData> chunks = ArrayListMultimap.create();
        for (RowGroup rowGroup : footer.getRow_groups()) {
            for (ColumnChunk chunk : rowGroup.getColumns()) {
                chunks.put(chunk.getMeta_data().getPath_in_schema(), chunk.getMeta_data());
            }
        }
        ObjectNode json = LogJson.newObject().put("numRecords", footer.getNum_rows());
        ObjectNode minimums = json.putObject("minValues");
        ObjectNode maximums = json.putObject("maxValues");
        ObjectNode nullCounts = json.putObject("nullCount");
        for (int index = 0; index < leaves.size(); index++) {
            IndexedLeaf leaf = leaves.get(index);
            if (!leaf.stored().isPrimitive()) {
                put(nullCounts, leaf.path(), LongNode.valueOf(containerNulls[index]));
                continue;
            }
            List<ColumnMetaData> column = chunks.get(leaf.path());
            if (!column.stream()
                    .allMatch(chunk ->
                            chunk.isSetStatistics() && chunk.getStatistics().isSetNull_count())) {
                continue;
            }
            long nulls = column.stream()
                    .mapToLong(chunk -> chunk.getStatistics().getNull_count())
                    .sum();
            put(nullCounts, leaf.path(), LongNode.valueOf(nulls));
            if (IndexedColumns.hasBounds(leaf.type())) {
                bound(leaf, column, Bound.LOWER).ifPresent(value -> put(minimums, leaf.path(), value));
                bound(leaf, column, Bound.UPPER).ifPresent(value -> put(maximums, leaf.path(), value));
            }
        }
        return json.toString();
    }

    private Optional<JsonNode> bound(IndexedLeaf leaf, List<ColumnMetaData> column, Bound bound) {
        // These order floating-point values as Spark does, with NaN above everything.
        Statistics<?> merged = Statistics.createStats(leaf.stored());
        for (ColumnMetaData chunk : column) {
            if (chunk.getStatistics().getNull_count() == chunk.getNum_values()) {
                continue;
            }
            byte[] value = bound == Bound.LOWER
                    ? chunk.getStatistics().getMin_value()
                    : chunk.getStatistics().getMax_value();
            if (value == null) {
                return Optional.empty();
            }
            Slice plain = wrappedBuffer(value);
            switch (leaf.stored().asPrimitiveType().getPrimitiveTypeName()) {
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
        return bound.toJson(
                leaf.type(),
                bound == Bound.LOWER ? merged.genericGetMin() : merged.genericGetMax(),
                stringPrefixLength);
    }
}
