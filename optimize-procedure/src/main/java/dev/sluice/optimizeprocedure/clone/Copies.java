package dev.sluice.optimizeprocedure.clone;

import static dev.sluice.log.error.Failures.storeFailure;
import static io.airlift.slice.Slices.utf8Slice;

import dev.sluice.log.error.SluiceErrorCode;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.job.FolderListing;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.optimizeprocedure.origin.CloneMode;
import io.airlift.slice.XxHash64;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import it.unimi.dsi.fastutil.longs.Long2LongMap;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The files that a deep clone's folder still lacks. */
public final class Copies {
    public static final String COPIED_FILES = "num_copied_files";
    public static final String COPIED_BYTES = "copied_files_size";

    private static final long ABSENT = -1;

    private final Snapshot source;
    private final TableFolder from;
    private final TableFolder target;
    private final Translation translation;
    private final Job job;

    public Copies(Snapshot source, TableFolder target, Job job) {
        this.source = source;
        this.from = TableFolder.of(source);
        this.target = target;
        this.translation = new Translation(source, target, CloneMode.DEEP);
        this.job = job;
    }

    /** Passes on each once, from several threads. */
    public void forEachMissing(Consumer<FileCopy> consumer) {
        Long2LongMap sizes = new Long2LongOpenHashMap();
        FolderListing.list(target, job, file -> {
            synchronized (sizes) {
                sizes.put(hash(file.path()), file.size());
            }
        });
        Consumer<FileCopy> ifMissing = copy -> {
            long size = sizes.getOrDefault(hash(copy.target()), ABSENT);
            if (size == ABSENT || size != copy.size().orElse(size)) {
                makeRoom(copy, size != ABSENT);
                consumer.accept(copy);
            }
        };
        Set<String> vectorFiles = ConcurrentHashMap.newKeySet();
        source.scanAll(chunk -> chunk.live().stream().forEach(position -> {
            job.check();
            FileChunk files = chunk.files();
            String path = files.path(position);
            long size = files.size(position);
            ifMissing.accept(new FileCopy(
                    path, translation.dataPath(path, size, files.modificationTime(position)), OptionalLong.of(size)));
            files.deletionVector(position)
                    .ifPresent(vector -> from.vectorPath(vector)
                            .map(vectorFile -> new FileCopy(
                                    vectorFile, translation.vectorPath(vector, vectorFile), OptionalLong.empty()))
                            .filter(copy -> vectorFiles.add(copy.target()))
                            .ifPresent(ifMissing));
        }));
    }

    /** A copy of the wrong size is damaged, and an object store may refuse to write over it. */
    private void makeRoom(FileCopy copy, boolean isDamaged) {
        Location location = target.locate(copy.target());
        if (target.relative(from.absolute(copy.source())).equals(Optional.of(copy.target()))) {
            throw new TrinoException(
                    SluiceErrorCode.SLUICE_MISSING_FILE,
                    "The file %s is missing or has another size than the log says".formatted(location));
        }
        if (isDamaged && target.localRoot().isEmpty()) {
            try {
                if (source.storage()
                                .fileSystem()
                                .newInputFile(source.storage().resolve(copy.source()))
                                .length()
                        == copy.size().orElseThrow()) {
                    target.storage().fileSystem().deleteFile(location);
                } else {
                    throw new TrinoException(
                            SluiceErrorCode.SLUICE_BAD_DATA,
                            "The source of %s has another size than the log says".formatted(location));
                }
            } catch (IOException e) {
                throw storeFailure("replace", location, e);
            }
        }
    }

    /** Copies them on this machine. */
    public void copyMissing(int threads) {
        job.parallel()
                .withParallelism(threads)
                .run(tasks -> forEachMissing(copy -> tasks.submit(() -> {
                    try (Transfer transfer = new Transfer(source.storage(), target.storage(), copy)) {
                        do {
                            job.check();
                        } while (transfer.advance());
                        job.count(COPIED_FILES, 1);
                        job.count(COPIED_BYTES, transfer.copiedBytes());
                    }
                })));
    }

    private static long hash(String path) {
        return XxHash64.hash(utf8Slice(path));
    }
}
