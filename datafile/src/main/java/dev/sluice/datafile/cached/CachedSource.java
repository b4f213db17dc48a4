package dev.sluice.datafile.cached;

import static java.lang.Math.toIntExact;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.sluice.cache.range.ByteRange;
import dev.sluice.cache.read.CachedFile;
import dev.sluice.cache.read.PendingRead;
import dev.sluice.log.error.StorageException;
import dev.sluice.log.parquet.CheckedSource;
import dev.sluice.log.parquet.FileSeal;
import io.airlift.slice.Slice;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.ChunkKey;
import io.trino.parquet.ChunkReader;
import io.trino.parquet.DiskRange;
import io.trino.parquet.ParquetDataSourceId;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.reader.ChunkedInputStream;
import jakarta.annotation.Nullable;
import java.io.EOFException;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A data file's bytes through the cache, if there is one. Column chunks are fetched ahead; dictionaries, Bloom filters and page indexes,
 * which every scan with a filter looks at again, stay in memory. It holds nothing open, so readers may share it.
 */
public final class CachedSource implements CheckedSource {
    /** Indexes lie far apart or side by side, and what is between them is not kept. */
    private static final int INDEX_MERGE_DISTANCE = 16 * 1024;

    private static final int MAX_RANGE_BYTES = 1 << 30;
    /** A download may be queued behind those of a slow store. After this long the reader goes on, and makes it itself. */
    private static final long MAX_WAIT_MILLIS = 500;

    private final CachedFile file;
    private final ParquetDataSourceId id;
    private final long size;
    private final ParquetReaderOptions options;
    private final AggregatedMemoryContext memory;
    private final Map<ByteRange, PendingRead> expected = new HashMap<>();
    private @Nullable ChunkFetcher chunks;
    private @Nullable Tail tail;
    private @Nullable Slice content;
    private Optional<FileSeal> seal = Optional.empty();
    private long readNanos;

    private record Tail(ByteRange range, PendingRead read) {}

    public CachedSource(CachedFile file, long size, ParquetReaderOptions options, AggregatedMemoryContext memory) {
        this.file = file;
        this.id = new ParquetDataSourceId(file.location().toString());
        this.size = size;
        this.options = options;
        this.memory = memory;
    }

    @Override
    public void requireSeal(Optional<FileSeal> required) {
        seal = required;
    }

    /** Comes before the readers are made: one for each row group, in the order in which they will be read. */
    public void prepareChunks(ColumnForecast forecast) {
        chunks = new ChunkFetcher(
                ranges -> start(ranges, options.getMaxMergeDistance().toBytes()),
                file.pageBytes(),
                options.getMaxBufferSize().toBytes(),
                forecast,
                memory.newLocalMemoryContext(ChunkFetcher.class.getSimpleName()));
    }

    /** Comes after the readers are made. Returns a wait for the bytes that their first page needs. */
    public CompletableFuture<?> beginChunks() {
        return briefly(requireNonNull(chunks).begin());
    }

    /** Starts fetching the file's end, and returns a wait for it. A small file costs one request for all of its parts. */
    public CompletableFuture<?> expectTail() {
        boolean whole = size <= options.getSmallFileThreshold().toBytes() && !file.hasCachedBytes();
        ByteRange range = lastBytes(whole ? size : options.getFooterReadSize().toBytes());
        var _ = memory.newLocalMemoryContext(CachedSource.class.getSimpleName()).setBytes(range.length());
        PendingRead read = start(List.of(range), 0).getFirst();
        tail = new Tail(range, read);
        return briefly(read.downloaded());
    }

    private static CompletableFuture<?> briefly(CompletableFuture<?> wait) {
        return wait.completeOnTimeout(null, MAX_WAIT_MILLIS, TimeUnit.MILLISECONDS);
    }

    private ByteRange lastBytes(long length) {
        return ByteRange.between(Math.max(0, size - length), size);
    }

    /** Starts fetching ranges that are about to be read one by one. */
    public void expect(List<DiskRange> ranges) {
        List<ByteRange> missing = ranges.stream()
                .map(CachedSource::toBytes)
                .filter(range -> range.end() <= size && !expected.containsKey(range) && !file.isInMemory(range))
                .toList();
        List<PendingRead> reads = start(missing, INDEX_MERGE_DISTANCE);
        for (int index = 0; index < missing.size(); index++) {
            expected.put(missing.get(index), reads.get(index));
        }
    }

