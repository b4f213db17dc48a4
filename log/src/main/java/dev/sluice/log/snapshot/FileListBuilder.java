package dev.sluice.log.snapshot;

import com.google.common.collect.ImmutableList;
import dev.sluice.log.disk.BlockFile;
import dev.sluice.log.disk.DiskCacheException;
import dev.sluice.log.files.ChunkBuilder;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.LiveChunk;
import io.airlift.log.Logger;
import jakarta.annotation.Nullable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Collects replayed chunks in memory for as long as they fit, then on disk, and failing that only counts them. Thread-safe. */
final class FileListBuilder implements Consumer<LiveChunk>, AutoCloseable {
    private static final Logger LOG = Logger.get(FileListBuilder.class);
    private static final int SMALL_CHUNK_FILES = FileChunk.TARGET_FILES / 4;
    private static final int MAX_SMALL_CHUNKS = 8;

    private final long cap;
    private final AtomicLong allLoading;
    private final Optional<Supplier<BlockFile>> newFile;
    private final Runnable checkWanted;
    private final List<LiveChunk> chunks = new ArrayList<>();
    private final List<DiskChunk> onDisk = new ArrayList<>();
    private @Nullable BlockFile file;
    private boolean ownsFile;
    private FileTotals totals = FileTotals.EMPTY;
    private long bytes;
    private long reserved;
    private long bytesForDisk;
    private boolean holding;

    /**
     * @param allLoading the bytes of all lists being built, which together obey the cap too
     * @param checkWanted throws to stop the build
     */
    FileListBuilder(
            long cap,
            AtomicLong allLoading,
            boolean hold,
            Optional<Supplier<BlockFile>> newFile,
            Runnable checkWanted) {
        this.cap = cap;
        this.allLoading = allLoading;
        this.holding = hold;
        this.newFile = newFile;
        this.checkWanted = checkWanted;
    }

    /** Goes on in the file of an earlier version, before anything is added. */
    synchronized void continueIn(BlockFile earlier) {
        earlier.pin();
        file = earlier;
    }

    @Override
    public void accept(LiveChunk chunk) {
        checkWanted.run();
        add(
                chunk,
                FileTotals.of(chunk.files(), chunk.live()),
                chunk.retainedBytes() - chunk.files().decodedBytes());
    }

    /** @param chunk of the file that this list continues in */
    synchronized void add(DiskChunk chunk) {
        totals = totals.plus(chunk.totals());
        if (holding) {
            onDisk.add(chunk);
        }
    }

    private synchronized void add(LiveChunk chunk, FileTotals chunkTotals, long chunkBytes) {
        totals = totals.plus(chunkTotals);
        bytes += chunkBytes;
        if (holding && file != null && chunk.liveCount() >= SMALL_CHUNK_FILES) {
            moveToDisk(List.of(chunk));
        } else if (holding) {
            chunks.add(chunk);
            reserved += chunkBytes;
            if (allLoading.addAndGet(chunkBytes) > cap) {
                moveToDisk(List.copyOf(chunks));
                releaseMemory();
            }
        }
    }

    private void moveToDisk(List<LiveChunk> moved) {
        if (newFile.isEmpty()) {
            close();
            return;
        }
        try {
            if (file == null) {
                file = newFile.get().get();
                ownsFile = true;
            }
            for (LiveChunk chunk : moved) {
                onDisk.add(DiskChunk.write(file, chunk));
                bytesForDisk += onDisk.getLast().retainedBytes();
            }
            if (bytesForDisk > cap) {
                close();
            }
        } catch (DiskCacheException e) {
            LOG.warn(e, "A file list fits neither in memory nor on disk, so each scan of its table reads the log");
            // What an earlier version left in the file may be what fills it.
            ownsFile = true;
            close();
        }
    }

    /** False for a list that was dropped only because others were loading at the time. */
    synchronized boolean isOverCap() {
        return bytes > cap;
    }

    synchronized FileList build() {
        List<LiveChunk> merged = new ArrayList<>(mergeSmallChunks());
        if (holding && !onDisk.isEmpty()) {
            List<LiveChunk> large = merged.stream()
                    .filter(chunk -> chunk.liveCount() >= SMALL_CHUNK_FILES)
                    .toList();
            merged.removeAll(large);
            moveToDisk(large);
        }
        if (!holding) {
            return FileList.streamed(totals);
        }
        ownsFile = false;
        return new FileList(Optional.of(List.copyOf(merged)), List.copyOf(onDisk), totals);
    }

    /** Each commit adds a chunk, and removals hollow chunks out. */
    private List<LiveChunk> mergeSmallChunks() {
        List<LiveChunk> small = chunks.stream()
                .filter(chunk -> chunk.liveCount() < SMALL_CHUNK_FILES)
                .toList();
        if (small.size() <= MAX_SMALL_CHUNKS) {
            return List.copyOf(chunks);
        }
        ImmutableList.Builder<LiveChunk> merged = ImmutableList.builder();
        chunks.stream().filter(chunk -> chunk.liveCount() >= SMALL_CHUNK_FILES).forEach(merged::add);
        ChunkBuilder builder = new ChunkBuilder(files -> merged.add(new LiveChunk(new FileChunk(files))));
        small.forEach(chunk -> chunk.liveActions().forEach(builder::add));
        builder.flush();
        return merged.build();
    }

    private void releaseMemory() {
        chunks.clear();
        allLoading.addAndGet(-reserved);
        reserved = 0;
    }

    @Override
    public synchronized void close() {
        holding = false;
        releaseMemory();
        onDisk.clear();
        if (file != null) {
            if (ownsFile) {
                file.discard();
            }
            file.unpin();
            file = null;
        }
    }
}
