package dev.sluice.optimizeprocedure.folder;

import dev.sluice.log.error.Failures;
import dev.sluice.log.storage.LocalWalk;
import dev.sluice.log.storage.TableLocation;
import dev.sluice.log.storage.TableStorage;
import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** What lies in a folder that is about to become a table's, or to be deleted. The listing ends at the first foreign file. */
public final class FolderContents {
    private final TableStorage storage;
    private final Set<CreateMark> unfinished;
    private boolean hasFiles;
    private Optional<String> foreignFile = Optional.empty();

    private FolderContents(TableStorage storage, Set<CreateMark> unfinished) {
        this.storage = storage;
        this.unfinished = new HashSet<>(unfinished);
    }

    /** @param failed statements that are known to have failed there, though their marks may be gone */
    public static FolderContents of(TableStorage storage, Set<CreateMark> failed) {
        FolderContents contents = new FolderContents(storage, failed);
        Failures.attempt("list", storage.root(), () -> {
            if (storage.localPath(storage.root()).isPresent()) {
                contents.walk(TableLocation.of(storage).localPath().orElseThrow());
            } else {
                contents.list();
            }
        });
        return contents;
    }

    /** Markers, leftovers and links count too. */
    public boolean hasFiles() {
        return hasFiles;
    }

    /** The path of a file that is neither a marker nor left over from a create of ours that did not commit. */
    public Optional<String> foreignFile() {
        return foreignFile;
    }

    private void list() throws IOException {
        FileIterator files = storage.fileSystem().listFiles(storage.root());
        while (foreignFile.isEmpty() && files.hasNext()) {
            FileEntry file = files.next();
            String path = TableFolder.below(storage, file.location());
            found(path, Markers.isFolderObject(path, file.length()) || isDispensable(path, file.length()));
        }
    }

    private void walk(Path root) throws IOException {
        LocalWalk.walk(root, (file, attributes) -> {
            String path = file.toString();
            found(path, attributes.isRegularFile() && isDispensable(path, attributes.size()));
            return foreignFile.isEmpty();
        });
    }

    private void found(String path, boolean dispensable) {
        hasFiles = true;
        if (!dispensable) {
            foreignFile = Optional.of(path);
        }
    }

    private boolean isDispensable(String path, long size) throws IOException {
        if (Markers.isMarker(path, size) || Markers.isBeforeFirstCommit(path)) {
            return true;
        }
        Optional<CreateMark> mark = CreateMark.forFile(path);
        if (mark.isPresent() && !unfinished.contains(mark.get()) && exists(mark.get())) {
            unfinished.add(mark.get());
        }
        return mark.filter(unfinished::contains).isPresent();
    }

    private boolean exists(CreateMark mark) throws IOException {
        return storage.fileSystem().newInputFile(mark.in(storage)).exists();
    }
}
