package dev.sluice.plugin.write.merge;

import static com.google.common.base.Verify.verify;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_WRITE;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;

import com.google.common.base.Suppliers;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.ChangeFile;
import dev.sluice.log.deletionvector.DeletionVectors;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.plugin.write.Fragments;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** All that the writers of a statement reported. */
record MergeResults(List<FileChange> changes, List<Action> written, long insertedRows) {
    static MergeResults decode(Collection<Slice> encoded) {
        List<MergeFragment> fragments =
                encoded.stream().map(MergeFragment::decode).toList();
        return new MergeResults(
                fragments.stream()
                        .flatMap(fragment -> fragment.change().stream())
                        .toList(),
                Fragments.decode(fragments.stream()
                        .flatMap(fragment -> fragment.action().stream())
                        .map(Slices::utf8Slice)
                        .toList()),
                fragments.stream().mapToLong(MergeFragment::insertedRows).sum());
    }

    /** Never a file that was in the table before, though one may be added again with a new vector. */
    List<Location> ownFiles(TableStorage storage) {
        Stream<Location> vectors = changes.stream()
                .flatMap(change -> change.vector().stream())
                .flatMap(vector -> DeletionVectors.location(storage, vector).stream());
        return Stream.concat(written.stream().map(file -> location(storage, file)), vectors)
                .distinct()
                .toList();
    }

    static Location location(TableStorage storage, Action written) {
        return storage.resolve(written instanceof AddFile file ? file.path() : ((ChangeFile) written).path());
    }

    /** Two results for one file would bring back the rows that each took out, or list the rest twice. */
    Map<String, FileChange> changesByPath() {
        Map<String, FileChange> byPath = new HashMap<>();
        for (FileChange change : changes) {
            if (byPath.put(change.path(), change) != null) {
                throw new TrinoException(
                        SLUICE_BAD_WRITE,
                        "Two writers changed the file %s, so nothing was committed".formatted(change.path()));
            }
        }
        return byPath;
    }

    /** Pairs each change with the log's entry for its file, which a remove must repeat. */
    Outcome resolve(Snapshot read, FilePruner scan) {
        Map<String, FileChange> byPath = changesByPath();
        Map<String, Outcome.Changed> found = new ConcurrentSkipListMap<>();
        if (!byPath.isEmpty()) {
            read.scan(scan, selection -> {
                FileChunk files = selection.chunk().files();
                Supplier<IntFunction<AddFile>> entries = Suppliers.memoize(files::actions);
                selection.positions().stream().forEach(position -> {
                    FileChange change = byPath.get(files.path(position));
                    if (change != null
                            && found.put(
                                            change.path(),
                                            new Outcome.Changed(entries.get().apply(position), change))
                                    != null) {
                        throw new TrinoException(
                                SLUICE_INVALID_LOG,
                                "The log lists the file %s twice, with different deletion vectors"
                                        .formatted(change.path()));
                    }
                });
            });
        }
        verify(found.size() == byPath.size(), "A changed file is not in version %s", read.version());
        return new Outcome(List.copyOf(found.values()), written, insertedRows);
    }
}
