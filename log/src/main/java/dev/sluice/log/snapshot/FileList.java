package dev.sluice.log.snapshot;

import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.disk.BlockFile;
import dev.sluice.log.files.LiveChunk;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.ObjDoubleConsumer;
import java.util.stream.IntStream;

/**
 * A version's live files, or only their totals where they fit neither in memory nor on disk.
 *
 * @param chunks those in memory; empty for a list that must be streamed from the log
 * @param onDisk the others, which all lie in one file
 */
record FileList(Optional<List<LiveChunk>> chunks, List<DiskChunk> onDisk, FileTotals totals) {
    static FileList streamed(FileTotals totals) {
        return new FileList(Optional.empty(), List.of(), totals);
    }

    Optional<BlockFile> file() {
        return onDisk.isEmpty()
                ? Optional.empty()
                : Optional.of(onDisk.getFirst().file());
    }

    /** Runs some work on the chunks on disk. */
    void useDisk(Consumer<List<DiskChunk>> work) {
        file().ifPresent(file -> {
            file.pin();
            try {
                work.accept(onDisk);
            } finally {
                file.unpin();
            }
        });
    }

    /** Passes on the chunks in memory and so many of the others, each with how many files one of its own stands for. */
    void sample(int count, Parallel parallel, ObjDoubleConsumer<LiveChunk> consumer) {
        useDisk(all -> {
            List<DiskChunk> some = IntStream.range(0, count)
                    .mapToObj(index -> all.get(index * (all.size() - 1) / (count - 1)))
                    .toList();
            double weight = (double) countFiles(all) / countFiles(some);
            parallel.forEach(parallel.map(some, DiskChunk::load), chunk -> consumer.accept(chunk, weight));
        });
        chunks.ifPresent(all -> all.forEach(chunk -> consumer.accept(chunk, 1)));
    }

    private static long countFiles(List<DiskChunk> chunks) {
        return chunks.stream().mapToLong(chunk -> chunk.totals().files()).sum();
    }

    void dropDecodedBounds() {
        chunks.ifPresent(all -> all.forEach(chunk -> chunk.files().dropDecodedBounds()));
        onDisk.forEach(DiskChunk::dropSummaries);
    }

    long retainedBytes() {
        return chunks.stream()
                        .flatMap(List::stream)
                        .mapToLong(LiveChunk::retainedBytes)
                        .sum()
                + onDisk.stream().mapToLong(DiskChunk::retainedBytes).sum();
    }
}
