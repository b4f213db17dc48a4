package dev.sluice.log.parquet;

import static java.lang.Math.toIntExact;

import io.airlift.slice.BasicSliceInput;
import io.airlift.slice.Slice;
import io.trino.parquet.DiskRange;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.Util;

/**
 * Where the data pages of a column chunk lie, and which rows each holds. It exists only for a chunk with one value in
 * each row, and only if the pages add up to the chunk, so that damage cannot shift one column against another.
 *
 * @param start of the chunk, where a dictionary may lie before the first page
 */
record PageMap(long start, List<DataPage> pages) {
    private static final int USUAL_HEADER_BYTES = 256;
    /** Some writers put a page's smallest and largest value into its header. */
    private static final int MAX_HEADER_BYTES = 64 << 10;

    record DataPage(DiskRange bytes, int firstRow, int rows) {}

    static Optional<PageMap> ofOffsetIndex(ColumnChunkMetadata chunk, Slice index) {
        List<DataPage> pages = new ArrayList<>();
        try {
            List<PageLocation> locations =
                    Util.readOffsetIndex(index.getInput()).getPage_locations();
            for (int page = 0; page < locations.size(); page++) {
                PageLocation location = locations.get(page);
                long end = page + 1 < locations.size()
                        ? locations.get(page + 1).getFirst_row_index()
                        : chunk.getValueCount();
                pages.add(new DataPage(
                        new DiskRange(location.getOffset(), location.getCompressed_page_size()),
                        toIntExact(location.getFirst_row_index()),
                        toIntExact(end - location.getFirst_row_index())));
            }
        } catch (IOException | RuntimeException _) {
            return Optional.empty();
        }
        return ifWhole(chunk, pages);
    }

    /** Takes a small read for each page. Damage gives no map, and is left for the reader to report. */
    static Optional<PageMap> ofHeaders(ColumnChunkMetadata chunk, ParquetSource source) throws IOException {
        List<DataPage> pages = new ArrayList<>();
        long end = chunk.getStartingPos() + chunk.getTotalSize();
        int row = 0;
        for (long offset = chunk.getStartingPos(); offset < end; ) {
            Optional<Header> found = Header.read(source, offset, Math.min(USUAL_HEADER_BYTES, end - offset));
            if (found.isEmpty()) {
                found = Header.read(source, offset, Math.min(MAX_HEADER_BYTES, end - offset));
            }
            if (found.isEmpty()) {
                return Optional.empty();
            }
            int rows = valueCount(found.get().fields());
            long length = (long) found.get().length() + found.get().fields().getCompressed_page_size();
            if (rows > 0) {
                pages.add(new DataPage(new DiskRange(offset, length), row, rows));
            }
            row += rows;
            offset += length;
        }
        return ifWhole(chunk, pages);
    }

    private record Header(PageHeader fields, int length) {
        static Optional<Header> read(ParquetSource source, long offset, long maxBytes) throws IOException {
            Slice bytes = source.readFully(offset, toIntExact(maxBytes));
            try {
                BasicSliceInput input = bytes.getInput();
                Header header = new Header(Util.readPageHeader(input), toIntExact(input.position()));
                return Optional.of(header)
                        .filter(_ -> header.fields().getCompressed_page_size() >= 0
                                && source.seal().stream()
                                        .allMatch(seal -> seal.matchesHeader(bytes.slice(0, header.length()), offset)));
            } catch (IOException | RuntimeException _) {
                return Optional.empty();
            }
        }
    }

    /** Zero for a page of another kind than data. */
    static int valueCount(PageHeader header) {
        if (header.isSetData_page_header_v2()) {
            return header.getData_page_header_v2().getNum_values();
        }
        return header.isSetData_page_header() ? header.getData_page_header().getNum_values() : 0;
    }

    private static Optional<PageMap> ifWhole(ColumnChunkMetadata chunk, List<DataPage> pages) {
        if (pages.isEmpty() || pages.getFirst().bytes().offset() < chunk.getStartingPos()) {
            return Optional.empty();
        }
        long offset = pages.getFirst().bytes().offset();
        long row = 0;
        for (DataPage page : pages) {
            if (page.bytes().offset() != offset || page.firstRow() != row || page.rows() <= 0) {
                return Optional.empty();
            }
            offset = page.bytes().end();
            row += page.rows();
        }
        return row == chunk.getValueCount() && offset == chunk.getStartingPos() + chunk.getTotalSize()
                ? Optional.of(new PageMap(chunk.getStartingPos(), pages))
                : Optional.empty();
    }

    /** Only the pages that hold any of some rows. */
    Stream<DataPage> holding(BitSet rows) {
        return pages.stream().filter(page -> {
            int next = rows.nextSetBit(page.firstRow());
            return next >= 0 && next < page.firstRow() + page.rows();
        });
    }

    Optional<DiskRange> dictionary() {
        long length = pages.getFirst().bytes().offset() - start;
        return length == 0 ? Optional.empty() : Optional.of(new DiskRange(start, length));
    }
}
