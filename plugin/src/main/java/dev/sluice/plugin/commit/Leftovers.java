package dev.sluice.plugin.commit;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.inject.Inject;
import dev.sluice.datafile.index.SegmentStore;
import dev.sluice.log.background.BackgroundWork;
import dev.sluice.log.background.WorkQueue;
import dev.sluice.log.concurrent.Interrupts;
import dev.sluice.log.storage.LocalWalk;
import dev.sluice.log.storage.TableLocation;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.optimizeprocedure.folder.CreateMark;
import io.airlift.log.Logger;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Removes the files of statements that ended before their commit. The coordinator never hears of those, so it finds them by
 * the statement's mark in their names, in the background. One listing serves all that failed on a table meanwhile.
 */
public final class Leftovers {
    private static final Logger LOG = Logger.get(Leftovers.class);

    private final WorkQueue<TableStorage> firstSweep;
    /** For workers that were still writing during the first. */
    private final WorkQueue<TableStorage> lastSweep;

    @Inject
    Leftovers(BackgroundWork background) {
        firstSweep = background.optionalQueue(1, Duration.ofSeconds(1), Leftovers::remove);
        lastSweep = background.optionalQueue(1, Duration.ofMinutes(1), Leftovers::remove);
    }

    /** @param statement the table's folder, as the statement that failed had opened it */
    public void sweepLater(TableStorage statement) {
        firstSweep.add(statement.root(), statement);
        lastSweep.add(statement.root(), statement);
    }

    /** The statements that failed on a folder so recently that their workers may still be leaving files there. */
    public Set<CreateMark> recentAt(TableStorage folder) {
        TableLocation location = TableLocation.of(folder);
        return lastSweep.waitingItems().stream()
                .filter(statement -> location.equals(TableLocation.of(statement)))
                .map(CreateMark::of)
                .collect(toImmutableSet());
    }

    /** Deletes data files that will never be committed, with their entries in indexes. Never fails. */
    public static void discard(TableStorage storage, List<Location> files) {
        // A cancelled statement arrives as an interrupt, under which storage would refuse to delete.
        Interrupts.setAside(() -> {
            try {
                storage.fileSystem().deleteFiles(files);
                new SegmentStore(storage).discard(files);
            } catch (IOException | RuntimeException e) {
                LOG.warn(e, "Files of a statement that committed nothing are left under %s", storage.root());
            }
        });
    }

    private static void remove(List<TableStorage> statements) {
        TableStorage table = statements.getLast();
        List<String> marks = statements.stream()
                .map(statement -> statement.fileIds().prefix())
                .toList();
        Predicate<String> isLeftover = name -> marks.stream().anyMatch(name::contains);
        try {
            Optional<Path> folder = table.localPath(table.root())
                    .flatMap(_ -> TableLocation.of(table).localPath());
            List<Location> found =
                    folder.isPresent() ? findOnDisk(table, folder.get(), isLeftover) : findInStore(table, isLeftover);
            if (!found.isEmpty()) {
                discard(table, found);
            }
        } catch (IOException | RuntimeException e) {
            LOG.warn(e, "Files of a failed statement are left under %s until a vacuum", table.root());
        }
    }

    private static List<Location> findInStore(TableStorage table, Predicate<String> isLeftover) throws IOException {
        List<Location> found = new ArrayList<>();
        for (FileIterator files = table.fileSystem().listFiles(table.root()); files.hasNext(); ) {
            Location file = files.next().location();
            if (!file.path().endsWith("/") && isLeftover.test(file.fileName())) {
                found.add(file);
            }
        }
        return found;
    }

    private static List<Location> findOnDisk(TableStorage table, Path folder, Predicate<String> isLeftover)
            throws IOException {
        List<Location> found = new ArrayList<>();
        LocalWalk.walk(folder, (path, _) -> {
            if (isLeftover.test(path.getFileName().toString())) {
                found.add(table.root().appendPath(path.toString()));
            }
            return true;
        });
        return found;
    }
}
