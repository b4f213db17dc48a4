package dev.sluice.log.transaction;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.files.FileKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * Adds and removes that are worked out from snapshots. A few are held. Of many, only the totals and the fingerprints
 * of their paths are, and each attempt to commit works them out again.
 */
public final class FileActions implements StreamedFiles {
    public static final FileActions NONE = of(_ -> {});

    private final Survey survey;
    private final StreamedFiles source;

    private FileActions(Survey survey, StreamedFiles source) {
        this.survey = survey;
        this.source = source;
    }

    /** @param source gives the same actions each time, and each remove with its size */
    public static FileActions of(StreamedFiles source) {
        return of(source, source);
    }

    /** For a caller that learns something of its own from the first pass, which is made at once. */
    public static FileActions of(StreamedFiles firstPass, StreamedFiles laterPasses) {
        Survey survey = new Survey(true);
        firstPass.forEachBatch(survey::add);
        if (survey.isLarge()) {
            return new FileActions(survey, laterPasses);
        }
        List<Action> held = ImmutableList.copyOf(Iterables.concat(
                Iterables.filter(survey.first, RemoveFile.class), Iterables.filter(survey.first, AddFile.class)));
        return new FileActions(survey, consumer -> consumer.accept(held));
    }

    /** The files of a table's first version. They can conflict with nothing, so the commit makes the only pass. */
    public static FileActions ofNewTable(StreamedFiles source) {
        return new FileActions(new Survey(false), source);
    }

    /** @param amendment keeps a file's path, its size and whether it changes data */
    public FileActions amendAdds(UnaryOperator<AddFile> amendment) {
        return new FileActions(
                survey,
                consumer -> source.forEachBatch(batch -> consumer.accept(batch.stream()
                        .<Action>map(action -> action instanceof AddFile file ? amendment.apply(file) : action)
                        .toList())));
    }

    @Override
    public void forEachBatch(Consumer<List<? extends Action>> consumer) {
        source.forEachBatch(consumer);
    }

    public LiveFiles added() {
        return survey.added;
    }

    public LiveFiles removed() {
        return survey.removed;
    }

    public boolean isEmpty() {
        return survey.complete && survey.count() == 0;
    }

    boolean isLarge() {
        return survey.isLarge();
    }

    /** Whether a pass that changed the live files so has given the same actions as the first. */
    boolean agreesWith(LiveFiles growth) {
        return !survey.complete || added().equals(growth.plus(removed()));
    }

    long removalsOfData() {
        return survey.removalsOfData;
    }

    boolean addsVectors() {
        return survey.addsVectors;
    }

    boolean has(Class<? extends Action> kind) {
        return (added().count() > 0 && kind.isAssignableFrom(AddFile.class))
                || (removed().count() > 0 && kind.isAssignableFrom(RemoveFile.class));
    }

    FileKeys paths() {
        return survey.paths;
    }

    boolean touches(String path) {
        return !isEmpty() && survey.paths.contains(path, Optional.empty());
    }

    boolean allChangeData() {
        return survey.dataChanges == survey.count();
    }

    boolean noneChangesData() {
        return survey.dataChanges == 0;
    }

    private static final class Survey {
        private final boolean complete;
        private final List<Action> first = new ArrayList<>();
        private final FileKeys paths = new FileKeys();
        private LiveFiles added = LiveFiles.NONE;
        private LiveFiles removed = LiveFiles.NONE;
        private long dataChanges;
        private long removalsOfData;
        private boolean addsVectors;

        Survey(boolean complete) {
            this.complete = complete;
        }

        synchronized void add(List<? extends Action> batch) {
            for (Action action : batch) {
                switch (action) {
                    case AddFile add -> {
                        added = added.plus(new LiveFiles(1, add.size()));
                        note(add.path(), add.dataChange());
                        addsVectors |= add.deletionVector().isPresent();
                    }
                    case RemoveFile remove -> {
                        removed = removed.plus(new LiveFiles(1, remove.size().orElseThrow()));
                        note(remove.path(), remove.dataChange());
                        removalsOfData += remove.dataChange() ? 1 : 0;
                    }
                    default -> throw new IllegalArgumentException("Not an add or a remove: " + action);
                }
                if (!isLarge()) {
                    first.add(action);
                }
            }
        }

        private void note(String path, boolean dataChange) {
            paths.add(path, Optional.empty());
            dataChanges += dataChange ? 1 : 0;
        }

        long count() {
            return added.count() + removed.count();
        }

        boolean isLarge() {
            return !complete || count() > SpooledCommit.MAX_ACTIONS_IN_MEMORY;
        }
    }
}
