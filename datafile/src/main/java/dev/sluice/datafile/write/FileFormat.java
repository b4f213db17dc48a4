package dev.sluice.datafile.write;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableList;
import dev.sluice.datafile.index.IndexDefinition;
import dev.sluice.datafile.index.IndexKind;
import dev.sluice.log.parquet.ParquetLayout;
import dev.sluice.log.parquet.ParquetSchemas;
import dev.sluice.log.parquet.ParquetSchemas.FileSchema;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.IndexedColumns;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import io.trino.spi.type.TypeOperators;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.schema.MessageType;

/** What all files of one write have in common, worked out once. */
public final class FileFormat {
    private static final int DEFAULT_STRING_PREFIX_LENGTH = 32;

    private final WriterSettings settings;
    private final ParquetLayout layout;
    private final List<IndexedLeaf> indexedLeaves;
    private final List<IndexedLeaf> indexKeys;
    private final int stringPrefixLength;

    public FileFormat(WriteTarget target, FileKind kind, WriterSettings settings, TypeOperators operators) {
        this.settings = settings;

        // Trino's LZ4 lacks the framing that other engines expect, so it counts as a codec that Trino cannot write.
        CompressionCodec codec =
                switch (target.text("delta.parquet.compression.codec")) {
                    case "none", "uncompressed" -> CompressionCodec.UNCOMPRESSED;
                    case "snappy" -> CompressionCodec.SNAPPY;
                    case "gzip" -> CompressionCodec.GZIP;
                    case "zstd" -> CompressionCodec.ZSTD;
                    default -> settings.codec();
                };
        FileSchema schema = ParquetSchemas.fileSchema(
                new DeltaStruct(kind.extend(target).storedColumns()),
                target.schema().mappingMode(),
                operators);
        this.layout = new ParquetLayout(
                schema, settings.parquet(), bloomFilterColumns(kind.indexes(target)), codec, settings.trinoVersion());
        this.indexKeys = kind.indexes(target).stream()
                .map(index -> IndexedLeaf.in(schema.message(), index.column()))
                .toList();
        this.indexedLeaves =
                IndexedColumns.select(target.schema(), target.configuration(), target.requiredStatistics()).stream()
                        .filter(leaf -> kind.hasStatistics() && ParquetSchemas.isStored(leaf.type()))
                        .map(leaf -> IndexedLeaf.in(schema.message(), leaf))
                        .toList();
        this.stringPrefixLength = target.property("delta.dataSkippingStringPrefixLength", DEFAULT_STRING_PREFIX_LENGTH);
    }

    /** Parquet's own filters serve other engines, and skip row groups in the files that the index leaves. */
    private static Set<String> bloomFilterColumns(List<IndexDefinition> indexes) {
        return indexes.stream()
                .filter(index -> index.kind() == IndexKind.BLOOM)
                .map(index -> String.join(".", index.column().physicalPath()))
                .collect(toImmutableSet());
    }

    Optional<BackgroundOutput> inBackground(OutputStream file) {
        return settings.uploader()
                .map(executor ->
                        new BackgroundOutput(file, executor, layout.options().getMaxRowGroupSize()));
    }

    ParquetLayout layout() {
        return layout;
    }

    /** The keys of each index, in the order of {@link FileKind#indexes}. */
    Page indexKeys(Page stored) {
        return new Page(
                stored.getPositionCount(),
                indexKeys.stream().map(leaf -> leaf.values(stored)).toArray(Block[]::new));
    }

    StatisticsCollector newStatistics() {
        return new StatisticsCollector(indexedLeaves, stringPrefixLength);
    }

    /**
     * A column or field that gets statistics, or has an index.
     *
     * @param indexes its channel, then its place in each struct on the way down
     */
    record IndexedLeaf(
            List<String> path, DeltaType type, List<Integer> indexes, org.apache.parquet.schema.Type stored) {
        static IndexedLeaf in(MessageType message, ColumnRef leaf) {
            ImmutableList.Builder<Integer> indexes = ImmutableList.builder();
            org.apache.parquet.schema.Type stored = message;
            for (String name : leaf.physicalPath()) {
                indexes.add(stored.asGroupType().getFieldIndex(name));
                stored = stored.asGroupType().getType(name);
            }
            return new IndexedLeaf(leaf.physicalPath(), leaf.type(), indexes.build(), stored);
        }

        /** Null also where a struct on the way is. */
        Block values(Page page) {
            Block block = page.getBlock(indexes.getFirst());
            for (int field : indexes.subList(1, indexes.size())) {
                block = RowBlock.getRowFieldsFromBlock(block).get(field);
            }
            return block;
        }
    }
}
