package dev.sluice.optimizeprocedure.convert;

import static dev.sluice.log.error.Failures.storeFailure;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.sluice.log.storage.TableLocation;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.optimizeprocedure.folder.CreateMark;
import dev.sluice.optimizeprocedure.folder.EnclosingTable;
import dev.sluice.optimizeprocedure.folder.Markers;
import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoInputFile;
import io.trino.spi.TrinoException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A folder of data files that belong to no Delta table, as Hive, Spark and Arrow lay them out. */
public final class SourceFolder {
    /** Where these exist, only they can tell which of the files count. */
    private static final ImmutableMap<String, String> FOREIGN_LOGS = ImmutableMap.of(
            TableStorage.LOG_DIRECTORY,
            "a Delta table",
            "_spark_metadata",
            "the output of a Spark stream",
            ".hoodie",
            "a Hudi table",
            // Hidden from a listing, but not from the vacuum of a table that is made here.
            "_change_data",
            "files of a Delta table",
            "_delta_index",
            "files of a Delta table");

    private static final String REGISTER_INSTEAD =
            ". Give that table a name with system.register_table, and copy rows from it with INSERT";

    private final TableStorage storage;
    private final TableLocation location;
    private final String name;
    private final Optional<String> onlyFile;

    /**
     * @param path below the folder, not escaped
     * @param stamp when it was last written, in microseconds. On a disk that is its change time, which unlike the time of
     *     modification no copying tool can set back
     */
    public record Entry(String path, long size, long modifiedMillis, long stamp) {}

    public SourceFolder(TableStorage storage) {
        this(storage, Optional.empty());
    }

    /** @param onlyFile the name of a file right in the folder, if no other counts */
    public SourceFolder(TableStorage storage, Optional<String> onlyFile) {
        this.storage = storage;
        this.onlyFile = onlyFile;
        String path = storage.root().path();
        if (!path.isEmpty() && Splitter.on('/').splitToStream(path).anyMatch(Set.of("", ".", "..")::contains)) {
            throw refuse("has an empty, '.' or '..' segment");
        }
        this.location = TableLocation.of(storage);
        this.name = location.toString();
    }

    public TableStorage storage() {
        return storage;
    }

    public TableLocation location() {
        return location;
    }

    public Optional<String> onlyFile() {
        return onlyFile;
    }

    /** Whether what was taken for a folder is a file. On an object store, an empty one is only a folder's marker. */
    public boolean isFile() {
        Location root = storage.root();
        try {
            Optional<Boolean> isFolder = storage.fileSystem().directoryExists(root);
            if (root.path().isEmpty() || isFolder.orElse(false)) {
                return false;
            }
            TrinoInputFile file = storage.fileSystem().newInputFile(root);
            return file.exists() && (isFolder.isPresent() || file.length() > 0);
        } catch (IOException _) {
            // Credentials may reach only what lies below a folder. If the store itself fails, the listing says so.
            return false;
        }
    }

    /** The one spelling of a file's location, whichever scheme or link led to it. */
    public String nameOf(Entry file) {
        return name + file.path();
    }

    /** The reverse of {@link #nameOf}. Empty for a file that lies elsewhere. */
    public Optional<String> pathOf(String fileName) {
        return fileName.startsWith(name) ? Optional.of(fileName.substring(name.length())) : Optional.empty();
    }

    public Location locate(Entry file) {
        return storage.root().appendPath(file.path());
    }

    /** The data files at any depth, by path. Empty and hidden files are left out, as every engine does. */
    public List<Entry> list() {
        return onlyFile.map(this::listFile).orElseGet(this::listFolder);
    }

    private List<Entry> listFile(String path) {
        if (!isVisible(path)) {
            throw refuse("holds %s, but a file whose name starts with . or _ is never read".formatted(path));
        }
        TrinoInputFile file = storage.fileSystem().newInputFile(storage.root().appendPath(path));
        try {
            return entry(path, file.length(), file.lastModified()).filter(entry -> entry.size() > 0).stream()
                    .toList();
        } catch (FileNotFoundException _) {
            return List.of();
        } catch (IOException e) {
            throw storeFailure("look at", file.location(), e);
        }
    }

