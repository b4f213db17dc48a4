package dev.sluice.optimizeprocedure.compaction;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.schema.TypeWidening;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.optimizeprocedure.clustering.Arrangement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/** Writes files anew for another definition of the same columns. Rows keep their values, their ids and their order. */
public record Reformat(Workbench bench, Snapshot read, TableHeader wanted, long targetBytes) {
    /**
     * Returns the actions that replace the chosen files.
     *
     * @param owner is given each new file as soon as it is written
     */
    public List<Action> run(Predicate<AddFile> chosen, Consumer<List<AddFile>> owner, BooleanSupplier cancelled) {
        Goal goal = Goal.of(wanted, Goal.Scope.FULL, targetBytes).rearranged(new Arrangement(List.of(), List.of()));
        Rewrite from = Rewrite.of(read.header(), goal);
        Rewrite to = Rewrite.of(wanted, goal);
        long now = read.table().clock().millis();
        List<Action> actions = new ArrayList<>();
        for (FileGroup stored : bench.withRowCounts(groups(chosen))) {
            FileGroup group = new FileGroup(respelled(stored.partition()), stored.files());
            Written written = new GroupRewriter(bench, to, group, new GroupReader(bench, from, stored)).run(cancelled);
            owner.accept(written.files());
            RewriteResult.checkRows(
                    stored.partition(),
                    stored.liveRows(),
                    written.files().stream().mapToLong(RewriteResult::rowCount).sum());
            Map<String, String> partitionValues = stored.partition().withNulls(read.schema());
            stored.files().forEach(file -> actions.add(file.remove(partitionValues, now)));
            written.files().forEach(file -> actions.add(file.withDataChange(false)));
        }
        return actions;
    }

    /** A sorted or clustered file stays one of its own, so that it stays as narrow. Others are packed. */
    private List<FileGroup> groups(Predicate<AddFile> chosen) {
        Map<Partition, Queue<SourceFile>> partitions = new ConcurrentHashMap<>();
        read.scanAll(chunk -> {
            IntFunction<AddFile> actions = chunk.files().actions();
            chunk.live().stream().forEach(position -> {
                AddFile file = actions.apply(position);
                if (chosen.test(file)) {
                    partitions
                            .computeIfAbsent(
                                    Partition.of(read.schema(), file.partitionValues()),
                                    _ -> new ConcurrentLinkedQueue<>())
                            .add(SourceFile.of(file, chunk.files().rowCount(position)));
                }
            });
        });
        int filesInGroup = Goal.of(read.header(), Goal.Scope.FULL, targetBytes)
                        .arrangement()
                        .movesRows()
                ? 1
                : Integer.MAX_VALUE;
        List<FileGroup> groups = new ArrayList<>();
        partitions.forEach((partition, files) -> Lists.partition(
                        files.stream()
                                .sorted(Comparator.comparing(SourceFile::modificationTime)
                                        .thenComparing(SourceFile::path))
                                .toList(),
                        filesInGroup)
                .forEach(part -> groups.add(new FileGroup(partition, part))));
        return groups;
    }

    /** The value of a widened column is left to the writer, since its old text may not be one of the new type. */
    private Partition respelled(Partition stored) {
        Map<String, String> values = new HashMap<>();
        Streams.forEachPair(
                read.schema().partitionColumns().stream(),
                wanted.schema().partitionColumns().stream(),
                (before, after) -> {
                    String text = stored.values()
                            .get(before.physicalName(read.schema().mappingMode()));
                    if (text != null && TypeWidening.changes(before).equals(TypeWidening.changes(after))) {
                        values.put(after.physicalName(wanted.schema().mappingMode()), text);
                    }
                });
        return new Partition(values);
    }
}
