package dev.sluice.log.transaction;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableList;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.ChangeFile;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.manifest.ManifestRules;
import dev.sluice.log.pruning.FilePruner;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What an operation read and what it changes.
 *
 * @param reads one for each scan of the table that the result depends on
 * @param streamed further actions; a few of them become part of {@code actions}
 */
public record StagedOperation(Operation operation, List<Read> reads, List<Action> actions, FileActions streamed)
        implements ManifestRules.FileChanges {
    public StagedOperation {
        reads = ImmutableList.copyOf(reads);
        ImmutableList.Builder<Action> held = ImmutableList.<Action>builder().addAll(actions);
        if (!streamed.isLarge()) {
            streamed.forEachBatch(held::addAll);
            streamed = FileActions.NONE;
        }
        actions = held.build();
    }

    public static StagedOperation of(Operation operation, List<? extends Action> actions) {
        return new StagedOperation(operation, List.of(), List.copyOf(actions), FileActions.NONE);
    }

    /** With scans that depend on the selected files as they are. */
    public StagedOperation reading(List<FilePruner> scans) {
        return readingRows(scans.stream().map(Read::ofFiles).toList());
    }

    public StagedOperation readingRows(List<Read> scans) {
        return new StagedOperation(operation, scans, actions, streamed);
    }

    public StagedOperation withActions(List<Action> others) {
        return new StagedOperation(operation, reads, others, streamed);
    }

    /** With further actions on files, however many. */
    public StagedOperation with(FileActions files) {
        checkState(streamed.isEmpty(), "The operation already streams files");
        return new StagedOperation(operation, reads, actions, files);
    }

    StagedOperation asBatch(SetTransaction batch) {
        return new StagedOperation(
                operation,
                reads,
                ImmutableList.<Action>builder().add(batch).addAll(actions).build(),
                streamed);
    }

    public OperationKind kind() {
        return operation.kind();
    }

    boolean isEmpty() {
        return actions.isEmpty() && streamed.isEmpty();
    }

    /** Without the streamed ones. */
    public <T extends Action> Stream<T> actions(Class<T> kind) {
        return actions.stream().filter(kind::isInstance).map(kind::cast);
    }

    public boolean has(Class<? extends Action> kind) {
        return streamed.has(kind) || actions.stream().anyMatch(kind::isInstance);
    }

    @Override
    public boolean namesFiles() {
        return has(AddFile.class) || has(RemoveFile.class);
    }

    /** How many files it takes rows out of the table with. */
    long removalsOfData() {
        return streamed.removalsOfData()
                + actions(RemoveFile.class).filter(RemoveFile::dataChange).count();
    }

    @Override
    public Predicate<String> removedPaths() {
        Set<String> removed = actions(RemoveFile.class).map(RemoveFile::path).collect(toImmutableSet());
        return path -> removed.contains(path) || streamed.touches(path);
    }

    @Override
    public boolean addsVectors() {
        return streamed.addsVectors()
                || actions(AddFile.class).anyMatch(file -> file.deletionVector().isPresent());
    }

    /** It read nothing of the table and takes nothing away, so no other commit's rows can matter to it. */
    public boolean isBlindAppend() {
        return reads.isEmpty()
                && !has(RemoveFile.class)
                && !has(ChangeFile.class)
                && streamed.allChangeData()
                && actions(AddFile.class).allMatch(AddFile::dataChange);
    }

    /** It changes no row and no rule. At most it moves rows between files, and keeps notes of that in a domain. */
    public boolean onlyRearranges() {
        return streamed.noneChangesData()
                && actions.stream()
                        .allMatch(action -> (action instanceof AddFile add && !add.dataChange())
                                || (action instanceof RemoveFile remove && !remove.dataChange())
                                || action instanceof DomainMetadata);
    }
}
