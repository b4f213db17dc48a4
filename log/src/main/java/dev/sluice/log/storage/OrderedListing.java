package dev.sluice.log.storage;

import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The files directly in one folder whose names lie in a range, sorted, with as few requests as the store allows.
 *
 * @param until exclusive
 * @param nearby a subfolder past the range, whose files are listed too where an object store sends them anyway
 */
public record OrderedListing(Location folder, String from, String until, Optional<String> nearby) {
    /** So few are likely to come with the same page of a listing. */
    private static final int MAX_NAMES_BEFORE_NEARBY = 20;

    public List<ListedFile> list(TableStorage storage) throws IOException {
        Optional<Path> local = storage.localPath(folder);
        List<ListedFile> files = local.isPresent() ? listDisk(local.get()) : listStore(storage);
        files.sort(Comparator.comparing(ListedFile::name));
        return files;
    }

    private boolean isInRange(String name) {
        return name.compareTo(from) >= 0 && name.compareTo(until) < 0;
    }

    /** Trino's local listing walks the whole tree, and fails when a file goes away under it. */
    private List<ListedFile> listDisk(Path directory) throws IOException {
        List<ListedFile> files = new ArrayList<>();
        try (DirectoryStream<Path> paths = Files.newDirectoryStream(directory)) {
            for (Path path : paths) {
                String name = path.getFileName().toString();
                try {
                    if (isInRange(name)) {
                        BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
                        if (file.isRegularFile()) {
                            files.add(new ListedFile(
                                    name, file.size(), file.lastModifiedTime().toMillis()));
                        }
                    }
                } catch (NoSuchFileException _) {
                    // Deleted since the folder was read.
                }
            }
        } catch (NoSuchFileException | NotDirectoryException _) {
            files.clear();
        } catch (DirectoryIteratorException e) {
            throw e.getCause();
        }
        return files;
    }

    private List<ListedFile> listStore(TableStorage storage) throws IOException {
        boolean hdfs = StagedFile.isOnHdfs(folder);
        // HDFS sorts each folder's names, though not whole paths.
        boolean ordered = StoreKind.of(folder).listsInOrder() || folder.scheme().equals(Optional.of("hdfs"));
        Optional<String> subfolder = nearby.filter(_ -> !hdfs);
        int prefixLength = folder.appendPath("x").path().length() - 1;
        int namesPastEnd = 0;
        List<ListedFile> files = new ArrayList<>();
        FileIterator entries = hdfs || from.isEmpty()
                ? storage.fileSystem().listFiles(folder)
                : storage.fileSystem().listFilesStartingFrom(folder, from);
        while (entries.hasNext()) {
            FileEntry entry = entries.next();
            String path = entry.location().path().substring(prefixLength);
            int slash = path.indexOf('/');
            if (slash < 0 ? isInRange(path) : (subfolder.isPresent() && path.startsWith(subfolder.get()))) {
                files.add(new ListedFile(
                        path, entry.length(), entry.lastModified().toEpochMilli()));
            } else if (ordered
                    && (hdfs && slash >= 0 ? path.substring(0, slash) : path).compareTo(until) >= 0
                    && (subfolder.isEmpty()
                            || path.compareTo(subfolder.get()) > 0
                            || ++namesPastEnd > MAX_NAMES_BEFORE_NEARBY)) {
                break;
            }
        }
        return files;
    }
}
