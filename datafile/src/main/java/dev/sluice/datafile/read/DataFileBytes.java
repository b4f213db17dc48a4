package dev.sluice.datafile.read;

import static io.trino.spi.connector.ConnectorPageSource.NOT_BLOCKED;

import dev.sluice.cache.read.CachedFile;
import dev.sluice.datafile.cached.CachedSource;
import dev.sluice.datafile.footer.Footer;
import dev.sluice.log.parquet.CheckedSource;
import dev.sluice.log.parquet.ParquetSource;
import dev.sluice.log.storage.StoreKind;
import dev.sluice.log.storage.TableCache;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.ParquetReaderOptions;
import java.io.Closeable;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A data file that is about to be read. Unless it lies on a local disk, its footer is at hand or on its way. */
public final class DataFileBytes implements Closeable {
    private final CachedFile file;
    private final ParquetReaderOptions options;
    private final AggregatedMemoryContext memory;
    private final CheckedSource source;
    private final Optional<CompletableFuture<?>> tail;

    private record FooterKey(boolean ignoresStatistics) {}

    private DataFileBytes(CachedFile file, long size, ParquetReaderOptions options, AggregatedMemoryContext memory)
            throws IOException {
        this.file = file;
        this.options = options;
        this.memory = memory;
        if (file.isCached() || StoreKind.of(file.location()) != StoreKind.LOCAL) {
            CachedSource ahead = new CachedSource(file, size, options, memory);
            this.source = ahead;
            this.tail = file.isInMemory(footerKey()) ? Optional.empty() : Optional.of(ahead.expectTail());
        } else {
            this.source = new ParquetSource(file.asInputFile(), size, options);
            this.tail = Optional.empty();
        }
    }

    /** @param modificationTime in milliseconds since the epoch */
    public static DataFileBytes fetch(
            TrinoFileSystem fileSystem,
            TableCache cache,
            Location location,
            long size,
            long modificationTime,
            ParquetReaderOptions options,
            AggregatedMemoryContext allFiles) {
        AggregatedMemoryContext memory = allFiles.newAggregatedMemoryContext();
        try {
            CachedFile file = cache.open(
                    fileSystem.newInputFile(location, size, Instant.ofEpochMilli(modificationTime)),
                    size + "@" + modificationTime);
            return new DataFileBytes(file, size, options, memory);
        } catch (IOException | RuntimeException e) {
            memory.close();
            throw DataFileReader.failure(location, e);
        }
    }

    /** Whether its footer was asked for in the background, as is then worth doing for the files that follow it. */
    public boolean isFetchedAhead() {
        return tail.isPresent();
    }

    /** Ends when the file is worth opening. Opening it sooner only makes the caller wait. */
    public CompletableFuture<?> ready() {
        return tail.orElse(NOT_BLOCKED);
    }

    Footer footer() throws IOException {
        return file.remember(footerKey(), Footer.class, () -> Footer.read(source, options), Footer::retainedBytes);
    }

    private FooterKey footerKey() {
        return new FooterKey(options.isIgnoreStatistics());
    }

    CachedFile file() {
        return file;
    }

    CheckedSource source() {
        return source;
    }

    AggregatedMemoryContext memory() {
        return memory;
    }

    /** For a file that no page source has taken over. */
    @Override
    public void close() throws IOException {
        memory.close();
        source.close();
    }
}
