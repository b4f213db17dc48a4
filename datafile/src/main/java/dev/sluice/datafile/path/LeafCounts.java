package dev.sluice.datafile.path;

import dev.sluice.datafile.footer.FileField;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import io.trino.spi.variant.Variant;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.ColumnPath;

/** What the footer proves of a leaf in all of some row groups. */
record LeafCounts(List<BlockMetadata> rowGroups) {
    private static final byte[] VARIANT_NULL = Variant.NULL_VALUE.data().getBytes();

    boolean isEmpty(FileField leaf) {
        return everyChunk(leaf, LeafCounts::isEmpty);
    }

    /** For a leaf of encoded values. */
    boolean holdsOnlyNulls(FileField leaf) {
        return everyChunk(leaf, chunk -> {
            Statistics<?> statistics = chunk.getStatistics();
            return isEmpty(chunk)
                    || (statistics.hasNonNullValue() && Arrays.equals(statistics.getMaxBytes(), VARIANT_NULL));
        });
    }

    boolean isFull(FileField leaf) {
        return everyChunk(leaf, chunk -> chunk.getStatistics().getNumNulls() == 0);
    }

    private static boolean isEmpty(ColumnChunkMetadata chunk) {
        return !chunk.getStatistics().hasNonNullValue() && chunk.getStatistics().getNumNulls() == chunk.getValueCount();
    }

    private boolean everyChunk(FileField leaf, Predicate<ColumnChunkMetadata> test) {
        ColumnPath path = ColumnPath.get(leaf.descriptor().getPath());
        return rowGroups.stream()
                .allMatch(group -> group.columns().stream()
                        .anyMatch(chunk -> chunk.getPath().equals(path) && test.test(chunk)));
    }
}
