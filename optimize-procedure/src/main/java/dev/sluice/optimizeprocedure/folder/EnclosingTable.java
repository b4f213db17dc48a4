package dev.sluice.optimizeprocedure.folder;

import static dev.sluice.log.error.Failures.storeFailure;

import dev.sluice.log.storage.TableLocation;
import dev.sluice.log.storage.TableStorage;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the Delta table in whose folder a location lies. That table's vacuum would delete the files there. */
public final class EnclosingTable {
    private static final Logger LOG = Logger.get(EnclosingTable.class);

    private EnclosingTable() {}

    /** The nearest folder above that has a log. Credentials often reach only one prefix, so what cannot be listed is passed over. */
    public static Optional<String> of(TableStorage storage) {
        return of(storage, 0);
    }

    /** @param listableLevels how many of the nearest folders above must be listable */
    public static Optional<String> of(TableStorage storage, int listableLevels) {
        return TableLocation.of(storage)
                .localPath()
                .map(EnclosingTable::onDisk)
                .orElseGet(() -> inStore(storage, listableLevels));
    }

    private static Optional<String> onDisk(Path folder) {
        return Stream.iterate(folder.getParent(), Objects::nonNull, Path::getParent)
                .filter(above -> TableFolder.hasEntries(above.resolve(TableStorage.LOG_DIRECTORY)))
                .findFirst()
                .map(above -> "file://" + above);
    }

    private static Optional<String> inStore(TableStorage storage, int listableLevels) {
        if (storage.root().path().isEmpty()) {
            return Optional.empty();
        }
        String root = storage.root().toString();
        int pathStart = root.length() - storage.root().path().length();
        int level = 0;
        for (int slash = root.lastIndexOf('/'); slash >= pathStart - 1; slash = root.lastIndexOf('/', slash - 1)) {
            level++;
            Location log = Location.of(root.substring(0, slash + 1) + TableStorage.LOG_DIRECTORY);
            try {
                if (storage.fileSystem().listFiles(log).hasNext()) {
                    return Optional.of(root.substring(0, slash));
                }
            } catch (IOException | TrinoException e) {
                if (level <= listableLevels) {
                    throw storeFailure("list", log, e);
                }
                LOG.debug(e, "Cannot look for %s", log);
            }
        }
        return Optional.empty();
    }
}
