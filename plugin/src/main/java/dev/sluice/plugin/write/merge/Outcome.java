package dev.sluice.plugin.write.merge;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.transaction.Operation;
import dev.sluice.log.transaction.OperationKind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a statement did to a table, as actions and as a line of its history.
 *
 * @param written the data and change files that it made
 */
record Outcome(List<Changed> changed, List<Action> written, long insertedRows) {

    /** @param file the entry that the statement read */
    record Changed(AddFile file, FileChange change) {}

    List<Action> actions(long now) {
        List<Action> actions = new ArrayList<>();
        for (Changed entry : changed) {
            actions.add(entry.file().remove(now, true));
            entry.change()
                    .vector()
                    .ifPresent(vector -> actions.add(entry.file()
                            .withDeletionVector(vector, entry.change().rowCount())));
        }
        actions.addAll(written);
        return actions;
    }

    List<AddFile> newFiles() {
        return ImmutableList.copyOf(Iterables.filter(written, AddFile.class));
    }

    /** Readers of the change feed then work the changes out from the files themselves. */
    boolean onlyAddsOrRemovesWholeFiles() {
        return changed.isEmpty() || (newFiles().isEmpty() && counts().vectorsAdded() == 0);
    }

    long deletedRows() {
        return counts().deletedRows();
    }

    Operation describe(OperationKind kind, Optional<String> predicate) {
        return describe(kind, predicate, counts(), written, insertedRows);
    }

    /** The metrics have the names that Spark gives them. */
    static Operation describe(
            OperationKind kind,
            Optional<String> predicate,
            FileCounts counts,
            List<Action> written,
            long insertedRows) {
        Map<String, Long> metrics = new LinkedHashMap<>();
        boolean merge = kind == OperationKind.MERGE;
        long updated = counts.updatedRows();
        long copied = counts.copiedRows();
        if (merge) {
            metrics.put("numOutputRows", insertedRows + updated + copied);
            metrics.put("numTargetRowsInserted", insertedRows);
        }
        if (merge || kind == OperationKind.UPDATE) {
            metrics.put(merge ? "numTargetRowsUpdated" : "numUpdatedRows", updated);
        }
        if (kind != OperationKind.UPDATE) {
            metrics.put(merge ? "numTargetRowsDeleted" : "numDeletedRows", counts.deletedRows());
        }
        metrics.put(merge ? "numTargetRowsCopied" : "numCopiedRows", copied);

        List<AddFile> added = ImmutableList.copyOf(Iterables.filter(written, AddFile.class));
        metrics.put(merge ? "numTargetFilesAdded" : "numAddedFiles", (long) added.size());
        metrics.put(
                merge ? "numTargetBytesAdded" : "numAddedBytes",
                added.stream().mapToLong(AddFile::size).sum());
        metrics.put(merge ? "numTargetFilesRemoved" : "numRemovedFiles", counts.removedFiles());
        metrics.put(merge ? "numTargetBytesRemoved" : "numRemovedBytes", counts.removedBytes());
        metrics.put(merge ? "numTargetChangeFilesAdded" : "numAddedChangeFiles", (long) written.size() - added.size());

        String vectors = merge ? "numTargetDeletionVectors" : "numDeletionVectors";
        metrics.put(vectors + "Added", counts.vectorsAdded());
        metrics.put(vectors + "Removed", counts.vectorsRemoved());
        metrics.put(vectors + "Updated", counts.vectorsUpdated());

        Operation operation = new Operation(kind, Map.of(), metrics);
        // Spark's form: a JSON array of conditions.
        return kind == OperationKind.TRUNCATE
                ? operation
                : operation.withParameter(
                        "predicate", LogJson.toText(predicate.stream().toList()));
    }

    private FileCounts counts() {
        return changed.stream()
                .map(entry -> FileCounts.of(
                        entry.change(),
                        entry.file().size(),
                        entry.file().deletionVector().isPresent()))
                .reduce(FileCounts.NONE, FileCounts::plus);
    }
}
