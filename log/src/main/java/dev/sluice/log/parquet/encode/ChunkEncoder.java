package dev.sluice.log.parquet.encode;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import dev.sluice.log.parquet.encode.EncodedChunk.EncodedPage;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceOutput;
import io.trino.parquet.ParquetMetadataConverter;
import io.trino.parquet.writer.ParquetTypeConverter;
import io.trino.spi.block.ValueBlock;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageEncodingStats;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Encodes one leaf of a row group. It starts with a dictionary, and goes on without one once that is full, or if it does
 * not make the first page smaller.
 */
final class ChunkEncoder {
    /** Longer bounds are cut. */
    private static final int MAX_BOUND_BYTES = 1024;

    private final Field leaf;
    private final PrimitiveType type;
    private final EncodingSettings settings;
    private final PageCompressor compressor;
    private final Levels levels;
    private final Statistics<?> statistics;
    private final List<EncodedPage> pages = new ArrayList<>();

    /** Those of the current page. With a dictionary, they pass through here only. */
    private final ValueList values;

    private @Nullable Dictionary dictionary;
    /** What is left of a dictionary that was given up after some pages. */
    private @Nullable ValueList earlierEntries;

    private @Nullable BloomFilter bloomFilter;
    private int pageEntries;
    private long storedBytes;
    /** What was left of the last page's plain size. */
    private double shrinkage = 1;

    ChunkEncoder(Field leaf, EncodingSettings settings) {
        this.leaf = leaf;
        this.type = leaf.type().asPrimitiveType();
        this.settings = settings;
        this.compressor = new PageCompressor(settings.codec());
        this.levels = new Levels(leaf);
        this.statistics = Statistics.createStats(type);
        this.values = ValueList.of(type);
        // Parquet 1.0 has none for these.
        if (type.getPrimitiveTypeName() != PrimitiveTypeName.BOOLEAN
                && type.getPrimitiveTypeName() != PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY) {
            this.dictionary = new Dictionary(ValueList.of(type));
        }
    }

    void add(ValueBlock block, Entries entries) throws IOException {
        int[] present = entries.present();
        levels.add(entries, present.length == entries.count());
        statistics.incrementNumNulls(entries.count() - present.length);
        pageEntries += entries.count();
        if (dictionary != null && !dictionary.add(block, present, values)) {
            giveUp(dictionary);
        }
        if (dictionary == null) {
            values.add(block, present);
        }
        if (pageEntries >= settings.options().getMaxPageValueCount()
                || pagePlainBytes() + levels.bytes() >= settings.options().getMaxPageSize()) {
            endPage(true);
        }
    }

    private void giveUp(Dictionary given) {
        given.giveBack(values);
        earlierEntries = given.isUsed() ? given.entries() : null;
        dictionary = null;
    }

    private long pagePlainBytes() {
        return dictionary == null ? values.plainBytes() : dictionary.pagePlainBytes();
    }

    private void endPage(boolean moreFollow) throws IOException {
        long plainBytes = pagePlainBytes();
        if (dictionary != null && !dictionary.isUsed() && dictionary.pageBytes() >= plainBytes) {
            giveUp(dictionary);
        }
        SliceOutput output = new DynamicSliceOutput(Math.toIntExact(
                2 * Long.BYTES + levels.bytes() + (dictionary == null ? plainBytes : dictionary.pageBytes())));
        levels.write(output);
        Encoding encoding = Encoding.PLAIN_DICTIONARY;
        if (dictionary == null) {
            encoding = values.write(output, settings.usesDeltas() && !isNarrow());
            values.addTo(statistics);
            addToBloomFilter(moreFollow);
            values.truncate(0);
        } else {
            dictionary.writePage(output);
        }
        EncodedPage page = compress(PageType.DATA_PAGE, output.slice(), moreFollow);
        page.header().setData_page_header(new DataPageHeader(pageEntries, encoding, Encoding.RLE, Encoding.RLE));
        pages.add(page);
        storedBytes += page.body().length();
        shrinkage = Math.min(1, (double) page.body().length() / Math.max(1, plainBytes));
        pageEntries = 0;
    }

    /** Trino's reader fails on some differences between bytes or shorts. */
    private boolean isNarrow() {
        return type.getLogicalTypeAnnotation() instanceof IntLogicalTypeAnnotation integer
                && integer.getBitWidth() < Integer.SIZE;
    }

