package dev.sluice.plugin.commit;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.inject.Inject;
import dev.sluice.log.storage.TableLocation;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.folder.CreateMark;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.airlift.concurrent.Threads;
import io.airlift.log.Logger;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.ConnectorSession;
import jakarta.annotation.PreDestroy;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * Removes the files of statements that ended before their commit. The coordinator never hears of those, so it finds them by
 * the statement's mark in their names, in the background. One listing serves all that failed on a table meanwhile.
 */
public final class Leftovers {
    private static final Logger LOG = Logger.get(Leftovers.class);

    private final ScheduledExecutorService executor;
    /** The second is for workers that were still writing during the first. */
    private final List<Sweep> sweeps = List.of(new Sweep(Duration.ofSeconds(1)), new Sweep(Duration.ofMinutes(1)));

    @Inject
    Leftovers(CatalogName catalog) {
        executor = Executors.newSingleThreadScheduledExecutor(
                Threads.daemonThreadsNamed("sluice-" + catalog.toString().replace("%", "%%") + "-leftovers-%s"));
    }

    /** For a statement that is about to write files to a table. */
    public void watch(ConnectorSession session, SluiceTransaction transaction, TableEntry table) {
        TableStorage storage = transaction.storage(session, table.location());
        transaction.write().ifAbandoned(() -> sweeps.forEach(sweep -> sweep.add(storage)));
    }

    /** The statements that failed on a folder so recently that their workers may still be leaving files there. */
    public Set<CreateMark> recentAt(TableStorage folder) {
        TableLocation location = TableLocation.of(folder);
        return sweeps.getLast().statements().stream()
                .filter(statement -> location.equals(TableLocation.of(statement)))
                .map(CreateMark::of)
                .collect(toImmutableSet());
    }

    @PreDestroy
    public void stop() {
        executor.shutdownNow();
    }

    private final class Sweep {
        private final Duration delay;
        private final ListMultimap<Location, TableStorage> waiting = ArrayListMultimap.create();

        Sweep(Duration delay) {
            this.delay = delay;
        }

        synchronized void add(TableStorage statement) {
            if (!waiting.containsKey(statement.root()) && !executor.isShutdown()) {
                var _ = executor.schedule(
                        () -> remove(take(statement.root())), delay.toMillis(), TimeUnit.MILLISECONDS);
            }
            waiting.put(statement.root(), statement);
        }

        synchronized List<TableStorage> statements() {
            return List.copyOf(waiting.values());
        }

        private synchronized List<TableStorage> take(Location table) {
            return waiting.removeAll(table);
        }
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
                StatementCommits.discard(table, found);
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

    /** Trino's local listing holds the whole tree in memory, and fails when a file goes meanwhile. */
    private static List<Location> findOnDisk(TableStorage table, Path folder, Predicate<String> isLeftover)
            throws IOException {
        List<Location> found = new ArrayList<>();
        Files.walkFileTree(folder, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                if (isLeftover.test(file.getFileName().toString())) {
                    found.add(table.root().appendPath(folder.relativize(file).toString()));
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
                return failure instanceof NoSuchFileException
                        ? FileVisitResult.CONTINUE
                        : super.visitFileFailed(file, failure);
            }
        });
        return found;
    }
}
