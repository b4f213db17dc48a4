package dev.sluice.cache.read;

import com.google.common.base.Throwables;
import dev.sluice.cache.range.ByteRange;
import dev.sluice.cache.range.Extent;
import io.airlift.slice.Slice;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** One request to storage, for the neighbouring extents that a reader missed. */
final class Download implements Extent.Holder {
    static final int MOST_AT_ONCE = Math.max(32, 4 * Runtime.getRuntime().availableProcessors());
    /** From about this size on, an object store spends more time on a request's bytes than on the request. */
    private static final int MAX_BYTES = 8 << 20;

    private final CachedFile file;
    private final AtomicBoolean started = new AtomicBoolean();
    private final CompletableFuture<Slice> result = new CompletableFuture<>();
    // Complete before it runs.
    private final List<Extent> extents = new ArrayList<>();

    Download(CachedFile file) {
        this.file = file;
    }

    /** Whether an extent after the others is better fetched with them, even if the bytes between are thrown away. */
    boolean shouldTake(ByteRange range, long mergeDistance) {
        return range.offset() >= span().end()
                && range.offset() - span().end() <= mergeDistance
                && range.end() - span().offset() <= MAX_BYTES;
    }

    void add(Extent extent) {
        extents.add(extent);
    }

    private ByteRange span() {
        return ByteRange.between(
                extents.getFirst().range().offset(), extents.getLast().range().end());
    }

    boolean isOf(CachedFile reader) {
        return file == reader;
    }

    /** Does nothing if another thread has begun. */
    void run() {
        if (!started.compareAndSet(false, true)) {
            return;
        }
        try {
            ByteRange span = span();
            Slice bytes = file.fetch(span);
            // A view would keep the unwanted bytes alive, and uncounted, while it waits for the disk.
            boolean sparse = extents.stream()
                            .mapToLong(extent -> extent.range().length())
                            .sum()
                    < span.length() / 2;
            for (Extent extent : extents) {
                Slice part = span.slice(bytes, extent.range());
                file.downloaded(extent, sparse ? part.copy() : part);
            }
            result.complete(bytes);
        } catch (IOException | RuntimeException | Error e) {
            extents.forEach(file::lost);
            result.completeExceptionally(e);
        }
    }

    CompletableFuture<?> ended() {
        return result.handle((_, _) -> null);
    }

    /** For the reader that asked for it, who gets its failure too. */
    Slice await(ByteRange part) throws IOException {
        run();
        try {
            Slice bytes = result.get();
            return span().slice(bytes, part);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while reading");
        } catch (ExecutionException e) {
            Throwables.throwIfUnchecked(e.getCause());
            throw (IOException) e.getCause();
        }
    }

    /** For other readers. A failure may be due to its reader's credentials or end, so they try for themselves. */
    @Override
    public Supplier<Optional<Slice>> request(Extent extent, ByteRange part) {
        return () -> {
            try {
                Slice bytes = result.get();
                return Optional.of(span().slice(bytes, part));
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
                return Optional.empty();
            } catch (ExecutionException _) {
                return Optional.empty();
            }
        };
    }
}
