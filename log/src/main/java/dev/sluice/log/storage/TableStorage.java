package dev.sluice.log.storage;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_FILESYSTEM_ERROR;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;

import com.google.common.base.CharMatcher;
import com.google.common.base.Suppliers;
import dev.sluice.cache.read.AccessScope;
import dev.sluice.cache.read.CachedFile;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** One table's folder, as one user's file system sees it. */
public final class TableStorage {
    public static final String LOG_DIRECTORY = "_delta_log";

    private final TrinoFileSystem fileSystem;
    private final Location root;
    private final Optional<Path> localRoot;
    private final Supplier<Optional<TableLocation>> localFolder;
    private final FileIds fileIds;
    private final TableCache cache;

    /** @param localRoot the catalog's {@code local.location}, if it has a local file system */
    public TableStorage(TrinoFileSystem fileSystem, Location root, Optional<Path> localRoot) {
        this(fileSystem, root, localRoot, FileIds.random(), TableCache.NONE);
    }

    public TableStorage(
            TrinoFileSystem fileSystem, Location root, Optional<Path> localRoot, FileIds fileIds, TableCache cache) {
        this.fileSystem = new CheckedFileSystem(fileSystem, new LocalFiles(this::localPath));
        this.root =
                root.path().endsWith("/") ? Location.of(CharMatcher.is('/').trimTrailingFrom(root.toString())) : root;
        this.localRoot = localRoot.map(path -> path.toAbsolutePath().normalize());
        this.localFolder = Suppliers.memoize(() -> this.localRoot.map(TableLocation::of));
        this.fileIds = fileIds;
        this.cache = cache;
    }

    private TableStorage(TableStorage original, TableCache cache) {
        this.fileSystem = original.fileSystem;
        this.root = original.root;
        this.localRoot = original.localRoot;
        this.localFolder = original.localFolder;
        this.fileIds = original.fileIds;
        this.cache = cache;
    }

    /** The same folder, known to hold the table of this id, which lets its files be cached. */
    public TableStorage ofTable(String tableId) {
        return new TableStorage(this, cache.ofTable(tableId));
    }

    /** For a rewrite, which may use what is cached but must not displace it with files that are about to go. */
    public TableStorage withoutCacheFills() {
        return new TableStorage(this, cache.withoutFills());
    }

    public TableCache cache() {
        return cache;
    }

    /** What was worked out from several files may be shared only within one scope. */
    public AccessScope scope() {
        return cache.view().scope();
    }

    /** Whether this reader's credentials may be other than everyone's. */
    public boolean hasOwnCredentials() {
        return cache.view().hasOwnCredentials();
    }

    /** A file whose name is never used for other content, through the cache if there is one. */
    public CachedFile immutableFile(Location location, long size) throws IOException {
        return cache.open(fileSystem.newInputFile(location, size), Long.toString(size));
    }

    public FileIds fileIds() {
        return fileIds;
    }

    /** Reports every failure of the store as an IOException, and evens out the clients as {@link CheckedFileSystem} says. */
    public TrinoFileSystem fileSystem() {
        return fileSystem;
    }

    public Location root() {
        return root;
    }

    public Location logDirectory() {
        return root.appendPath(LOG_DIRECTORY);
    }

    public Location logFile(String name) {
        return logDirectory().appendPath(name);
    }

    /** The files directly in a folder, sorted by name. A folder that is not there has none. */
    public List<ListedFile> list(Location folder) throws IOException {
        return list(folder, "", String.valueOf(Character.MAX_VALUE));
    }

    /** Only those whose names lie in a range, without its end. */
    public List<ListedFile> list(Location folder, String from, String until) throws IOException {
        return new OrderedListing(folder, from, until, Optional.empty()).list(this);
    }

    public LogStore logStore() {
        return storeAt(logDirectory());
    }

    /** For a folder below the log's. */
    public LogStore logStore(String folder) {
        return storeAt(logFile(folder));
    }

    /** Creates or replaces any file of the table, so that a reader sees all of the old content or all of the new. */
    public void replace(Location file, byte[] content) throws IOException {
        storeAt(file.parentDirectory()).replace(file.fileName(), content);
    }

    LogStore storeAt(Location folder) {
        return localPath(folder)
                .<LogStore>map(LocalLogStore::new)
                .orElseGet(() -> StagedFile.isOnHdfs(folder)
                        ? new RenameLogStore(fileSystem, folder)
                        : new ObjectLogStore(fileSystem, folder));
    }

    /** Where a path of the log points. */
    public Location resolve(String logPath) {
        String path = LogPaths.decode(logPath);
        try {
            if (!LogPaths.isAbsolute(logPath)) {
                return root.appendPath(path);
            }
            Location location = Location.of(path);
            if (location.scheme().isEmpty() && !isLocal(root)) {
                // A path without a scheme is on the table's own store.
                String rootText = root.toString();
                return Location.of(
                        rootText.substring(0, rootText.length() - root.path().length()) + location.path());
            }
            return location.scheme().orElse("file").equals("file")
                    ? fromMachinePath(Path.of("/" + location.path()))
                    : location;
        } catch (IllegalArgumentException e) {
            throw new TrinoException(
                    SLUICE_INVALID_LOG,
                    "The log names the file '%s', which is not a valid path: %s".formatted(logPath, e.getMessage()),
                    e);
        }
    }

    /** Other engines count a local absolute path from the machine's root; Trino counts it from local.location. */
    private Location fromMachinePath(Path path) {
        Path normalized = path.normalize();
        if (localRoot.filter(normalized::startsWith).isPresent()) {
            return Location.of("file:///" + localRoot.get().relativize(normalized));
        }
        // Either path may lead through a link.
        return localFolder
                .get()
                .flatMap(base -> base.relativize(LogPaths.encode(normalized.toString()))
                        .or(() -> Optional.of("").filter(_ -> base.equals(TableLocation.of(normalized)))))
                .map(relative -> Location.of("file:///" + relative))
                .orElseThrow(() -> new TrinoException(
                        SLUICE_FILESYSTEM_ERROR,
                        "The log names the local file %s, which is outside the catalog's local.location"
                                .formatted(path)));
    }

    /** The path on this machine, for a location on the local file system. */
    public Optional<Path> localPath(Location location) {
        if (!isLocal(location)) {
            return Optional.empty();
        }
        return localRoot.map(base -> {
            Path path = base.resolve(location.path()).normalize();
            if (location.host().isPresent() || !path.startsWith(base)) {
                throw new TrinoException(
                        SLUICE_FILESYSTEM_ERROR,
                        "The location %s is outside the catalog's local.location".formatted(location));
            }
            return path;
        });
    }

    private static boolean isLocal(Location location) {
        return StoreKind.of(location) == StoreKind.LOCAL;
    }
}