    @Override
    public Slice readTail(int length) throws IOException {
        ByteRange wanted = lastBytes(length);
        Tail started = tail;
        tail = null;
        if (started == null || started.range().offset() > wanted.offset()) {
            return read(wanted);
        }
        Slice bytes = started.read().get();
        if (started.range().offset() == 0) {
            content = bytes;
        }
        return started.range().slice(bytes, wanted);
    }

    @Override
    public Slice readFully(long position, int length) throws IOException {
        ByteRange range = new ByteRange(position, length);
        PendingRead started = expected.remove(range);
        return file.remember(
                range,
                Slice.class,
                () -> (started == null ? read(range) : started.get()).copy(),
                Slice::getRetainedSize);
    }

    @Override
    public <K> Map<K, ChunkedInputStream> planRead(
            ListMultimap<K, DiskRange> ranges, AggregatedMemoryContext readerMemory) {
        Map<ChunkKey, List<ByteRange>> columns = new HashMap<>();
        Map<K, ChunkedInputStream> streams = new HashMap<>();
        for (K key : ranges.keySet()) {
            List<ByteRange> sorted = ranges.get(key).stream()
                    .flatMap(this::toParts)
                    .sorted(Comparator.comparingLong(ByteRange::offset))
                    .toList();
            if (key instanceof ChunkKey column) {
                columns.put(column, sorted);
            } else {
                streams.put(
                        key,
                        new ChunkedInputStream(
                                sorted.stream().map(IndexPiece::new).toList()));
            }
        }
        if (columns.isEmpty()) {
            expect(List.copyOf(ranges.values()));
            return ImmutableMap.copyOf(streams);
        }
        Map<ChunkKey, List<? extends ChunkReader>> planned =
                requireNonNull(chunks).plan(columns, seal);
        return Maps.toMap(ranges.keySet(), key -> new ChunkedInputStream(requireNonNull(planned.get((ChunkKey) key))));
    }

    /** A column chunk may be longer than any one range. One that claims to be longer than its file is not cut up. */
    private Stream<ByteRange> toParts(DiskRange range) {
        if (range.end() > size) {
            return Stream.of(toBytes(range));
        }
        return LongStream.iterate(range.offset(), start -> start < range.end(), start -> start + MAX_RANGE_BYTES)
                .mapToObj(start -> ByteRange.between(start, Math.min(range.end(), start + MAX_RANGE_BYTES)));
    }

    private static ByteRange toBytes(DiskRange range) {
        return ByteRange.between(range.offset(), range.end());
    }

    private Slice read(ByteRange range) throws IOException {
        return await(range, content == null ? () -> file.read(range.offset(), range.length()) : fromContent(range));
    }

    private List<PendingRead> start(List<ByteRange> ranges, long mergeDistance) {
        List<PendingRead> reads = content == null
                ? file.start(ranges, mergeDistance)
                : ranges.stream().map(this::fromContent).toList();
        return Streams.<ByteRange, PendingRead, PendingRead>zip(ranges.stream(), reads.stream(), TimedRead::new)
                .toList();
    }

    private PendingRead fromContent(ByteRange range) {
        return () -> requireNonNull(content).slice(toIntExact(range.offset()), range.length());
    }

    private Slice await(ByteRange range, PendingRead read) throws IOException {
        if (range.end() > size) {
            throw new EOFException("it ends after %s bytes, before the data that its footer names".formatted(size));
        }
        long start = System.nanoTime();
        try {
            return StorageException.request(read::get);
        } catch (EOFException _) {
            throw new EOFException("it ends before byte %s, and should have %s bytes".formatted(range.end(), size));
        } finally {
            readNanos += System.nanoTime() - start;
        }
    }

    @Override
    public ParquetDataSourceId getId() {
        return id;
    }

    @Override
    public long getReadBytes() {
        return file.bytesFromDisk() + file.bytesFromStorage();
    }

    @Override
    public long getReadTimeNanos() {
        return readNanos;
    }

    @Override
    public long getEstimatedSize() {
        return size;
    }

    private final class TimedRead implements PendingRead {
        private final ByteRange range;
        private final PendingRead read;

        TimedRead(ByteRange range, PendingRead read) {
            this.range = range;
            this.read = read;
        }

        @Override
        public Slice get() throws IOException {
            return await(range, read);
        }

        @Override
        public CompletableFuture<?> downloaded() {
            return read.downloaded();
        }
    }

    private final class IndexPiece implements ChunkReader {
        private final ByteRange range;

        IndexPiece(ByteRange range) {
            this.range = range;
        }

        @Override
        public long getDiskOffset() {
            return range.offset();
        }

        @Override
        public Slice read() throws IOException {
            return readFully(range.offset(), range.length());
        }

        @Override
        public void free() {}
    }
}
