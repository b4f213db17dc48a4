package dev.sluice.optimizeprocedure.handshake;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_MISSING_FILE;

import dev.sluice.log.error.Failures;
import dev.sluice.log.files.FileKeys;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.job.FolderListing;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.optimizeprocedure.retention.LastVacuum;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Proves that an earlier version's files have not been vacuumed. */
public final class Existence {
    /** Above this many files, listing a thousand with each request is the cheaper way. */
    private static final int MAX_SINGLE_REQUESTS = 5000;

    private Existence() {}

    /** The paths of a version that the latest one no longer names. No vacuum of any engine deletes the others. */
    public static Set<String> retiredPaths(Snapshot version, Snapshot latest, Job job) {
        Set<String> retired = ConcurrentHashMap.newKeySet();
        if (version.version() == latest.version()) {
            return retired;
        }
        FileKeys live = new FileKeys();
        job.forEachPath(latest, path -> {
            synchronized (live) {
                live.add(path, Optional.empty());
            }
        });
        job.forEachPath(version, path -> {
            if (!live.contains(path, Optional.empty())) {
                retired.add(path);
            }
        });
        return retired;
    }

    /** @param paths as the version's log spells them */
    public static void check(Snapshot version, Set<String> paths, Job job) {
        TableFolder folder = TableFolder.of(version);
        Collection<String> unseen =
                paths.size() > MAX_SINGLE_REQUESTS && folder.localRoot().isEmpty()
                        ? unlisted(folder, paths, job)
                        : paths;
        job.parallel().forEach(List.copyOf(unseen), path -> {
            job.check();
            Location file = version.storage().resolve(path);
            if (!Failures.ask(
                    "look for",
                    file,
                    () -> version.storage().fileSystem().newInputFile(file).exists())) {
                String message =
                        "Version %s has been vacuumed: its file %s is missing".formatted(version.version(), file);
                throw LastVacuum.explain(
                        version.storage(), version.version(), new TrinoException(SLUICE_MISSING_FILE, message));
            }

            job.count("checked_files", 1);
        });
    }

    private static Collection<String> unlisted(TableFolder folder, Set<String> paths, Job job) {
        Map<String, String> inside = new ConcurrentHashMap<>();
        List<String> unlisted = new ArrayList<>();
        paths.forEach(path -> folder.relative(path)
                .ifPresentOrElse(relative -> inside.put(relative, path), () -> unlisted.add(path)));
        FolderListing.list(folder, job, file -> inside.remove(file.path()));
        unlisted.addAll(inside.values());
        return unlisted;
    }
}
