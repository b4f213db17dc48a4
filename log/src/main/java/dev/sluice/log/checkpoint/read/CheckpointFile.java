package dev.sluice.log.checkpoint.read;

import static java.lang.Math.toIntExact;

import dev.sluice.log.action.ActionKind;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.parquet.CheckedFooter;
import dev.sluice.log.parquet.DecodableRowGroups;
import dev.sluice.log.parquet.FileSeal;
import dev.sluice.log.parquet.ParquetSource;
import dev.sluice.log.parquet.SparseSource;
import io.trino.filesystem.TrinoInputFile;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.Column;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.ParquetTypeUtils;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import io.trino.parquet.metadata.PrunedBlockMetadata;
import io.trino.parquet.reader.ParquetReader;
import io.trino.parquet.reader.RowGroupInfo;
import io.trino.spi.connector.SourcePage;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.ColumnIO;
import org.apache.parquet.io.GroupColumnIO;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.schema.MessageType;
import org.joda.time.DateTimeZone;

/** One Parquet file of a checkpoint, whose footer has been read. Any thread can read any of its row groups. */
final class CheckpointFile {
    private static final ParquetReaderOptions OPTIONS = ParquetReaderOptions.builder()
            .withMaxReadBlockRowCount(FileChunk.TARGET_FILES)
            .build();
    /** A batch is decoded whole for one of its rows. */
    private static final ParquetReaderOptions SPARSE_OPTIONS =
            ParquetReaderOptions.builder().withMaxReadBlockRowCount(512).build();

    static final long MAX_BATCH_BYTES = OPTIONS.getMaxReadBlockSize().toBytes();

    private final ParquetSource closedSource;
    private final boolean seeksAreCheap;
    private final Function<Exception, RuntimeException> failure;
    private final CheckedFooter footer;
    private final MessageColumnIO stored;
    private final JsonColumns columns;
    private final Map<List<String>, ColumnDescriptor> descriptors;
    private final List<BlockMetadata> rowGroups;

    interface PageVisitor {
        /** Returns whether to go on. */
        boolean visit(SourcePage page, int firstRow);
    }

    CheckpointFile(TrinoInputFile file, long size, boolean isLocal, Function<Exception, RuntimeException> failure) {
        this.failure = failure;
        try (ParquetSource source = new ParquetSource(file, size, OPTIONS)) {
            this.closedSource = source;
            this.seeksAreCheap = isLocal || source.bufferSizeInBytes() > 0;
            this.footer = CheckedFooter.read(source, OPTIONS);
            source.requireSeal(footer.seal());
            MessageType schema = footer.metadata().getFileMetaData().getSchema();
            this.stored = ParquetTypeUtils.getColumnIO(schema, schema);
            this.columns = new JsonColumns(
                    schema, footer.metadata().getParquetMetadata().getSchema());
            this.descriptors = ParquetTypeUtils.getDescriptors(schema, schema);
            this.rowGroups = footer.metadata().getBlocks().stream()
                    .filter(group -> group.rowCount() > 0)
                    .toList();
        } catch (IOException | RuntimeException e) {
            throw failure.apply(e);
        }
    }

    Optional<FileSeal> seal() {
        return footer.seal();
    }

    long rowCount() {
        return footer.metadata().getParquetMetadata().getNum_rows();
    }

    List<BlockMetadata> rowGroups() {
        return rowGroups;
    }

    JsonColumns columns() {
        return columns;
    }

