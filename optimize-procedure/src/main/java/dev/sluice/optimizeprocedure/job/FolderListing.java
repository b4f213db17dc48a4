package dev.sluice.optimizeprocedure.job;

import static dev.sluice.log.error.Failures.storeFailure;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import dev.sluice.log.concurrent.TaskGroup;
import dev.sluice.log.storage.StoreKind;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.optimizeprocedure.folder.StoredFile;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/** Lists all of a table's folder but its log, in parallel and without holding the listing. */
public final class FolderListing {
    public static final String LISTED_FILES = "listed_files";

    private static final String LOG = TableStorage.LOG_DIRECTORY + "/";
    private static final String PAST_LOG = TableStorage.LOG_DIRECTORY + "0";
    private static final int PAGE = 1000;
    private static final int MAX_RANGES = 16;

    private final TableFolder folder;
    private final Job job;
    private final TaskGroup tasks;
    private final Consumer<StoredFile> consumer;
    private final Semaphore ranges = new Semaphore(MAX_RANGES);

    private FolderListing(TableFolder folder, Job job, TaskGroup tasks, Consumer<StoredFile> consumer) {
        this.folder = folder;
        this.job = job;
        this.tasks = tasks;
        this.consumer = consumer;
    }

    /** Passes on each file once, from several threads and in no order. */
    public static void list(TableFolder folder, Job job, Consumer<StoredFile> consumer) {
        job.parallel().run(tasks -> {
            FolderListing listing = new FolderListing(folder, job, tasks, consumer);
            folder.localRoot()
                    .ifPresentOrElse(root -> listing.walk(root, ""), () -> listing.listRange("", Optional.empty()));
        });
    }

    /** Links are not followed. They and the folders are passed on as folders, so that a log is noticed in any form. */
    private void walk(Path directory, String prefix) {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
            for (Path entry : entries) {
                if (tasks.hasFailed()) {
                    return;
                }
                visit(entry, prefix + entry.getFileName());
            }
        } catch (NoSuchFileException _) {
            // Another vacuum has removed it.
        } catch (IOException | DirectoryIteratorException e) {
            throw storeFailure("list", directory, e);
        }
    }

    private void visit(Path entry, String path) throws IOException {
        BasicFileAttributes attributes;
        try {
            attributes = Files.readAttributes(entry, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        } catch (NoSuchFileException _) {
            return;
        }
        long modified = attributes.lastModifiedTime().toMillis();
        if (attributes.isRegularFile()) {
            passOn(new StoredFile(path, attributes.size(), modified));
        } else if (!path.equals(TableStorage.LOG_DIRECTORY)) {
            consumer.accept(new StoredFile(path + "/", 0, modified));
            if (attributes.isDirectory()) {
                tasks.submit(() -> walk(entry, path + "/"));
            }
        }
    }

    /** On a store that lists in order, each full page hands the far part of its range to another thread. */
    private void listRange(String from, Optional<String> until) {
        boolean ordered = StoreKind.of(folder.storage().root()).listsInOrder();
        Optional<String> end = until;
        try {
            FileIterator files = listFrom(from);
            String pageStart = null;
            int count = 0;
            while (!tasks.hasFailed() && files.hasNext()) {
                FileEntry file = files.next();
                String path = TableFolder.below(folder.storage(), file.location());
                if (end.isPresent() && path.compareTo(end.get()) >= 0) {
                    return;
                }
                if (path.startsWith(LOG)) {
                    files = ordered ? listFrom(PAST_LOG) : files;
                    continue;
                }
                passOn(new StoredFile(path, file.length(), file.lastModified().toEpochMilli()));
                pageStart = pageStart == null ? path : pageStart;
                if (ordered && ++count % PAGE == 0) {
                    end = split(pageStart, path, end);
                    pageStart = null;
                }
            }
        } catch (IOException e) {
            throw storeFailure("list", folder.storage().root(), e);
        }
    }

    private FileIterator listFrom(String from) throws IOException {
        return folder.storage()
                .fileSystem()
                .listFilesStartingFrom(folder.storage().root(), from);
    }

    /** Returns the range's new end: the next name one character above the place where a page's names differ. */
    private Optional<String> split(String first, String last, Optional<String> end) {
        int differsAt = Strings.commonPrefix(first, last).length();
        // Only ASCII bounds sort alike in the store and in Java.
        int notPlain = CharMatcher.inRange(' ', '}').negate().indexIn(last);
        int position = Math.min(Math.max(differsAt - 1, 0), (notPlain < 0 ? last.length() : notPlain) - 1);
        if (position < 0) {
            return end;
        }
        String bound = last.substring(0, position) + (char) (last.charAt(position) + 1);
        if ((end.isPresent() && bound.compareTo(end.get()) >= 0) || !ranges.tryAcquire()) {
            return end;
        }
        tasks.submit(() -> {
            listRange(bound, end);
            ranges.release();
        });
        return Optional.of(bound);
    }

    private void passOn(StoredFile file) {
        job.check();
        job.count(LISTED_FILES, 1);
        consumer.accept(file);
    }
}
