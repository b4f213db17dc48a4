package dev.sluice.log.changes;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_DATA;

import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.ChangeFile;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.error.Failures;
import dev.sluice.log.error.StorageException;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.FileKeys;
import dev.sluice.log.replay.JsonActionReader;
import dev.sluice.log.snapshot.PartitionKeys;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.LogPaths;
import dev.sluice.log.table.DeltaTable;
import io.trino.filesystem.Location;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Turns one commit's actions into changed rows. It holds the commit's removes, and streams the rest. */
final class CommitChanges {
    private final DeltaTable table;
    private final boolean partitioned;
    private final CommitSummary commit;
    private final PartitionKeys keys;
    private final Snapshots snapshots;
    private final Consumer<ChangedRows> consumer;
    private final Map<String, RemoveFile> removes = new ConcurrentHashMap<>();
    /** A commit is a set of actions, so one that it repeats counts once. */
    private final FileKeys seenPaths = new FileKeys();

    CommitChanges(
            Snapshot end,
            CommitSummary commit,
            PartitionKeys keys,
            Snapshots snapshots,
            Consumer<ChangedRows> consumer) {
        this.table = end.table();
        this.partitioned = !end.schema().partitionColumnNames().isEmpty();
        this.commit = commit;
        this.keys = keys;
        this.snapshots = snapshots;
        this.consumer = consumer;
    }

    /** @param ended the live entries that the commit removed or replaced, if those may be other than its removes */
    void read(Optional<Map<String, RemoveFile>> ended) {
        switch (commit.source()) {
            case NOTHING -> {}
            case CHANGE_FILES -> forEach(ActionKind.CDC, ChangeFile.class, this::recorded);
            case ADDS, ADDS_AND_REMOVES -> {
                ended.ifPresentOrElse(removes::putAll, this::readRemoves);
                forEach(ActionKind.ADD, AddFile.class, this::added);
                emitRemoves(ended.isPresent());
            }
        }
    }

    private void readRemoves() {
        if (commit.source() == CommitSummary.Source.ADDS_AND_REMOVES) {
            forEach(ActionKind.REMOVE, RemoveFile.class, remove -> {
                if (remove.dataChange()) {
                    removes.put(LogPaths.key(remove.path()), remove);
                }
            });
        }
    }

    private void recorded(ChangeFile file) {
        if (seenPaths.add(file.path(), Optional.empty())) {
            emit(
                    ChangedRows.Kind.RECORDED,
                    file.path(),
                    file.size(),
                    commit.timestamp(),
                    file.partitionValues(),
                    Optional.empty(),
                    Optional.empty());
        }
    }

    private <T extends Action> void forEach(ActionKind kind, Class<T> type, Consumer<T> visitor) {
        JsonActionReader.readAll(table, commit.file(), Set.of(kind), action -> visitor.accept(type.cast(action)));
    }

    private void added(AddFile file) {
        if (!seenPaths.add(file.path(), Optional.empty())) {
            return;
        }
        RemoveFile replaced = removes.remove(LogPaths.key(file.path()));
        Optional<DeletionVectorDescriptor> after = file.deletionVector();
        if (!file.dataChange()
                || (replaced != null && DeletionVectorDescriptor.areSame(replaced.deletionVector(), after))) {
            return;
        }
        if (replaced == null) {
            emit(ChangedRows.Kind.INSERTED, file, after, Optional.empty());
            return;
        }
        // The file stays, so only the rows on which its two deletion vectors differ have changed.
        Optional<DeletionVectorDescriptor> before = replaced.deletionVector();
        if (after.isPresent()) {
            emit(ChangedRows.Kind.DELETED, file, before, after);
        }
        if (before.isPresent()) {
            emit(ChangedRows.Kind.INSERTED, file, after, before);
        }
    }

    /** @param whole whether the removes are known to have all partition values */
    private void emitRemoves(boolean whole) {
        for (RemoveFile remove : List.copyOf(removes.values())) {
            Map<String, String> partitionValues = remove.partitionValues().orElse(Map.of());
            if (whole || !partitioned || !partitionValues.isEmpty()) {
                removes.remove(LogPaths.key(remove.path()));
                emit(
                        ChangedRows.Kind.DELETED,
                        remove.path(),
                        remove.size().orElseGet(() -> sizeOf(remove)),
                        commit.timestamp(),
                        partitionValues,
                        remove.deletionVector(),
                        Optional.empty());
            }
        }
        if (removes.isEmpty()) {
            return;
        }
        // A remove need not repeat the partition values. One that names no live file deletes no row.
        snapshots
                .at(table, commit.version() - 1)
                .scanAll(chunk -> chunk.live().stream().forEach(position -> {
                    FileChunk files = chunk.files();
                    if (removes.containsKey(LogPaths.key(files.path(position)))) {
                        emit(
                                ChangedRows.Kind.DELETED,
                                files.path(position),
                                files.size(position),
                                files.modificationTime(position),
                                files.partitionValues(position),
                                files.deletionVector(position),
                                Optional.empty());
                    }
                }));
    }

    private long sizeOf(RemoveFile remove) {
        Location location = table.storage().resolve(remove.path());
        try {
            return StorageException.request(table.storage().fileSystem().newInputFile(location)::length);
        } catch (IOException e) {
            throw Failures.readFailure("data file", location, SLUICE_BAD_DATA, e);
        }
    }

    private void emit(
            ChangedRows.Kind kind,
            AddFile file,
            Optional<DeletionVectorDescriptor> skipped,
            Optional<DeletionVectorDescriptor> only) {
        emit(kind, file.path(), file.size(), file.modificationTime(), file.partitionValues(), skipped, only);
    }

    private void emit(
            ChangedRows.Kind kind,
            String path,
            long size,
            long modificationTime,
            Map<String, String> partitionValues,
            Optional<DeletionVectorDescriptor> skipped,
            Optional<DeletionVectorDescriptor> only) {
        keys.check(table, commit.file().name(), path, partitionValues.keySet());
        consumer.accept(new ChangedRows(
                commit.version(),
                commit.timestamp(),
                kind,
                path,
                size,
                modificationTime,
                partitionValues,
                skipped,
                only));
    }
}
