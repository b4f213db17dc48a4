package dev.sluice.plugin.catalog;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_TABLE;

import com.google.inject.Inject;
import dev.sluice.log.storage.FileIds;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.plugin.cache.CatalogCache;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Tables' folders, with the credentials of a session's user. */
final class Storage {
    private final TrinoFileSystemFactory fileSystems;
    private final Options options;
    private final CatalogCache cache;

    /** @param localRoot the catalog's {@code local.location}, if it has a local file system */
    record Options(Optional<Path> localRoot, UnaryOperator<TrinoFileSystem> decorator) {}

    @Inject
    Storage(TrinoFileSystemFactory fileSystems, Options options, CatalogCache cache) {
        this.cache = cache;
        this.fileSystems = fileSystems;
        this.options = options;
    }

    TableStorage open(ConnectorSession session, String location) {
        TrinoFileSystem fileSystem = options.decorator().apply(fileSystems.create(session));
        try {
            return new TableStorage(
                    fileSystem,
                    parse(location),
                    options.localRoot(),
                    FileIds.of(session.getQueryId()),
                    cache.forSession(session));
        } catch (IllegalArgumentException e) {
            throw new TrinoException(
                    SLUICE_INVALID_TABLE, "The location '%s' is not valid: %s".formatted(location, e.getMessage()), e);
        }
    }

    private Location parse(String location) {
        // People write a local folder as a plain path, and a whole bucket without the slash that Trino wants.
        if (location.startsWith("/") && options.localRoot().isPresent()) {
            return Location.of("file://" + location);
        }
        return Location.of(location.matches("[^/]+://[^/]+") ? location + "/" : location);
    }
}
