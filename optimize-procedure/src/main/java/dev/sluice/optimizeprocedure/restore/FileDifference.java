package dev.sluice.optimizeprocedure.restore;

import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.files.FileKeys;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.transaction.FileActions;
import dev.sluice.optimizeprocedure.job.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** The actions that make a table's live files those of another version. Entries are compared by path and deletion vector. */
public final class FileDifference {
    private final Snapshot current;
    private final Snapshot wanted;
    private final UnaryOperator<AddFile> translation;
    private final Job job;
    private final long now;

    private final FileKeys present = new FileKeys();
    private final FileKeys withoutRowIds = new FileKeys();
    private final FileKeys kept = new FileKeys();
    private final FileKeys addedPaths = new FileKeys();
    /** By path, of the files that come back with another vector. */
    private final Map<String, Ids> formerIds = new ConcurrentHashMap<>();

    private final FileActions actions;

    private record Ids(long baseRowId, long commitVersion) {}

    /**
     * @param translation turns a wanted file into the table's own entry for it
     * @param replaceRowIds whether the files that stay must give up their row ids for the wanted ones
     */
    public FileDifference(
            Snapshot current, Snapshot wanted, UnaryOperator<AddFile> translation, boolean replaceRowIds, Job job) {
        this.current = current;
        this.wanted = wanted;
        this.translation = translation;
        this.job = job;
        this.now = current.table().clock().millis();
        // Row tracking can be on only if every file has ids.
        boolean needsRowIds = wanted.header().configuration().isEnabled(TableConfiguration.ROW_TRACKING);
        forEachCurrent(files -> files.forEach(file -> {
            add(present, file.path(), file.deletionVector());
            if (replaceRowIds || (needsRowIds && file.baseRowId().isEmpty())) {
                add(withoutRowIds, file.path(), file.deletionVector());
            }
        }));
        this.actions = FileActions.of(this::compare, consumer -> {
            forEachCurrent(files -> consumer.accept(removes(files)));
            forEachWanted(files -> consumer.accept(adds(files)));
        });
    }

    private void compare(Consumer<List<? extends Action>> consumer) {
        forEachWanted(files -> {
            files.forEach(file -> add(kept, file.path(), file.deletionVector()));
            List<AddFile> adds = adds(files);
            adds.forEach(file -> add(addedPaths, file.path(), Optional.empty()));
            consumer.accept(adds);
        });
        forEachCurrent(files -> {
            List<RemoveFile> removes = removes(files);
            for (RemoveFile file : removes) {
                if (file.baseRowId().isPresent()
                        && file.defaultRowCommitVersion().isPresent()
                        && addedPaths.contains(file.path(), Optional.empty())) {
                    formerIds.putIfAbsent(
                            file.path(),
                            new Ids(
                                    file.baseRowId().orElseThrow(),
                                    file.defaultRowCommitVersion().orElseThrow()));
                }
            }
            consumer.accept(removes);
        });
    }

    private List<AddFile> adds(List<AddFile> wantedFiles) {
        List<AddFile> adds = new ArrayList<>();
        for (AddFile file : wantedFiles) {
            if (!present.contains(file.path(), file.deletionVector())) {
                adds.add(file.withDataChange(true));
            } else if (withoutRowIds.contains(file.path(), file.deletionVector())) {
                adds.add(file.withDataChange(false));
            }
        }
        return adds;
    }

    private List<RemoveFile> removes(List<RemoveFile> currentFiles) {
        return currentFiles.stream()
                .filter(file -> !kept.contains(file.path(), file.deletionVector()))
                .toList();
    }

    private void forEachCurrent(Consumer<List<RemoveFile>> consumer) {
        current.scanAll(chunk -> {
            job.check();
            consumer.accept(chunk.removals(now));
        });
    }

    private void forEachWanted(Consumer<List<AddFile>> consumer) {
        wanted.scanAll(chunk -> {
            job.check();
            consumer.accept(chunk.liveActions().stream().map(translation).toList());
        });
    }

    private static void add(FileKeys keys, String path, Optional<DeletionVectorDescriptor> vector) {
        synchronized (keys) {
            keys.add(path, vector);
        }
    }

    public FileActions actions() {
        return actions;
    }

    /** The same, but a file that only has another vector keeps its rows' ids. */
    public FileActions actionsKeepingRowIds() {
        return actions.amendAdds(file -> Optional.ofNullable(formerIds.get(file.path()))
                .map(ids -> file.withRowIds(ids.baseRowId(), ids.commitVersion()))
                .orElse(file));
    }
}
