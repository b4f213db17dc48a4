package dev.sluice.plugin.catalog;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_TABLE;

import dev.sluice.log.storage.FileIds;
import dev.sluice.log.storage.TableCache;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.plugin.cache.CatalogCache;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.security.ConnectorIdentity;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Tables' folders, with the credentials of a session's user. */
public record Storage(TrinoFileSystemFactory fileSystems, Options options, CatalogCache cache) {
    private static final Pattern WHOLE_BUCKET = Pattern.compile("[^/]+://[^/]+");

    /** @param localRoot the catalog's {@code local.location}, if it has a local file system */
    record Options(Optional<Path> localRoot, UnaryOperator<TrinoFileSystem> decorator) {}

    TableStorage open(ConnectorSession session, String location) {
        return open(session, location, UnaryOperator.identity());
    }

    /** @param client gives the file system to use, in place of the one that the catalog file sets up */
    public TableStorage open(ConnectorSession session, String location, UnaryOperator<TrinoFileSystem> client) {
        return open(
                client.apply(fileSystems.create(session)), location, session.getQueryId(), cache.forSession(session));
    }

    /** For a caller that has no session. It reads past the node's cache. */
    public TableStorage open(
            ConnectorIdentity user, String queryId, String location, UnaryOperator<TrinoFileSystem> client) {
        return open(client.apply(fileSystems.create(user)), location, queryId, cache.unused(user, queryId));
    }

    private TableStorage open(TrinoFileSystem client, String location, String queryId, TableCache files) {
        TrinoFileSystem fileSystem = options.decorator().apply(client);
        try {
            return new TableStorage(fileSystem, parse(location), options.localRoot(), FileIds.of(queryId), files);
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
        return Location.of(WHOLE_BUCKET.matcher(location).matches() ? location + "/" : location);
    }
}
