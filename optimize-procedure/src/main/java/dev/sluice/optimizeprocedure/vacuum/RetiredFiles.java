package dev.sluice.optimizeprocedure.vacuum;

import static dev.sluice.log.error.Failures.storeFailure;

import dev.sluice.log.error.SluiceErrorCode;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.optimizeprocedure.folder.StoredFile;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.job.FolderListing;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.optimizeprocedure.retention.LastVacuum;
import dev.sluice.optimizeprocedure.retention.RetainedVersions;
import io.trino.filesystem.TrinoInputFile;
import io.trino.spi.TrinoException;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import it.unimi.dsi.fastutil.longs.LongSets;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** What a lite vacuum looks at in place of a listing: the files that old commits have retired and that still exist. */
final class RetiredFiles {
    private final TableFolder folder;
    private final OffLimits offLimits;
    private final Job job;
    private final LongSet seen = LongSets.synchronize(new LongOpenHashSet());
    private final Set<String> probedFolders = ConcurrentHashMap.newKeySet();

    RetiredFiles(TableFolder folder, OffLimits offLimits, Job job) {
        this.folder = folder;
        this.offLimits = offLimits;
        this.job = job;
    }

    /** The commits that no vacuum has finished with. */
    static List<LogFile> commits(Snapshot latest, Optional<LastVacuum> last, long cutoffVersion) {
        NavigableMap<Long, LogFile> commits =
                latest.table().log().list(0, latest.version()).commits();
        long uncovered = LastVacuum.coveredVersion(latest) + 1;
        if (commits.isEmpty() || commits.firstKey() > uncovered) {
            throw new TrinoException(
                    SluiceErrorCode.SLUICE_VERSION_NOT_FOUND,
                    "A lite vacuum needs the commits from version %s on, and the log has been cleaned up past it. Run a full vacuum first"
                            .formatted(uncovered));
        }
        long first = Math.min(uncovered, last.map(LastVacuum::resumeVersion).orElse(uncovered));
        return List.copyOf(commits.tailMap(first, true)
                .headMap(Math.max(first, cutoffVersion + 1), false)
                .values());
    }

    void list(List<LogFile> commits, Consumer<StoredFile> consumer) {
        job.parallel()
                .run(tasks -> RetainedVersions.forEachRetiredPath(
                        folder,
                        commits,
                        job,
                        logPath -> folder.relative(logPath)
                                .filter(path -> !path.isEmpty()
                                        && !path.endsWith("/")
                                        && !offLimits.contains(path)
                                        && seen.add(KeptFiles.pathHash(path)))
                                .ifPresent(path -> tasks.submit(() -> look(path).ifPresent(consumer)))));
    }

    private Optional<StoredFile> look(String path) {
        job.check();
        try {
            Optional<StoredFile> file = folder.localRoot().isPresent()
                    ? lookOnDisk(folder.localRoot().get(), path)
                    : lookInStore(path);
            if (file.isPresent()) {
                job.count(FolderListing.LISTED_FILES, 1);
                probeForTables(path);
            }
            return file;
        } catch (FileNotFoundException | NoSuchFileException _) {
            return Optional.empty();
        } catch (IOException e) {
            throw storeFailure("look for", folder.locate(path), e);
        }
    }

    /** What lies behind a link is not in the table's folder. */
    private static Optional<StoredFile> lookOnDisk(Path root, String path) throws IOException {
        Path file = root.toRealPath().resolve(path);
        BasicFileAttributes attributes =
                Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        return attributes.isRegularFile() && file.toRealPath().equals(file)
                ? Optional.of(new StoredFile(
                        path, attributes.size(), attributes.lastModifiedTime().toMillis()))
                : Optional.empty();
    }

    private Optional<StoredFile> lookInStore(String path) throws IOException {
        TrinoInputFile file = folder.storage().fileSystem().newInputFile(folder.locate(path));
        return Optional.of(
                new StoredFile(path, file.length(), file.lastModified().toEpochMilli()));
    }

    /** A folder of this table may have become a table of its own. */
    private void probeForTables(String path) {
        for (int slash = path.indexOf('/'); slash > 0; slash = path.indexOf('/', slash + 1)) {
            String parent = path.substring(0, slash + 1);
            if (probedFolders.add(parent) && job.open(folder.locate(parent)).hasLog()) {
                offLimits.addTable(parent);
            }
        }
    }
}
