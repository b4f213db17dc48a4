package dev.sluice.log.storage;

import static dev.sluice.log.storage.ClientCalls.call;
import static dev.sluice.log.storage.ClientCalls.run;

import dev.sluice.log.error.Failures;
import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoOutputFile;
import jakarta.annotation.Nullable;
import java.io.IOException;
import java.time.Instant;
import java.util.Collection;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Trino's storage clients, made to behave alike. A failure of the store is an IOException, a file that is not found is
 * absent, a delete that returns has deleted, and a listing holds files only and can start at any name.
 */
record CheckedFileSystem(TrinoFileSystem client, LocalFiles localFiles) implements TrinoFileSystem {
    @Override
    public TrinoInputFile newInputFile(Location location) {
        return new CheckedInputFile(reach(location, () -> client.newInputFile(location)), localFiles);
    }

    @Override
    public TrinoInputFile newInputFile(Location location, long length) {
        return new CheckedInputFile(reach(location, () -> client.newInputFile(location, length)), localFiles);
    }

    @Override
    public TrinoInputFile newInputFile(Location location, long length, Instant lastModified) {
        return new CheckedInputFile(
                reach(location, () -> client.newInputFile(location, length, lastModified)), localFiles);
    }

    @Override
    public TrinoOutputFile newOutputFile(Location location) {
        return new CheckedOutputFile(reach(location, () -> client.newOutputFile(location)));
    }

    /** Makes no request, but fails for a location that no client of the catalog takes. */
    private static <T> T reach(Location location, Supplier<T> file) {
        return Failures.ask("reach", location, () -> call(file::get));
    }

    @Override
    public void deleteFile(Location location) throws IOException {
        run(() -> client.deleteFile(location));
    }

    /** @throws FilesKeptException if the store has answered, and kept some */
    @Override
    public void deleteFiles(Collection<Location> locations) throws IOException {
        run(() -> new ProvedDeletes(client).deleteFiles(locations));
    }

    @Override
    public void deleteDirectory(Location location) throws IOException {
        run(() -> new ProvedDeletes(client).deleteDirectory(location));
    }

    @Override
    public void renameFile(Location source, Location target) throws IOException {
        run(() -> client.renameFile(source, target));
    }

    @Override
    public FileIterator listFiles(Location location) throws IOException {
        Optional<FileIterator> behindLink = call(() -> localFiles.listIfLink(location));
        return new Listing(behindLink.isPresent() ? behindLink.get() : call(() -> client.listFiles(location)));
    }

    @Override
    public FileIterator listFilesStartingFrom(Location location, String startingFrom) throws IOException {
        if (StoreKind.of(location) == StoreKind.S3_DIRECTORY_BUCKET) {
            // The client would send StartAfter, which such a bucket refuses. This filters a whole listing.
            return new Listing(TrinoFileSystem.super.listFilesStartingFrom(location, startingFrom));
        }
        return new Listing(call(() -> client.listFilesStartingFrom(location, startingFrom)));
    }

    @Override
    public Optional<Boolean> directoryExists(Location location) throws IOException {
        return call(() -> client.directoryExists(location));
    }

    @Override
    public void createDirectory(Location location) throws IOException {
        run(() -> client.createDirectory(location));
    }

    @Override
    public void renameDirectory(Location source, Location target) throws IOException {
        run(() -> client.renameDirectory(source, target));
    }

    @Override
    public Set<Location> listDirectories(Location location) throws IOException {
        return call(() -> client.listDirectories(location));
    }

    @Override
    public Optional<Location> createTemporaryDirectory(Location target, String temporaryPrefix, String relativePrefix)
            throws IOException {
        return call(() -> client.createTemporaryDirectory(target, temporaryPrefix, relativePrefix));
    }

    private final class Listing implements FileIterator {
        private final FileIterator entries;
        private @Nullable FileEntry next;

        Listing(FileIterator entries) {
            this.entries = entries;
        }

        @Override
        public boolean hasNext() throws IOException {
            while (next == null && call(entries::hasNext)) {
                FileEntry entry = call(entries::next);
                // Only the Azure client lists the markers of folders.
                next = entry.location().path().endsWith("/") ? null : call(() -> localFiles.followed(entry));
            }
            return next != null;
        }

        @Override
        public FileEntry next() throws IOException {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            FileEntry entry = next;
            next = null;
            return entry;
        }
    }
}
