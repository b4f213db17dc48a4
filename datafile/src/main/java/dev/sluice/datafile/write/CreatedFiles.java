package dev.sluice.datafile.write;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_WRITE;

import dev.sluice.log.error.Failures;
import dev.sluice.log.storage.LocalDisk;
import dev.sluice.log.storage.StoreKind;
import dev.sluice.log.storage.TableStorage;
import io.airlift.slice.Slice;
import io.trino.filesystem.Location;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.spi.ErrorType;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The files that one write has made, so that it can make them durable or take them all back. */
public final class CreatedFiles {
    private final TableStorage storage;
    private final List<Location> locations = new ArrayList<>();

    private boolean holdsBackNext;
    private @Nullable HeldBackFile heldBack;

    public CreatedFiles(TableStorage storage) {
        this.storage = storage;
    }

    Location locate(String relativePath) {
        return storage.root().appendPath(relativePath);
    }

    /** Only on an object store is a file worth a journey. */
    void holdBackSoleFile() {
        holdsBackNext = StoreKind.of(storage.root()).isObjectStore();
    }

    Optional<Slice> heldBack() {
        return Optional.ofNullable(heldBack).flatMap(HeldBackFile::content);
    }

    /** Writes what {@link TableWriter#heldBackFile} gave. */
    public static void writeHeldBack(TableStorage storage, String logPath, Slice content) {
        Location location = storage.resolve(logPath);
        try (OutputStream output = storage.fileSystem().newOutputFile(location).create()) {
            output.write(content.byteArray(), content.byteArrayOffset(), content.length());
        } catch (IOException | RuntimeException e) {
            throw writeFailure(location, e);
        }
    }

    OutputStream create(Location location, AggregatedMemoryContext memory) throws IOException {
        if (holdsBackNext) {
            holdsBackNext = false;
            heldBack = new HeldBackFile(() -> open(location, memory));
            return heldBack;
        }
        if (heldBack != null) {
            heldBack.release();
        }
        return open(location, memory);
    }

    private OutputStream open(Location location, AggregatedMemoryContext memory) throws IOException {
        OutputStream output = storage.fileSystem().newOutputFile(location).create(memory);
        // Only now is the file known to be ours.
        locations.add(location);
        return output;
    }

    void syncFile(Location location) throws IOException {
        Optional<Path> file = storage.localPath(location);
        if (file.isPresent()) {
            LocalDisk.sync(file.get());
        }
    }

    /** Makes the files' names durable. Any folder up to the file system's root may be new, by this write or another. */
    public void syncFolders() {
        Set<Path> synced = new HashSet<>();
        for (Location location : locations) {
            Optional<Path> file = storage.localPath(location);
            if (file.isEmpty()) {
                continue;
            }
            Path root = storage.localPath(Location.of("local:///")).orElseThrow();
            Path folder = file.get().getParent();
            while (folder != null && folder.startsWith(root) && synced.add(folder)) {
                try {
                    LocalDisk.sync(folder);
                } catch (IOException e) {
                    throw writeFailure(location, e);
                }
                folder = folder.getParent();
            }
        }
    }

    /** Leaves the folders, which a concurrent write may be about to use. */
    public void deleteAll() {
        if (locations.isEmpty()) {
            return;
        }
        try {
            storage.fileSystem().deleteFiles(List.copyOf(locations));
        } catch (IOException | UncheckedIOException e) {
            throw new TrinoException(
                    SLUICE_BAD_WRITE,
                    "Cannot remove the files of an aborted write from %s: %s"
                            .formatted(storage.root(), Failures.reason(e)),
                    e);
        }
        locations.clear();
    }

    static TrinoException writeFailure(Location file, Exception failure) {
        // Trino ends a query or frees memory by exception: that is not the file's fault.
        if (failure instanceof TrinoException engine
                && engine.getErrorCode().getType() == ErrorType.INSUFFICIENT_RESOURCES) {
            return engine;
        }
        return new TrinoException(
                SLUICE_BAD_WRITE,
                "Cannot write the data file %s: %s".formatted(file, Failures.reason(failure)),
                failure);
    }
}
