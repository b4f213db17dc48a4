package dev.sluice.log.storage;

import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Asks the disk itself where Trino's local client misleads.
 *
 * @param paths gives the path on this machine for a local location, and nothing for any other
 */
record LocalFiles(Function<Location, Optional<Path>> paths) {
    /** False for a location that is not local. Throws if the disk will not say. */
    boolean isOnDisk(Location location) throws IOException {
        Optional<Path> path = paths.apply(location);
        if (path.isEmpty()) {
            return false;
        }
        try {
            Files.readAttributes(path.get(), BasicFileAttributes.class);
            return true;
        } catch (NoSuchFileException _) {
            return false;
        } catch (IOException e) {
            // Nothing can lie below a plain file.
            if (Stream.iterate(path.get().getParent(), Objects::nonNull, Path::getParent)
                    .anyMatch(Files::isRegularFile)) {
                return false;
            }
            throw e;
        }
    }

    boolean isForbidden(Location file) {
        return paths.apply(file).filter(path -> !Files.isReadable(path)).isPresent();
    }

    /** The files of a folder that is itself a link, which the client takes for an empty one. */
    Optional<FileIterator> listIfLink(Location folder) throws IOException {
        Optional<Path> link = paths.apply(folder).filter(path -> Files.isSymbolicLink(path) && Files.isDirectory(path));
        if (link.isEmpty()) {
            return Optional.empty();
        }
        Path real = link.get().toRealPath();
        List<FileEntry> files = new ArrayList<>();
        LocalWalk.walk(real, (path, attributes) -> {
            if (Files.isRegularFile(real.resolve(path))) {
                files.add(entry(folder.appendPath(path.toString()), attributes));
            }
            return true;
        });
        Iterator<FileEntry> entries = files.iterator();
        return Optional.of(new FileIterator() {
            @Override
            public boolean hasNext() {
                return entries.hasNext();
            }

            @Override
            public FileEntry next() {
                return entries.next();
            }
        });
    }

    /** The client lists a link to a file with the size and time of the link, but reads the file. */
    FileEntry followed(FileEntry listed) throws IOException {
        Optional<Path> link = paths.apply(listed.location()).filter(Files::isSymbolicLink);
        return link.isEmpty()
                ? listed
                : entry(listed.location(), Files.readAttributes(link.get(), BasicFileAttributes.class));
    }

    private static FileEntry entry(Location location, BasicFileAttributes attributes) {
        return new FileEntry(
                location, attributes.size(), attributes.lastModifiedTime().toInstant(), Optional.empty());
    }
}
