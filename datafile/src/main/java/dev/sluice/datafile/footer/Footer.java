package dev.sluice.datafile.footer;

import static com.google.common.base.Preconditions.checkArgument;
import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.log.lists.MoreLists;
import dev.sluice.log.parquet.CheckedFooter;
import dev.sluice.log.parquet.FileSeal;
import io.trino.parquet.ParquetDataSource;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ParquetMetadata;
import jakarta.annotation.Nullable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;

/** A data file's footer, with what would trip Trino's reader put right. */
public record Footer(ParquetMetadata metadata, FileField schema, long rowCount, Optional<FileSeal> seal) {
    private static final int BYTES_PER_PART = 900;

    public static Footer read(ParquetDataSource source, ParquetReaderOptions options) throws IOException {
        CheckedFooter checked = CheckedFooter.read(source, options);
        FileMetaData raw = checked.metadata().getParquetMetadata();
        List<RowGroup> rowGroups = raw.getRow_groups().stream()
                .filter(group -> group.getNum_rows() != 0)
                .toList();
        raw.setRow_groups(rowGroups);

        List<String> spellings =
                raw.getSchema().stream().map(SchemaElement::getName).toList();
        Iterator<SchemaElement> elements = raw.getSchema().iterator();
        List<List<String>> leafPaths = new ArrayList<>();
        boolean renamed = makeNamesUnique(elements.next(), List.of(), elements, leafPaths);

        long rowCount = 0;
        for (RowGroup group : rowGroups) {
            List<ColumnChunk> chunks = group.getColumns();
            checkArgument(group.getNum_rows() > 0, "a row group has %s rows", group.getNum_rows());
            checkArgument(
                    chunks.size() == leafPaths.size(),
                    "a row group has %s of %s columns",
                    chunks.size(),
                    leafPaths.size());
            for (int leaf = 0; leaf < chunks.size(); leaf++) {
                ColumnMetaData chunk = chunks.get(leaf).getMeta_data();
                checkArgument(chunk != null, "a column has no metadata");
                // No split would take a row group that starts outside the file, and its rows would be lost.
                checkArgument(
                        chunk.getData_page_offset() >= 0 && chunk.getData_page_offset() < source.getEstimatedSize(),
                        "a column starts at byte %s, outside its %s bytes",
                        chunk.getData_page_offset(),
                        source.getEstimatedSize());
                if (renamed) {
                    chunk.setPath_in_schema(leafPaths.get(leaf));
                }
                if (options.isIgnoreStatistics()) {
                    chunk.unsetStatistics();
                }
                dropMalformedBounds(chunk);
            }
            rowCount += group.getNum_rows();
        }
        ParquetMetadata metadata = new ParquetMetadata(raw, source.getId(), Optional.empty());
        return new Footer(
                metadata,
                FileField.root(metadata.getFileMetaData().getSchema(), spellings, raw.getSchema()),
                rowCount,
                checked.seal());
    }

    /** Trino finds columns by lower-case path, but the keys of a shredded variant, for one, may differ only in case. */
    private static boolean makeNamesUnique(
            SchemaElement parent, List<String> path, Iterator<SchemaElement> elements, List<List<String>> leafPaths) {
        boolean renamed = false;
        Set<String> names = new HashSet<>();
        for (int index = 0; index < parent.getNum_children(); index++) {
            SchemaElement child = elements.next();
            while (!names.add(child.getName().toLowerCase(ENGLISH))) {
                child.setName(child.getName() + "#" + index);
                renamed = true;
            }
            List<String> childPath = MoreLists.append(path, child.getName());
            if (child.isSetType()) {
                leafPaths.add(childPath);
            } else {
                renamed |= makeNamesUnique(child, childPath, elements, leafPaths);
            }
        }
        return renamed;
    }

    private static void dropMalformedBounds(ColumnMetaData chunk) {
        int width =
                switch (chunk.getType()) {
                    case BOOLEAN -> 1;
                    case INT32, FLOAT -> Integer.BYTES;
                    case INT64, DOUBLE -> Long.BYTES;
                    case INT96 -> Int96.BYTES;
                    case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> 0;
                };
        Statistics statistics = chunk.getStatistics();
        if (statistics == null || width == 0) {
            return;
        }
        if (!hasWidth(statistics.min_value, width) || !hasWidth(statistics.max_value, width)) {
            statistics.unsetMin_value();
            statistics.unsetMax_value();
        }
        if (!hasWidth(statistics.min, width) || !hasWidth(statistics.max, width)) {
            statistics.unsetMin();
            statistics.unsetMax();
        }
    }

    private static boolean hasWidth(@Nullable ByteBuffer bound, int width) {
        return bound != null && bound.remaining() == width;
    }

    public Map<String, String> properties() {
        return metadata.getFileMetaData().getKeyValueMetaData();
    }

    public Optional<String> createdBy() {
        return Optional.ofNullable(metadata.getFileMetaData().getCreatedBy());
    }

    /** An estimate: the parsed objects, and the text and bounds in them. */
    public long retainedBytes() {
        FileMetaData raw = metadata.getParquetMetadata();
        long bytes = (long) BYTES_PER_PART * raw.getSchemaSize();
        for (Map.Entry<String, String> property : properties().entrySet()) {
            bytes += estimatedSizeOf(property.getKey()) + estimatedSizeOf(property.getValue());
        }
        for (RowGroup group : raw.getRow_groups()) {
            for (ColumnChunk chunk : group.getColumns()) {
                Statistics bounds = requireNonNullElse(chunk.getMeta_data().getStatistics(), new Statistics());
                bytes += BYTES_PER_PART
                        + Stream.of(bounds.min, bounds.max, bounds.min_value, bounds.max_value)
                                .filter(Objects::nonNull)
                                .mapToLong(ByteBuffer::capacity)
                                .sum();
            }
        }
        return bytes;
    }

    /** The row groups that start within a range of bytes. Queries share a footer, and Thrift's getters change its objects. */
    public synchronized List<BlockMetadata> rowGroups(long start, long length) throws IOException {
        return metadata.getBlocks(start, length);
    }
}