    /** A chunk that is all in its dictionary needs no filter. */
    private void addToBloomFilter(boolean moreFollow) {
        if (!settings.bloomFiltered().contains(leaf.path())) {
            return;
        }
        if (bloomFilter == null) {
            int maxBytes = settings.options().getMaxBloomFilterSize();
            // A small chunk spares the folding of a large filter. Four bytes for each value are ample.
            bloomFilter = new BlockSplitBloomFilter(
                    moreFollow || !pages.isEmpty() ? maxBytes : Integer.BYTES * values.size(), maxBytes);
            if (earlierEntries != null) {
                earlierEntries.addTo(bloomFilter);
            }
        }
        values.addTo(bloomFilter);
    }

    private EncodedPage compress(PageType kind, Slice content, boolean moreFollow) throws IOException {
        Slice body = compressor.compress(content, moreFollow);
        CRC32 checksum = new CRC32();
        checksum.update(body.byteArray(), body.byteArrayOffset(), body.length());
        return new EncodedPage(
                new PageHeader(kind, content.length(), body.length()).setCrc((int) checksum.getValue()), body);
    }

    EncodedChunk finish() throws IOException {
        if (pageEntries > 0) {
            endPage(false);
        }
        long entryCount = 0;
        Multiset<Encoding> encodings = LinkedHashMultiset.create();
        for (EncodedPage page : pages) {
            entryCount += page.header().getData_page_header().getNum_values();
            encodings.add(page.header().getData_page_header().getEncoding());
        }
        List<PageEncodingStats> counts = new ArrayList<>();
        encodings.forEachEntry(
                (encoding, count) -> counts.add(new PageEncodingStats(PageType.DATA_PAGE, encoding, count)));
        ValueList entries = dictionary == null ? earlierEntries : dictionary.entries();
        if (entries != null) {
            entries.addTo(statistics);
            pages.addFirst(dictionaryPage(entries));
            counts.add(new PageEncodingStats(PageType.DICTIONARY_PAGE, Encoding.PLAIN_DICTIONARY, 1));
        }
        ColumnMetaData metadata = new ColumnMetaData()
                .setType(ParquetTypeConverter.getType(type.getPrimitiveTypeName()))
                .setPath_in_schema(leaf.path())
                .setCodec(settings.codec())
                .setNum_values(entryCount)
                .setEncodings(Stream.concat(Stream.of(Encoding.RLE), encodings.elementSet().stream())
                        .toList())
                .setEncoding_stats(counts)
                .setStatistics(ParquetMetadataConverter.toParquetStatistics(statistics, MAX_BOUND_BYTES));
        return new EncodedChunk(metadata, pages, bloomBits());
    }

    private EncodedPage dictionaryPage(ValueList entries) throws IOException {
        SliceOutput output = new DynamicSliceOutput(entries.plainBytes());
        entries.write(output, false);
        EncodedPage page = compress(PageType.DICTIONARY_PAGE, output.slice(), false);
        page.header().setDictionary_page_header(new DictionaryPageHeader(entries.size(), Encoding.PLAIN_DICTIONARY));
        return page;
    }

    private Optional<Slice> bloomBits() throws IOException {
        if (bloomFilter == null) {
            return Optional.empty();
        }
        SliceOutput bits = new DynamicSliceOutput(bloomFilter.getBitsetSize());
        bloomFilter.writeTo(bits);
        return Optional.of(BloomFolding.shrink(bits.slice()));
    }

    /** What the chunk would take in the file, were it finished now. */
    long estimatedBytes() {
        long pending = dictionary == null
                ? (long) (pagePlainBytes() * shrinkage)
                : Math.min(pagePlainBytes(), dictionary.pageBytes());
        ValueList entries = dictionary != null && dictionary.isUsed() ? dictionary.entries() : earlierEntries;
        return storedBytes + levels.bytes() + pending + (entries == null ? 0 : entries.plainBytes());
    }

    long retainedBytes() {
        return storedBytes
                + 2 * levels.bytes()
                + values.retainedBytes()
                + (dictionary == null ? 0 : dictionary.retainedBytes())
                + (earlierEntries == null ? 0 : earlierEntries.retainedBytes())
                + (bloomFilter == null ? 0 : bloomFilter.getBitsetSize());
    }
}
