package dev.sluice.log.parquet;

import static io.airlift.slice.Slices.wrappedBuffer;
import static java.lang.Math.toIntExact;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import dev.sluice.log.error.StorageException;
import io.airlift.slice.Slice;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.AbstractParquetDataSource;
import io.trino.parquet.ChunkKey;
import io.trino.parquet.ChunkReader;
import io.trino.parquet.DiskRange;
import io.trino.parquet.ParquetDataSourceId;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.metrics.Metrics;
import jakarta.annotation.Nullable;
import java.io.EOFException;
import java.io.IOException;
import java.util.Optional;

/** A Parquet file's bytes from a Trino file system. Failures of the store are marked as such, and page checksums are verified. */
public class ParquetSource extends AbstractParquetDataSource implements CheckedSource {
    private final TrinoInputFile file;
    private final ParquetReaderOptions options;
    private final TrinoInput input;
    private final boolean small;
    private @Nullable Slice content;
    private Optional<FileSeal> seal = Optional.empty();

    /** @param size the file's length, which the log already knows */
    public ParquetSource(TrinoInputFile file, long size, ParquetReaderOptions options) throws IOException {
        super(new ParquetDataSourceId(file.location().toString()), size, options);
        this.file = file;
        this.options = options;
        this.input = StorageException.request(file::newInput);
        this.small = size <= options.getSmallFileThreshold().toBytes();
    }

    /** A source of the same file for another thread, which needs no footer of its own. This one may be closed. */
    public ParquetSource reopen() throws IOException {
        return new ParquetSource(this);
    }

    ParquetSource(ParquetSource original) throws IOException {
        this(original.file, original.getEstimatedSize(), original.options);
        this.seal = original.seal;
        this.content = original.content;
    }

    Optional<FileSeal> seal() {
        return seal;
    }

    @Override
    public void requireSeal(Optional<FileSeal> required) {
        seal = required;
    }

    @Override
    protected Slice readTailInternal(int length) throws IOException {
        if (small) {
            Slice whole = content();
            int available = Math.min(length, whole.length());
            return whole.slice(whole.length() - available, available);
        }
        return StorageException.request(() -> input.readTail(length));
    }

    @Override
    protected void readInternal(long position, byte[] buffer, int offset, int length) throws IOException {
        if (small) {
            if (position + length > content().length()) {
                throw new EOFException("it ends after %s bytes, before the data that its footer names"
                        .formatted(content().length()));
            }
            content().getBytes(toIntExact(position), buffer, offset, length);
            return;
        }
        fetch(position, buffer, offset, length);
    }

    /** The memory that this source holds on to from its first read. */
    public long bufferSizeInBytes() {
        return small ? getEstimatedSize() : 0;
    }

    @Override
    public <K> ListMultimap<K, ChunkReader> planChunksRead(
            ListMultimap<K, DiskRange> ranges, AggregatedMemoryContext memory) {
        ImmutableListMultimap.Builder<K, ChunkReader> readers = ImmutableListMultimap.builder();
        super.planChunksRead(ranges, memory).asMap().forEach((key, pieces) -> {
            // Other keys name indexes, which have no pages.
            PageChecksums checksums = new PageChecksums(seal);
            pieces.forEach(
                    piece -> readers.put(key, key instanceof ChunkKey ? new CheckedPiece(piece, checksums) : piece));
        });
        return readers.build();
    }

    private void fetch(long position, byte[] buffer, int offset, int length) throws IOException {
        try {
            StorageException.request(() -> {
                input.readFully(position, buffer, offset, length);
                return length;
            });
        } catch (EOFException _) {
            throw new EOFException("it ends before byte %s, and should have %s bytes"
                    .formatted(position + length, getEstimatedSize()));
        }
    }

    /** A small file costs one request, however many of its parts are read. */
    private Slice content() throws IOException {
        if (content == null) {
            byte[] bytes = new byte[toIntExact(getEstimatedSize())];
            fetch(0, bytes, 0, bytes.length);
            content = wrappedBuffer(bytes);
        }
        return content;
    }

    @Override
    public Metrics getMetrics() {
        return input.getMetrics();
    }

    @Override
    public void close() throws IOException {
        input.close();
    }

    private record CheckedPiece(ChunkReader piece, PageChecksums checksums) implements ChunkReader {
        @Override
        public long getDiskOffset() {
            return piece.getDiskOffset();
        }

        @Override
        public Slice read() throws IOException {
            Slice bytes = piece.read();
            checksums.check(bytes, piece.getDiskOffset());
            return bytes;
        }

        @Override
        public void free() {
            piece.free();
        }
    }
}
