package dev.sluice.log.parquet;

import static java.lang.Math.toIntExact;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.ChunkKey;
import io.trino.parquet.ChunkReader;
import io.trino.parquet.Column;
import io.trino.parquet.DiskRange;
import io.trino.parquet.PrimitiveField;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import io.trino.parquet.metadata.IndexReference;
import io.trino.parquet.metadata.PrunedBlockMetadata;
import io.trino.parquet.reader.ParquetReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;

/**
 * One row group, of which only the pages that hold some rows are fetched and decompressed. Trino's reader decodes every
 * page on its way to a row, so it gets a few bytes of nulls in place of the others. It must load no batch that has a row
 * outside those that were asked for.
 */
public final class SparseSource extends ParquetSource {
    private static final int BUFFER_BYTES = 64;

    private final Map<ChunkKey, Leaf> leaves = new HashMap<>();
    private final int firstRow;

    private record Leaf(ColumnDescriptor column, Optional<DiskRange> dictionary, List<PageMap.DataPage> pages) {}

    /**
     * @param rows not empty
     * @param seeksAreCheap whether pages may be found by their headers, where the file has no index of them
     */
    public SparseSource(
            ParquetSource original, PrunedBlockMetadata group, List<Column> columns, BitSet rows, boolean seeksAreCheap)
            throws IOException {
        super(original);
        Map<PrimitiveField, ColumnChunkMetadata> chunks = new HashMap<>();
        List<PrimitiveField> fields = ParquetReader.getPrimitiveFields(
                columns.stream().map(Column::field).toList());
        for (PrimitiveField field : fields) {
            ColumnChunkMetadata chunk = group.getColumnChunkMetaData(field.getDescriptor());
            if (chunk.getValueCount() == group.getRowCount()
                    && field.getDescriptor().getMaxDefinitionLevel() > 0) {
                chunks.put(field, chunk);
            }
        }
        try {
            map(chunks, seeksAreCheap)
                    .forEach((field, map) -> leaves.put(
                            new ChunkKey(field.getId(), 0),
                            new Leaf(
                                    field.getDescriptor(),
                                    map.dictionary(),
                                    map.holding(rows).toList())));
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
        this.firstRow = leaves.size() < fields.size()
                ? 0
                : leaves.values().stream()
                        .mapToInt(leaf -> leaf.pages().getFirst().firstRow())
                        .min()
                        .orElse(0);
    }

    private Map<PrimitiveField, PageMap> map(Map<PrimitiveField, ColumnChunkMetadata> chunks, boolean seeksAreCheap)
            throws IOException {
        Map<PrimitiveField, PageMap> maps = new HashMap<>();
        List<IndexReference> indexes = chunks.values().stream()
                .map(ColumnChunkMetadata::getOffsetIndexReference)
                .toList();
        if (!indexes.isEmpty() && indexes.stream().allMatch(Objects::nonNull)) {
            // The indexes of a row group lie together, so one request gets them.
            long start =
                    indexes.stream().mapToLong(IndexReference::getOffset).min().orElseThrow();
            long end = indexes.stream()
                    .mapToLong(index -> index.getOffset() + index.getLength())
                    .max()
                    .orElseThrow();
            Slice bytes = readFully(start, toIntExact(end - start));
            chunks.forEach((field, chunk) -> {
                IndexReference index = chunk.getOffsetIndexReference();
                PageMap.ofOffsetIndex(chunk, bytes.slice(toIntExact(index.getOffset() - start), index.getLength()))
                        .ifPresent(map -> maps.put(field, map));
            });
        } else if (seeksAreCheap) {
            for (Map.Entry<PrimitiveField, ColumnChunkMetadata> chunk : chunks.entrySet()) {
                PageMap.ofHeaders(chunk.getValue(), this).ifPresent(map -> maps.put(chunk.getKey(), map));
            }
        }
        return maps;
    }

    /** The row of the group that the reader gets as its first. */
    public int firstRow() {
        return firstRow;
    }

    @Override
    public <K> ListMultimap<K, ChunkReader> planChunksRead(
            ListMultimap<K, DiskRange> ranges, AggregatedMemoryContext memory) {
        ImmutableListMultimap.Builder<K, DiskRange> wanted = ImmutableListMultimap.builder();
        ranges.forEach((key, whole) -> {
            Leaf leaf = leaves.get(key);
            if (leaf == null) {
                wanted.put(key, whole);
            } else {
                leaf.dictionary().ifPresent(range -> wanted.put(key, range));
                leaf.pages().forEach(page -> wanted.put(key, page.bytes()));
            }
        });
        ImmutableListMultimap.Builder<K, ChunkReader> readers = ImmutableListMultimap.builder();
        super.planChunksRead(wanted.build(), memory).asMap().forEach((key, pieces) -> {
            Leaf leaf = leaves.get(key);
            readers.putAll(key, leaf == null ? pieces : withGapsFilled(leaf, pieces));
        });
        return readers.build();
    }

    private List<ChunkReader> withGapsFilled(Leaf leaf, Collection<ChunkReader> pieces) {
        Map<Long, PageMap.DataPage> pages =
                Maps.uniqueIndex(leaf.pages(), page -> page.bytes().offset());
        List<ChunkReader> filled = new ArrayList<>();
        int row = firstRow;
        for (ChunkReader piece : pieces) {
            PageMap.DataPage page = pages.get(piece.getDiskOffset());
            if (page == null) {
                filled.add(piece);
                continue;
            }
            if (page.firstRow() > row) {
                filled.add(new Nulls(leaf.column(), page.firstRow() - row));
            }
            filled.add(new PageStart(piece, page.rows()));
            row = page.firstRow() + page.rows();
        }
        // The reader looks at the next page to see that a row has ended.
        filled.add(new Nulls(leaf.column(), 1));
        return filled;
    }

    /** An index has no checksum, so it is held against the header. */
    private record PageStart(ChunkReader piece, int rows) implements ChunkReader {
        @Override
        public long getDiskOffset() {
            return piece.getDiskOffset();
        }

        @Override
        public Slice read() throws IOException {
            Slice bytes = piece.read();
            if (PageMap.valueCount(Util.readPageHeader(bytes.getInput())) != rows) {
                throw new IOException(
                        "the page at byte %s has other rows than its index says".formatted(getDiskOffset()));
            }
            return bytes;
        }

        @Override
        public void free() {
            piece.free();
        }
    }

    /** A page of the second version, which can be uncompressed whatever the codec of its chunk. */
    private record Nulls(ColumnDescriptor column, int rows) implements ChunkReader {
        @Override
        public long getDiskOffset() {
            return 0;
        }

        @Override
        public Slice read() throws IOException {
            DynamicSliceOutput zeros = new DynamicSliceOutput(BUFFER_BYTES);
            BytesUtils.writeUnsignedVarInt(rows << 1, zeros);
            zeros.writeByte(0);
            Slice repetitions = zeros.slice().slice(0, column.getMaxRepetitionLevel() > 0 ? zeros.size() : 0);
            int length = repetitions.length() + zeros.size();
            DynamicSliceOutput page = new DynamicSliceOutput(BUFFER_BYTES);
            Util.writePageHeader(
                    new PageHeader(PageType.DATA_PAGE_V2, length, length)
                            .setData_page_header_v2(new DataPageHeaderV2(
                                            rows, rows, rows, Encoding.PLAIN, zeros.size(), repetitions.length())
                                    .setIs_compressed(false)),
                    page);
            return page.appendBytes(repetitions).appendBytes(zeros.slice()).slice();
        }

        @Override
        public void free() {}
    }
}
