package dev.sluice.plugin.procedure.vacuum;

import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoFileSystemException;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoOutputFile;
import io.trino.filesystem.memory.MemoryFileSystem;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Buckets in memory at any location, behind the habits that Trino's clients of S3, GCS and Azure have. */
final class CloudClients implements TrinoFileSystem {
    private final TrinoFileSystem objects = new MemoryFileSystem();
    private final Map<String, Integer> refusals = new ConcurrentHashMap<>();
    private final Map<String, RuntimeException> failures = new ConcurrentHashMap<>();
    private final Set<String> markers = ConcurrentHashMap.newKeySet();

    void put(String file) throws IOException {
        newOutputFile(Location.of(file)).createOrOverwrite(new byte[1]);
    }

    /** An empty object whose name ends in a slash. */
    void mark(String folder) {
        markers.add(folder);
    }

    List<String> names(String folder) throws IOException {
        return entries(Location.of(folder)).stream()
                .map(entry -> entry.location().toString().substring(folder.length() + 1))
                .toList();
    }

    void refuseToDelete(String file, int times) {
        refusals.put(file, times);
    }

    /** @param request a pattern of the method, a space and the location */
    void failOnce(String request, RuntimeException failure) {
        failures.put(request, failure);
    }

    private Location request(String method, Location location) {
        failures.forEach((request, failure) -> {
            if ((method + " " + location).matches(request) && failures.remove(request, failure)) {
                throw failure;
            }
        });
        return Location.of("memory:///%s/%s".formatted(location.host().orElseThrow(), location.path()));
    }

    private static boolean isDirectoryBucket(Location location) {
        return location.host().orElseThrow().endsWith("-s3");
    }

    @Override
    public TrinoInputFile newInputFile(Location location) {
        return objects.newInputFile(request("newInputFile", location));
    }

    @Override
    public TrinoInputFile newInputFile(Location location, long length) {
        return newInputFile(location);
    }

    @Override
    public TrinoInputFile newInputFile(Location location, long length, Instant lastModified) {
        return newInputFile(location);
    }

    @Override
    public TrinoOutputFile newOutputFile(Location location) {
        return objects.newOutputFile(request("newOutputFile", location));
    }

    @Override
    public void deleteFile(Location location) throws IOException {
        objects.deleteFile(request("deleteFile", location));
    }

    @Override
    public void deleteFiles(Collection<Location> locations) throws IOException {
        List<String> refused = new ArrayList<>();
        for (Location location : locations) {
            Location object = request("deleteFiles", location);
            if (refusals.merge(location.toString(), -1, Integer::sum) < 0) {
                objects.deleteFile(object);
            } else if (location.scheme().orElseThrow().equals("s3")) {
                refused.add(location + "=Access Denied (AccessDenied)");
            }
        }
        if (!refused.isEmpty()) {
            throw new IOException("Failed to delete one or more files: {" + String.join(", ", refused) + "}");
        }
    }

    @Override
    public void deleteDirectory(Location location) throws IOException {
        deleteFiles(entries(location).stream().map(FileEntry::location).toList());
    }

    @Override
    public FileIterator listFiles(Location location) throws IOException {
        request("listFiles", location);
        return iterate(entries(location));
    }

    @Override
    public FileIterator listFilesStartingFrom(Location location, String startingFrom) throws IOException {
        request("listFilesStartingFrom", location);
        if (!startingFrom.isEmpty() && isDirectoryBucket(location)) {
            throw new TrinoFileSystemException("This bucket does not support start-after query parameter");
        }
        return TrinoFileSystem.super.listFilesStartingFrom(location, startingFrom);
    }

    private List<FileEntry> entries(Location folder) throws IOException {
        List<FileEntry> entries = new ArrayList<>();
        Location inMemory = request("", folder);
        for (FileIterator files = objects.listFiles(inMemory); files.hasNext(); ) {
            FileEntry file = files.next();
            String name = file.location().path().substring(inMemory.path().length() + 1);
            entries.add(new FileEntry(folder.appendPath(name), file.length(), file.lastModified(), Optional.empty()));
        }
        markers.stream()
                .filter(marker -> marker.startsWith(folder + "/"))
                .forEach(marker -> entries.add(new FileEntry(Location.of(marker), 0, Instant.EPOCH, Optional.empty())));
        return isDirectoryBucket(folder) ? entries.reversed() : entries;
    }

    private static FileIterator iterate(List<FileEntry> entries) {
        Iterator<FileEntry> files = entries.iterator();
        return new FileIterator() {
            @Override
            public boolean hasNext() {
                return files.hasNext();
            }

            @Override
            public FileEntry next() {
                return files.next();
            }
        };
    }

    @Override
    public void renameFile(Location source, Location target) throws IOException {
        throw new IOException("no renames");
    }

    @Override
    public void renameDirectory(Location source, Location target) throws IOException {
        throw new IOException("no renames");
    }

    @Override
    public Optional<Boolean> directoryExists(Location location) {
        return Optional.empty();
    }

    @Override
    public void createDirectory(Location location) {}

    @Override
    public Set<Location> listDirectories(Location location) {
        return Set.of();
    }

    @Override
    public Optional<Location> createTemporaryDirectory(Location target, String temporaryPrefix, String relativePrefix) {
        return Optional.empty();
    }
}
