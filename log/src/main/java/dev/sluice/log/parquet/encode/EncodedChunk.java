package dev.sluice.log.parquet.encode;

import io.airlift.slice.Slice;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageHeader;

/**
 * One column of a row group, ready to be put in a file.
 *
 * @param metadata without sizes and offsets
 * @param pages the dictionary first
 */
public record EncodedChunk(ColumnMetaData metadata, List<EncodedPage> pages, Optional<Slice> bloomFilter) {
    public record EncodedPage(PageHeader header, Slice body) {}
}
