package dev.sluice.optimizeprocedure.vacuum;

import dev.sluice.optimizeprocedure.folder.StoredFile;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.job.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Deletes files in batches, several batches at a time. */
final class Deleter {
    private static final int FILES_PER_REQUEST = 1000;
    /** A local batch is a loop, so small ones spread better and stop sooner. */
    private static final int FILES_PER_LOCAL_BATCH = 100;

    private final TableFolder folder;
    private final Job job;
    private final AtomicInteger unanswered = new AtomicInteger();

    Deleter(TableFolder folder, Job job) {
        this.folder = folder;
        this.job = job;
    }

    /** @param files pushes from one thread */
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
    }

    /** Whether a request has failed, and so may still arrive. */
    boolean mayStillDelete() {
        return unanswered.get() > 0 && folder.localRoot().isEmpty();
    }

    private void deleteBatch(List<StoredFile> batch) {
        job.check();
        unanswered.incrementAndGet();
        try {
            folder.storage()
                    .fileSystem()
                    .deleteFiles(batch.stream()
                            .map(file -> folder.locate(file.path()))
                            .toList());
            if (folder.localRoot().isPresent()) {
                for (StoredFile file : batch) {
                    // Hadoop keeps a hidden checksum beside each local file.
                    Files.deleteIfExists(folder.localRoot()
                            .get()
                            .resolve(file.path())
                            .resolveSibling("." + TableFolder.fileName(file.path()) + ".crc"));
                }
            }
        } catch (IOException e) {
            throw TableFolder.failure("delete files from", folder.storage().root(), e);
        }
        unanswered.decrementAndGet();
        job.count(Vacuum.DELETED_FILES, batch.size());
        job.count(
                Vacuum.DELETED_BYTES, batch.stream().mapToLong(StoredFile::size).sum());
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
