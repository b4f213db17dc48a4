package dev.sluice.optimizeprocedure.folder;

import static dev.sluice.log.error.Failures.storeFailure;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_FILESYSTEM_ERROR;

import com.google.common.base.Suppliers;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.deletionvector.DeletionVectors;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.storage.LogPaths;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.log.storage.TableLocation;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A table's folder, and the paths by which logs name its files. */
public final class TableFolder {
    private final DeltaTable table;
    private final TableStorage storage;
    private final Optional<Path> localRoot;
    /** The scheme and authority, as the table's location spells them. */
    private final String store;

    private final String uri;
    private final Supplier<TableLocation> location;

    public TableFolder(DeltaTable table) {
        this.table = table;
        this.storage = table.storage();
        Location root = storage.root();
        this.localRoot = storage.localPath(root);
        String text = root.toString();
        this.store = localRoot.isPresent()
                ? "file://"
                : withoutSlash(text.substring(0, text.length() - root.path().length()));
        this.uri = store
                + LogPaths.encode(withoutSlash(localRoot.map(Path::toString).orElse("/" + root.path())));
        this.location = Suppliers.memoize(() -> TableLocation.of(storage));
    }

    public static TableFolder of(Snapshot snapshot) {
        return new TableFolder(snapshot.table());
    }

    private static String withoutSlash(String text) {
        return text.endsWith("/") ? text.substring(0, text.length() - 1) : text;
    }

    public DeltaTable table() {
        return table;
    }

    /** In milliseconds, by the table's clock. */
    public long now() {
        return table.clock().millis();
    }

    public SideFiles notes() {
        return SideFiles.own(storage);
    }

    /** The notes whose names start with a folder and a prefix, such as {@code clones/claim-}. */
    public List<String> noteNames(String start) {
        String folder = start.substring(0, start.indexOf('/'));
        return notes().list(folder).stream()
                .map(file -> folder + "/" + file.name())
                .filter(name -> name.startsWith(start) && name.endsWith(".json"))
                .toList();
    }

    public TableStorage storage() {
        return storage;
    }

    public TableLocation location() {
        return location.get();
    }

    public Optional<Path> localRoot() {
        return localRoot;
    }

    /** The root as an absolute path of the log, which other engines and other catalogs read alike. */
    public String uri() {
        return uri;
    }

    public Location locate(String path) {
        return storage.root().appendPath(path);
    }

    /** The folder that another table's {@link #uri} stands for. */
    public TableLocation locationOf(String otherUri) {
        return location().resolve(otherUri + "/");
    }

    /** Where another table's {@link #uri} points in this catalog. */
    public Location locateRoot(String otherUri) {
        return storage.resolve(otherUri + "/");
    }

    /** A path of this table's log, as another table's log must spell it. */
    public String absolute(String logPath) {
        if (!LogPaths.isAbsolute(logPath)) {
            return uri + "/" + logPath;
        }
        if (logPath.startsWith("local:/")) {
            return storage.localPath(storage.resolve(logPath))
                    .map(path -> "file://" + LogPaths.encode(path.toString()))
                    .orElse(logPath);
        }
        return logPath.startsWith("/") ? store + logPath : logPath;
    }

    /** The path below the root, as a listing shows it. Empty for a file that lies elsewhere. */
    public Optional<String> relative(String logPath) {
        return location().relativize(logPath);
    }

    public boolean contains(TableFolder other) {
        return location().contains(other.location());
    }

    public boolean isSame(TableFolder other) {
        return location().equals(other.location());
    }

    public boolean isAt(String otherUri) {
        return location().equals(locationOf(otherUri));
    }

    /** The path of a vector's file, as the log would spell it. Empty for an inline vector. */
    public Optional<String> vectorPath(DeletionVectorDescriptor vector) {
        if (vector.storageType().equals("p")) {
            return Optional.of(vector.pathOrInlineDv());
        }
        return DeletionVectors.location(storage, vector).map(file -> LogPaths.encode(below(storage, file)));
    }

    /** Passes on the paths that one entry of the log needs. */
    public void forEachPath(String logPath, Optional<DeletionVectorDescriptor> vector, Consumer<String> consumer) {
        consumer.accept(logPath);
        vector.flatMap(this::vectorPath).ifPresent(consumer);
    }

    /** The path of a listed file below a root. */
    public static String below(TableStorage storage, Location file) {
        String root = storage.root().path();
        if (!root.isEmpty() && !file.path().startsWith(root + "/")) {
            throw new TrinoException(
                    SLUICE_FILESYSTEM_ERROR,
                    "The listing of %s holds %s, which lies elsewhere".formatted(storage.root(), file));
        }
        return file.path().substring(root.isEmpty() ? 0 : root.length() + 1);
    }

    /** Whether the folder holds a Delta log. A failure to find out is an error. */
    public boolean hasLog() {
        return table.log().exists();
    }

    public static boolean hasEntries(Path folder) {
        if (!Files.isDirectory(folder)) {
            return false;
        }
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.findAny().isPresent();
        } catch (IOException e) {
            throw storeFailure("list", folder, e);
        }
    }

    public static String fileName(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }
}