    private List<Entry> listFolder() {
        int prefixLength =
                storage.root().path().isEmpty() ? 0 : storage.root().path().length() + 1;
        List<Entry> entries = new ArrayList<>();
        Set<String> empty = new HashSet<>();
        try {
            refuseLinkedFolders();
            for (FileIterator files = storage.fileSystem().listFiles(storage.root()); files.hasNext(); ) {
                FileEntry file = files.next();
                if (file.location().path().length() < prefixLength) {
                    throw new NotDirectoryException(storage.root().toString());
                }
                String path = file.location().path().substring(prefixLength);
                if (!isVisible(path)) {
                    continue;
                }
                if (file.length() == 0) {
                    empty.add(path);
                } else if (!Markers.isMarker(path, file.length())) {
                    entry(path, file.length(), file.lastModified()).ifPresent(entries::add);
                }
            }
        } catch (IOException | UncheckedIOException | IllegalArgumentException e) {
            MissingFolder.refuse(storage, () -> false);
            throw storeFailure("list", storage.root(), e);
        }
        if (!empty.isEmpty()) {
            // These rows were never committed.
            entries.removeIf(file -> CreateMark.forFile(file.path())
                    .filter(mark -> empty.contains(mark.name()))
                    .isPresent());
        }
        entries.sort(Comparator.comparing(Entry::path));
        return entries;
    }

    /** Those of some listed files that have been written to since. One that has only gone is not among them. */
    public List<Entry> changedAmong(List<Entry> files) {
        Map<String, Entry> before = Maps.uniqueIndex(files, Entry::path);
        Stream<Entry> now = location.localPath().isEmpty()
                ? list().stream()
                : files.stream().flatMap(file -> onDisk(file.path()).stream());
        return now.filter(file -> !before.getOrDefault(file.path(), file).equals(file))
                .toList();
    }

    private Optional<Entry> entry(String path, long size, Instant modified) {
        return location.localPath().isPresent()
                ? onDisk(path)
                : Optional.of(new Entry(
                        path, size, modified.toEpochMilli(), ChronoUnit.MICROS.between(Instant.EPOCH, modified)));
    }

    /** Empty if it has gone. */
    private Optional<Entry> onDisk(String path) {
        Path file = location.localPath().orElseThrow().resolve(path);
        try {
            Map<String, Object> attributes = Files.readAttributes(
                    file, "unix:isSymbolicLink,size,lastModifiedTime,ctime", LinkOption.NOFOLLOW_LINKS);
            if ((Boolean) attributes.get("isSymbolicLink")) {
                throw refuse("holds the symbolic link " + path);
            }
            return Optional.of(new Entry(
                    path,
                    (Long) attributes.get("size"),
                    ((FileTime) attributes.get("lastModifiedTime")).toMillis(),
                    ((FileTime) attributes.get("ctime")).to(TimeUnit.MICROSECONDS)));
        } catch (NoSuchFileException _) {
            return Optional.empty();
        } catch (IOException e) {
            throw storeFailure("look at", file, e);
        }
    }

    /** A listing passes over these, and their rows would be missed. */
    private void refuseLinkedFolders() throws IOException {
        Optional<Path> root = storage.localPath(storage.root()).filter(Files::isDirectory);
        if (root.isEmpty()) {
            return;
        }
        try (Stream<Path> links = Files.find(
                root.get(),
                Integer.MAX_VALUE,
                (path, attributes) -> attributes.isSymbolicLink() && Files.isDirectory(path))) {
            Optional<String> link = links.map(
                            path -> root.get().relativize(path).toString())
                    .filter(path -> isVisible(path + "/"))
                    .findFirst();
            if (link.isPresent()) {
                throw refuse(link.get().isEmpty() ? "is a symbolic link" : "holds the symbolic link " + link.get());
            }
        }
    }

    private boolean isVisible(String path) {
        if (Markers.isBeforeFirstCommit(path)) {
            return false;
        }
        int start = 0;
        for (String segment : Splitter.on('/').split(path)) {
            if (FOREIGN_LOGS.containsKey(segment)) {
                throw refuse("holds %s (%s%s)%s"
                        .formatted(
                                FOREIGN_LOGS.get(segment),
                                path.substring(0, start),
                                segment,
                                segment.equals(TableStorage.LOG_DIRECTORY) ? REGISTER_INSTEAD : ""));
            }
            start += segment.length() + 1;
            boolean isPartition = start < path.length() && segment.contains("=");
            if (segment.startsWith(".") || (segment.startsWith("_") && !isPartition)) {
                return false;
            }
        }
        return true;
    }

    /**
     * Refuses a folder inside a Delta table, whose files are that table's to show and to vacuum.
     *
     * @param listableFrom the outermost folder that must be listable. Credentials often stop at a prefix
     */
    public void checkOutsideTables(TableLocation listableFrom) {
        // The listing judges a log in the folder itself.
        int levels = location.segments().size() - listableFrom.segments().size();
        EnclosingTable.of(storage, levels).ifPresent(table -> {
            throw refuse("belongs to a Delta table, the one at %s%s".formatted(table, REGISTER_INSTEAD));
        });
    }

    public TrinoException refuse(String reason) {
        return new TrinoException(INVALID_PROCEDURE_ARGUMENT, "The folder %s %s".formatted(storage.root(), reason));
    }
}
