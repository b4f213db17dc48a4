package dev.sluice.plugin.unity.credentials;

import static dev.sluice.plugin.unity.api.CredentialsApi.Access.READ;
import static dev.sluice.plugin.unity.api.CredentialsApi.Access.READ_WRITE;

import com.google.common.base.Suppliers;
import dev.sluice.plugin.unity.api.CredentialsApi.Access;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoInputStream;
import io.trino.filesystem.TrinoOutputFile;
import java.io.IOException;
import java.time.Instant;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Gives each call to the client that has the credentials for its location, and no more rights than it needs. */
final class RoutedFileSystem implements TrinoFileSystem {
    private final TrinoFileSystem own;
    private final Router router;

    enum Kind {
        FILE,
        FOLDER
    }

    interface Router {
        /** May ask the catalog, and fails if that refuses. */
        TrinoFileSystem clientFor(Location location, Kind kind, Access access);
    }

    RoutedFileSystem(TrinoFileSystem own, Router router) {
        this.own = own;
        this.router = router;
    }

    /** Callers use this one to learn whether any client takes a location, so it must not fail for the catalog's sake. */
    @Override
    public TrinoInputFile newInputFile(Location location) {
        if (Clouds.secretFor(location).isEmpty()) {
            return own.newInputFile(location);
        }
        return new DeferredFile(
                location, Suppliers.memoize(() -> file(location, READ).newInputFile(location)));
    }

    /** Asks at once, since such a file may then be served from the cache. */
    @Override
    public TrinoInputFile newInputFile(Location location, long length) {
        return file(location, READ).newInputFile(location, length);
    }

    @Override
    public TrinoInputFile newInputFile(Location location, long length, Instant lastModified) {
        return file(location, READ).newInputFile(location, length, lastModified);
    }

    @Override
    public TrinoOutputFile newOutputFile(Location location) {
        return file(location, READ_WRITE).newOutputFile(location);
    }

    @Override
    public void deleteFile(Location location) throws IOException {
        file(location, READ_WRITE).deleteFile(location);
    }

    @Override
    public void deleteFiles(Collection<Location> locations) throws IOException {
        for (var group : locations.stream()
                .collect(Collectors.groupingBy(location -> file(location, READ_WRITE)))
                .entrySet()) {
            group.getKey().deleteFiles(group.getValue());
        }
    }

    @Override
    public void deleteDirectory(Location location) throws IOException {
        folder(location, READ_WRITE).deleteDirectory(location);
    }

    @Override
    public void renameFile(Location source, Location target) throws IOException {
        file(source, READ_WRITE).renameFile(source, target);
    }

    @Override
    public FileIterator listFiles(Location location) throws IOException {
        return folder(location, READ).listFiles(location);
    }

    @Override
    public FileIterator listFilesStartingFrom(Location location, String startingFrom) throws IOException {
        return folder(location, READ).listFilesStartingFrom(location, startingFrom);
    }

    @Override
    public Optional<Boolean> directoryExists(Location location) throws IOException {
        return folder(location, READ).directoryExists(location);
    }

    @Override
    public void createDirectory(Location location) throws IOException {
        folder(location, READ_WRITE).createDirectory(location);
    }

    @Override
    public void renameDirectory(Location source, Location target) throws IOException {
        folder(source, READ_WRITE).renameDirectory(source, target);
    }

    @Override
    public Set<Location> listDirectories(Location location) throws IOException {
        return folder(location, READ).listDirectories(location);
    }

    @Override
    public Optional<Location> createTemporaryDirectory(Location target, String temporaryPrefix, String relativePrefix)
            throws IOException {
        return folder(target, READ_WRITE).createTemporaryDirectory(target, temporaryPrefix, relativePrefix);
    }

    private TrinoFileSystem file(Location location, Access access) {
        return router.clientFor(location, Kind.FILE, access);
    }

    private TrinoFileSystem folder(Location location, Access access) {
        return router.clientFor(location, Kind.FOLDER, access);
    }

    private record DeferredFile(Location location, Supplier<TrinoInputFile> file) implements TrinoInputFile {
        @Override
        public TrinoInput newInput() throws IOException {
            return file.get().newInput();
        }

        @Override
        public TrinoInputStream newStream() throws IOException {
            return file.get().newStream();
        }

        @Override
        public long length() throws IOException {
            return file.get().length();
        }

        @Override
        public Instant lastModified() throws IOException {
            return file.get().lastModified();
        }

        @Override
        public boolean exists() throws IOException {
            return file.get().exists();
        }
    }
}
