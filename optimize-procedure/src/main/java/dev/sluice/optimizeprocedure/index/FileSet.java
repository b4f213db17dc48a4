package dev.sluice.optimizeprocedure.index;

import static io.airlift.slice.Slices.utf8Slice;

import dev.sluice.datafile.index.IndexedFile;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.storage.LogPaths;
import io.airlift.slice.XxHash64;
import java.time.Instant;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.LongStream;

/** Data files as fingerprints, eight bytes each. A collision only keeps an entry that could have gone. */
final class FileSet {
    private final long[] fingerprints;

    private FileSet(LongStream fingerprints) {
        this.fingerprints = fingerprints.sorted().toArray();
    }

    static FileSet live(Snapshot snapshot) {
        Queue<long[]> chunks = new ConcurrentLinkedQueue<>();
        snapshot.scanAll(chunk -> chunks.add(chunk.live().stream()
                .mapToLong(position -> fingerprint(IndexedFile.of(chunk.files(), position)))
                .toArray()));
        return new FileSet(chunks.stream().flatMapToLong(Arrays::stream));
    }

    /** A tombstone has no modification time, so these go by path alone. */
    static FileSet removedAfter(Snapshot snapshot, Instant cutoff) {
        return snapshot.scanTombstones(tombstones -> {
            LongStream.Builder paths = LongStream.builder();
            tombstones.accept(tombstone -> {
                if (tombstone.deletionTimestamp().orElse(0) > cutoff.toEpochMilli()) {
                    synchronized (paths) {
                        paths.add(fingerprint(LogPaths.key(tombstone.path())));
                    }
                }
            });
            return new FileSet(paths.build());
        });
    }

    boolean contains(IndexedFile file) {
        return Arrays.binarySearch(fingerprints, fingerprint(file)) >= 0;
    }

    boolean containsPath(IndexedFile file) {
        return Arrays.binarySearch(fingerprints, fingerprint(file.path())) >= 0;
    }

    private static long fingerprint(IndexedFile file) {
        return XxHash64.hash(XxHash64.hash(fingerprint(file.path()), file.size()), file.modificationTime());
    }

    private static long fingerprint(String path) {
        return XxHash64.hash(utf8Slice(path));
    }
}
