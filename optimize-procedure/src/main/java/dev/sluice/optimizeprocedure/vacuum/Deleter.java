package dev.sluice.optimizeprocedure.vacuum;

import static dev.sluice.log.error.Failures.storeFailure;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_FILESYSTEM_ERROR;

import dev.sluice.log.storage.FilesKeptException;
import dev.sluice.optimizeprocedure.folder.StoredFile;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.job.Job;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Deletes files in batches, several batches at a time. */
final class Deleter {
    private static final String REFUSED_FILES = "refused_files";
    private static final int FILES_PER_REQUEST = 1000;
    /** A local batch is a loop, so small ones spread better and stop sooner. */
    private static final int FILES_PER_LOCAL_BATCH = 100;

    private final TableFolder folder;
    private final Job job;
    private final AtomicInteger unanswered = new AtomicInteger();
    private final AtomicReference<FilesKeptException> firstRefusal = new AtomicReference<>();

    /** Whether a whole batch has stayed, as the next ones most likely would. */
    private volatile boolean refusesAll;

    Deleter(TableFolder folder, Job job) {
        this.folder = folder;
        this.job = job;
    }

    /**
     * Goes on past single files that the store keeps, and fails at the end if there were any.
     *
     * @param files pushes from one thread
     */
    void delete(Consumer<Consumer<StoredFile>> files) {
        int batchSize = folder.localRoot().isPresent() ? FILES_PER_LOCAL_BATCH : FILES_PER_REQUEST;
        List<StoredFile> batch = new ArrayList<>();
        job.parallel().run(tasks -> {
            Runnable send = () -> {
                List<StoredFile> full = List.copyOf(batch);
                batch.clear();
                tasks.submit(() -> deleteBatch(full));
            };
            files.accept(file -> {
                batch.add(file);
                if (batch.size() == batchSize) {
                    send.run();
                }
            });
            if (!batch.isEmpty()) {
                send.run();
            }
        });
        FilesKeptException refusal = firstRefusal.get();
        if (refusal != null) {
            throw new TrinoException(
                    SLUICE_FILESYSTEM_ERROR,
                    "Cannot delete %s of the files in %s, after deleting %s: %s"
                            .formatted(
                                    job.total(REFUSED_FILES),
                                    folder.storage().root(),
                                    job.total(Vacuum.DELETED_FILES),
                                    refusal.getMessage()),
                    refusal);
        }
    }

    /** Whether a request has failed, and so may still arrive. */
    boolean mayStillDelete() {
        return unanswered.get() > 0 && folder.localRoot().isEmpty();
    }

    private void deleteBatch(List<StoredFile> batch) {
        job.check();
        if (refusesAll) {
            return;
        }
        try {
            Set<Location> kept =
                    send(batch.stream().map(file -> folder.locate(file.path())).toList());
            for (StoredFile file : batch) {
                if (kept.isEmpty() || !kept.contains(folder.locate(file.path()))) {
                    job.count(Vacuum.DELETED_FILES, 1);
                    job.count(Vacuum.DELETED_BYTES, file.size());
                    deleteHadoopChecksum(file);
                }
            }
            job.count(REFUSED_FILES, kept.size());
            if (kept.size() == batch.size()) {
                refusesAll = true;
            }
        } catch (IOException e) {
            throw storeFailure("delete files from", folder.storage().root(), e);
        }
    }

    /** Returns the files that the store has kept. */
    private Set<Location> send(List<Location> files) throws IOException {
        Set<Location> kept = Set.of();
        unanswered.incrementAndGet();
        try {
            folder.storage().fileSystem().deleteFiles(files);
        } catch (FilesKeptException e) {
            firstRefusal.compareAndSet(null, e);
            kept = Set.copyOf(e.kept());
        }
        unanswered.decrementAndGet();
        return kept;
    }

    /** Hadoop keeps a hidden one beside each local file. */
    private void deleteHadoopChecksum(StoredFile file) throws IOException {
        if (folder.localRoot().isPresent()) {
            Files.deleteIfExists(folder.localRoot()
                    .get()
                    .resolve(file.path())
                    .resolveSibling("." + TableFolder.fileName(file.path()) + ".crc"));
        }
    }

    /** Removes those of some local folders that are empty, children first. */
    void removeEmpty(List<String> folders) {
        for (String path : folders.stream().sorted(Comparator.reverseOrder()).toList()) {
            job.check();
            Path directory = folder.localRoot().orElseThrow().resolve(path);
            // The older call, because most folders are not empty and it says so without an exception.
            if (Files.isDirectory(directory, LinkOption.NOFOLLOW_LINKS)
                    && directory.toFile().delete()) {
                job.count(Vacuum.DELETED_FOLDERS, 1);
            }
        }
    }
}
