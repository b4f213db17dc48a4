package dev.sluice.log.transaction;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.ImmutableList;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.ChangeFile;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.files.ChunkBuilder;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.FileKeys;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.files.StagedFiles;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.storage.LogPaths;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * What a row of operations does to a table, each of which was worked out from what those before it left. A commit has no
 * order within it, so it may hold no more than this.
 */
final class NetEffect {
    private final List<StagedOperation> operations;
    /** New files, and files of the table with a new deletion vector, by their paths' keys. */
    private final Map<String, AddFile> added = new LinkedHashMap<>();

    private final List<RemoveFile> removed = new ArrayList<>();
    private final List<ManyRemoved> manyRemoved = new ArrayList<>();
    private Optional<Metadata> metadata = Optional.empty();
    private List<ChangeFile> changeFiles = List.of();

    /** @param cancelled the keys of those among them that an earlier operation had added */
    private record ManyRemoved(FileActions removals, Set<String> cancelled) {
        boolean counts(Action removal) {
            return !cancelled.contains(LogPaths.key(((RemoveFile) removal).path()));
        }
    }

    NetEffect(List<StagedOperation> operations) {
        this.operations = operations;
        operations.stream().filter(operation -> !operation.isEmpty()).forEach(this::apply);
    }

    private void apply(StagedOperation operation) {
        FileActions streamed = operation.streamed();
        if (!streamed.isEmpty()) {
            checkArgument(!streamed.has(AddFile.class), "Only removes can be streamed beside other operations");
            Set<String> cancelled = added.values().stream()
                    .map(AddFile::path)
                    .filter(streamed::touches)
                    .map(LogPaths::key)
                    .collect(toImmutableSet());
            cancelled.forEach(added::remove);
            manyRemoved.add(new ManyRemoved(streamed, cancelled));
        }
        operation.actions(RemoveFile.class).forEach(file -> {
            if (added.remove(LogPaths.key(file.path())) == null) {
                removed.add(file);
            }
        });
        for (Action action : operation.actions()) {
            switch (action) {
                case AddFile file -> added.put(LogPaths.key(file.path()), file);
                case Metadata newer -> metadata = Optional.of(newer);
                case RemoveFile _, ChangeFile _ -> {}
                default -> throw new IllegalArgumentException("Not a change of rows: " + action);
            }
        }
        changeFiles = operation.actions(ChangeFile.class).toList();
    }

    StagedFiles files() {
        FileKeys held = new FileKeys();
        removed.forEach(file -> held.add(file.path(), Optional.empty()));
        List<FileKeys> ended = new ArrayList<>(List.of(held));
        manyRemoved.forEach(many -> ended.add(many.removals().paths()));
        List<LiveChunk> chunks = new ArrayList<>();
        ChunkBuilder builder = new ChunkBuilder(files -> chunks.add(new LiveChunk(new FileChunk(files))));
        added.values().forEach(builder::add);
        builder.flush();
        return new StagedFiles(ended, chunks);
    }

    StagedOperation operation() {
        List<Action> actions = ImmutableList.<Action>builder()
                .addAll(metadata.stream().toList())
                .addAll(removed)
                .addAll(added.values())
                .addAll(changeFiles)
                .build();
        FileActions streamed = FileActions.of(consumer -> manyRemoved.forEach(many -> many.removals()
                .forEachBatch(batch ->
                        consumer.accept(batch.stream().filter(many::counts).toList()))));
        return new StagedOperation(
                describe(removed.size() + streamed.removed().count()),
                operations.stream()
                        .flatMap(operation -> operation.reads().stream())
                        .toList(),
                actions,
                streamed);
    }

    private Operation describe(long removedFiles) {
        List<Operation> statements = operations.stream()
                .map(StagedOperation::operation)
                .filter(operation -> operation.kind() != OperationKind.TRANSACTION)
                .toList();
        if (statements.size() == 1) {
            return statements.getFirst();
        }
        Operation append = Operation.append();
        if (statements.stream()
                .allMatch(operation -> operation.kind() == append.kind()
                        && operation.parameters().equals(append.parameters()))) {
            return append.withOutputMetrics(List.copyOf(added.values())).withMetric("numStatements", statements.size());
        }
        Map<String, Long> rows = new LinkedHashMap<>();
        statements.forEach(operation -> operation.metrics().forEach((name, value) -> {
            if (name.contains("Rows")) {
                rows.merge(name, value, Long::sum);
            }
        }));
        Map<String, Long> kinds = statements.stream()
                .collect(groupingBy(operation -> operation.kind().historyName(), TreeMap::new, counting()));
        return new Operation(OperationKind.TRANSACTION, Map.of(), rows)
                .withParameter("statements", LogJson.MAPPER.valueToTree(kinds).toString())
                .withMetric("numStatements", statements.size())
                .withMetric("numAddedFiles", added.size())
                .withMetric("numRemovedFiles", removedFiles)
                .withMetric("numAddedChangeFiles", changeFiles.size());
    }
}
