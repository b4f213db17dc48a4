package dev.sluice.log.transaction;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Streams;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.ChangeFile;
import dev.sluice.log.deletionvector.DeletionVectors;
import dev.sluice.log.storage.TableStorage;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Deletes the files that a transaction wrote and that its commit does not name. */
final class SupersededWrites {
    private static final Logger LOG = Logger.get(SupersededWrites.class);

    private SupersededWrites() {}

    /** @param discard deletes files with all that was kept beside them, such as their entries in indexes */
    static void delete(
            TableStorage storage,
            List<StagedOperation> operations,
            StagedOperation net,
            Set<Location> ownFiles,
            Consumer<List<Location>> discard) {
        Set<Location> needed = named(storage, net).collect(toImmutableSet());
        Set<Location> seen = new HashSet<>();
        List<Location> ofWholeWrites = new ArrayList<>();
        List<Location> others = new ArrayList<>();
        for (StagedOperation operation : operations) {
            Set<Location> written = named(storage, operation)
                    .filter(file -> ownFiles.contains(file) && !seen.contains(file))
                    .collect(toCollection(HashSet::new));
            seen.addAll(written);
            // The files of one write share their indexes, which must stay as long as one of them does.
            boolean partlyNeeded = written.removeIf(needed::contains);
            (partlyNeeded ? others : ofWholeWrites).addAll(written);
        }
        discard.accept(ofWholeWrites);
        try {
            if (!others.isEmpty()) {
                storage.fileSystem().deleteFiles(others);
            }
        } catch (IOException e) {
            LOG.warn(e, "Files that no commit names are left under %s until a vacuum", storage.root());
        }
    }

    private static Stream<Location> named(TableStorage storage, StagedOperation operation) {
        return Streams.concat(
                operation.actions(AddFile.class).map(AddFile::path).map(storage::resolve),
                operation.actions(ChangeFile.class).map(ChangeFile::path).map(storage::resolve),
                operation
                        .actions(AddFile.class)
                        .flatMap(file -> file.deletionVector().stream())
                        .flatMap(vector -> DeletionVectors.location(storage, vector).stream()));
    }
}