    /** Reports whatever goes wrong in some work on the file's content as damage of the file. */
    <T> T decode(Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException e) {
            throw failure.apply(e);
        }
    }

    /** Names count in any letter case. */
    Optional<ColumnIO> find(List<String> path) {
        ColumnIO column = stored;
        for (String name : path) {
            column = column instanceof GroupColumnIO group ? ParquetTypeUtils.lookupColumnByName(group, name) : null;
        }
        return Optional.ofNullable(column);
    }

    /** At most how many rows of a group have an action of a kind, by the footer. The fullest of its fields decides. */
    static long countActions(BlockMetadata group, ActionKind kind) {
        long most = 0;
        boolean isStored = false;
        boolean isKnown = false;
        for (ColumnChunkMetadata chunk : group.columns()) {
            String[] path = chunk.getPath().toArray();
            if (path[0].equalsIgnoreCase(kind.logName())) {
                OptionalLong values = countValues(chunk);
                isStored = true;
                isKnown |= values.isPresent() && path.length == 2 && path[1].equalsIgnoreCase(requiredField(kind));
                most = Math.max(
                        most,
                        Math.min(values.orElse(0), chunk.getValueCount() == group.rowCount() ? Long.MAX_VALUE : 1));
            }
        }
        return isStored && !isKnown ? group.rowCount() : most;
    }

    private static String requiredField(ActionKind kind) {
        return switch (kind) {
            case METADATA -> "id";
            case PROTOCOL -> "minReaderVersion";
            case TXN, CHECKPOINT_METADATA -> "version";
            case DOMAIN_METADATA -> "domain";
            default -> "path";
        };
    }

    /** How many of a chunk's values are not null, if the footer tells that and does not contradict itself. */
    static OptionalLong countValues(ColumnChunkMetadata chunk) {
        Statistics<?> statistics = chunk.getStatistics();
        if (statistics == null || !statistics.isNumNullsSet()) {
            return OptionalLong.empty();
        }
        long values = chunk.getValueCount() - statistics.getNumNulls();
        return values < (statistics.hasNonNullValue() ? 1 : 0) ? OptionalLong.empty() : OptionalLong.of(values);
    }

    /** @param rows if present, only batches with one of these are visited, and few other pages are read */
    void read(BlockMetadata group, List<Column> channels, Optional<BitSet> rows, PageVisitor visitor) {
        try {
            PrunedBlockMetadata whole = prune(group);
            if (rows.isEmpty() || rows.get().cardinality() > group.rowCount() / 2) {
                read(closedSource.reopen(), OPTIONS, whole, channels, 0, only(rows, visitor));
                return;
            }
            SparseSource source =
                    new SparseSource(closedSource, whole, channels, withBatches(rows.get()), seeksAreCheap);
            PrunedBlockMetadata rest =
                    prune(new BlockMetadata(0, group.rowCount() - source.firstRow(), group.columns()));
            read(source, SPARSE_OPTIONS, rest, channels, source.firstRow(), only(rows, visitor));
        } catch (IOException | RuntimeException e) {
            throw failure.apply(e);
        }
    }

    private PrunedBlockMetadata prune(BlockMetadata group) throws IOException {
        return PrunedBlockMetadata.createPrunedColumnsMetadata(group, closedSource.getId(), descriptors);
    }

    /** All rows that can share a batch with one of these. */
    private static BitSet withBatches(BitSet rows) {
        int reach = SPARSE_OPTIONS.getMaxReadBlockRowCount();
        BitSet near = new BitSet();
        for (int start = rows.nextSetBit(0); start >= 0; ) {
            int end = rows.nextClearBit(start);
            near.set(Math.max(0, start - reach), end + reach);
            start = rows.nextSetBit(end);
        }
        return near;
    }

    private static PageVisitor only(Optional<BitSet> rows, PageVisitor visitor) {
        if (rows.isEmpty()) {
            return visitor;
        }
        return (page, firstRow) -> {
            int next = rows.get().nextSetBit(firstRow);
            return next >= 0 && (next >= firstRow + page.getPositionCount() || visitor.visit(page, firstRow));
        };
    }

    private void read(
            ParquetSource source,
            ParquetReaderOptions options,
            PrunedBlockMetadata group,
            List<Column> channels,
            int firstRow,
            PageVisitor visitor)
            throws IOException {
        try (source) {
            DecodableRowGroups decodable = DecodableRowGroups.of(
                    List.of(new RowGroupInfo(group, 0, Optional.empty())), channels, source, options);
            try (ParquetReader reader = new ParquetReader(
                    Optional.ofNullable(footer.metadata().getFileMetaData().getCreatedBy()),
                    channels,
                    false,
                    decodable.rowGroups(),
                    decodable.source(),
                    DateTimeZone.UTC,
                    AggregatedMemoryContext.newSimpleAggregatedMemoryContext(),
                    options,
                    failure,
                    Optional.empty(),
                    Optional.empty(),
                    Optional.empty())) {
                SourcePage page = reader.nextPage();
                while (page != null && visitor.visit(page, firstRow + toIntExact(reader.lastBatchStartRow()))) {
                    page = reader.nextPage();
                }
            }
        }
    }
}
