package dev.sluice.datafile.write;

import static dev.sluice.datafile.write.Bound.put;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.sluice.datafile.shred.ShreddedColumns;
import dev.sluice.datafile.write.FileFormat.IndexedLeaf;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.IndexedColumns;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;

/**
 * One file's statistics. The Parquet writer has already seen every primitive value, so those come from its footer. Only
 * the nulls of arrays, maps and variants are counted here.
 */
final class StatisticsCollector {
    private final List<IndexedLeaf> leaves;
    private final int stringPrefixLength;
    private final long[] containerNulls;
    /** The variant columns that may get bounds. A subscript fails on what is no object, and pruning must not hide that. */
    private final Set<IndexedLeaf> onlyObjects = new HashSet<>();

    StatisticsCollector(List<IndexedLeaf> leaves, int stringPrefixLength, boolean shredsVariants) {
        this.leaves = leaves;
        this.stringPrefixLength = stringPrefixLength;
        this.containerNulls = new long[leaves.size()];
        if (shredsVariants) {
            leaves.stream()
                    .filter(leaf -> leaf.type() == DeltaPrimitive.VARIANT)
                    .forEach(onlyObjects::add);
        }
    }

    void add(Page page) {
        onlyObjects.removeIf(leaf -> !ShreddedColumns.hasOnlyObjects(leaf.values(page)));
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

    String toJson(MessageType schema, FileMetaData footer) {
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
            if (leaf.type() == DeltaPrimitive.VARIANT && onlyObjects.contains(leaf)) {
                GroupType group =
                        schema.getType(leaf.path().toArray(String[]::new)).asGroupType();
                PathBounds paths = new PathBounds(group, leaf.path(), chunks, stringPrefixLength);
                paths.toJson(Bound.LOWER).ifPresent(value -> put(minimums, leaf.path(), value));
                paths.toJson(Bound.UPPER).ifPresent(value -> put(maximums, leaf.path(), value));
            }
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
        return bound.of(leaf.stored().asPrimitiveType(), column)
                .flatMap(value -> bound.toJson(leaf.type(), value, stringPrefixLength));
    }
}
