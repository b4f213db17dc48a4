package dev.sluice.datafile.write;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableList;
import dev.sluice.datafile.index.IndexDefinition;
import dev.sluice.datafile.index.IndexKind;
import dev.sluice.datafile.shred.ShreddedColumns;
import dev.sluice.log.parquet.ParquetLayout;
import dev.sluice.log.parquet.ParquetSchemas;
import dev.sluice.log.parquet.encode.RowGroupEncoder;
import dev.sluice.log.schema.ColumnMappingMode;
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

    private static final long MAX_SAMPLE_BYTES = 2 << 20;

    private final WriterSettings settings;
    private final TypeOperators operators;
    private final DeltaStruct columns;
    private final ColumnMappingMode mappingMode;
    private final CompressionCodec codec;
    private final Set<String> bloomFilterColumns;
    private final boolean shredsVariants;
    private final long newEncoderBytes;
    private final ParquetLayout layout;
    private final List<IndexedLeaf> indexedLeaves;
    private final List<IndexedLeaf> indexKeys;
    private final int stringPrefixLength;

    public FileFormat(WriteTarget target, FileKind kind, WriterSettings settings, TypeOperators operators) {
        this.settings = settings;
        this.operators = operators;
        this.columns = new DeltaStruct(kind.extend(target).storedColumns());
        this.mappingMode = target.schema().mappingMode();
        this.bloomFilterColumns = bloomFilterColumns(kind.indexes(target));
        this.shredsVariants = target.shredsVariants() && ShreddedColumns.hasVariants(columns);

        // Trino's LZ4 lacks the framing that other engines expect, so it counts as a codec that Trino cannot write.
        this.codec = switch (target.text("delta.parquet.compression.codec")) {
            case "none", "uncompressed" -> CompressionCodec.UNCOMPRESSED;
            case "snappy" -> CompressionCodec.SNAPPY;
            case "gzip" -> CompressionCodec.GZIP;
            case "zstd" -> CompressionCodec.ZSTD;
            default -> settings.codec();
        };
        this.layout = layout(columns);
        this.newEncoderBytes = layout.encoderBytes()
                + (shredsVariants ? ShreddedColumns.maxAddedLeaves(columns) * RowGroupEncoder.BYTES_PER_LEAF : 0);
        this.indexKeys = kind.indexes(target).stream()
                .map(index -> IndexedLeaf.in(layout.schema(), index.column()))
                .toList();
        this.indexedLeaves =
                IndexedColumns.select(target.schema(), target.configuration(), target.requiredStatistics()).stream()
                        .filter(leaf -> kind.hasStatistics() && ParquetSchemas.isStored(leaf.type()))
                        .map(leaf -> IndexedLeaf.in(layout.schema(), leaf))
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

    /** With whole variants. */
    ParquetLayout layout() {
        return layout;
    }

    ParquetLayout layout(DeltaStruct stored) {
        return new ParquetLayout(
                ParquetSchemas.fileSchema(stored, mappingMode, operators),
                settings.parquet(),
                bloomFilterColumns,
                codec,
                settings.trinoVersion());
    }

    /** The most memory that a row group takes from its first row on. */
    long newEncoderBytes() {
        return newEncoderBytes;
    }

    boolean shredsVariants() {
        return shredsVariants;
    }

    /** How much of a file's rows is looked at before its variants are shredded. */
    long sampleBytes() {
        return Math.min(MAX_SAMPLE_BYTES, settings.targetFileBytes() / 2);
    }

    ShreddedColumns chooseShredding(List<Page> sample) {
        return new ShreddedColumns(columns, sample, operators);
    }

    /** The keys of each index, in the order of {@link FileKind#indexes}. */
    Page indexKeys(Page stored) {
        return new Page(
                stored.getPositionCount(),
                indexKeys.stream().map(leaf -> leaf.values(stored)).toArray(Block[]::new));
    }

    StatisticsCollector newStatistics() {
        return new StatisticsCollector(indexedLeaves, stringPrefixLength, shredsVariants);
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
