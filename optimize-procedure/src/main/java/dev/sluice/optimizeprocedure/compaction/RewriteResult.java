package dev.sluice.optimizeprocedure.compaction;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_WRITE;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.bounds.StatisticsDecoder;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.transaction.Operation;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.optimizeprocedure.clustering.LiquidClustering;
import io.trino.spi.TrinoException;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.ToLongFunction;

/** The files that a rewrite replaced and those that it wrote, as a commit. */
public record RewriteResult(TableHeader header, Goal goal, List<FileGroup> replaced, Written written) {
    public static final String REMOVED_FILES = "num_removed_files";

    /** Fails unless each partition has exactly as many rows as before. */
    public void check() {
        Map<Partition, Long> before = new HashMap<>();
        Map<Partition, Long> after = new HashMap<>();
        replaced.forEach(group -> before.merge(group.partition(), group.liveRows(), Long::sum));
        written.files()
                .forEach(file ->
                        after.merge(Partition.of(header.schema(), file.partitionValues()), rowCount(file), Long::sum));
        for (Partition partition : Sets.union(before.keySet(), after.keySet())) {
            checkRows(partition, before.getOrDefault(partition, 0L), after.getOrDefault(partition, 0L));
        }
    }

    static long rowCount(AddFile written) {
        return StatisticsDecoder.rowCount(written.stats().orElseThrow());
    }

    static void checkRows(Partition partition, long live, long rewritten) {
        if (live != rewritten) {
            throw new TrinoException(
                    SLUICE_BAD_WRITE,
                    "Nothing was committed, because %s rows were written for %s live ones%s"
                            .formatted(
                                    rewritten,
                                    live,
                                    partition.values().isEmpty() ? "" : " in the partition " + partition.values()));
        }
    }

    public StagedOperation staged(InstantSource clock) {
        return StagedOperation.of(operation(), actions(clock.millis()));
    }

    private List<Action> actions(long now) {
        String run = UUID.randomUUID().toString();
        Optional<LiquidClustering> clustering = LiquidClustering.of(header);
        Map<String, String> tags =
                new TreeMap<>(clustering.map(keys -> keys.tags(run)).orElse(Map.of()));
        tags.put(
                RunMark.TAG,
                new RunMark(run, goal.targetBytes(), goal.arrangement().fingerprint()).toJson());
        ImmutableList.Builder<Action> actions = ImmutableList.builder();
        for (FileGroup group : replaced) {
            Map<String, String> partitionValues = group.partition().withNulls(header.schema());
            group.files().forEach(file -> actions.add(file.remove(partitionValues, now)));
        }
        written.files()
                .forEach(file -> actions.add(
                        file.withDataChange(false).withLabels(tags, clustering.map(_ -> LiquidClustering.PROVIDER))));
        return actions.build();
    }

    /** The entry in the history, under the names that Spark gives its own. */
    private Operation operation() {
        Optional<LiquidClustering> clustering = LiquidClustering.of(header);
        List<String> keys = goal.arrangement().keys().stream()
                .map(key -> key.term(header.schema()))
                .toList();
        boolean isSort =
                goal.arrangement().withinFiles().equals(goal.arrangement().keys())
                        && goal.arrangement().dimensions().size() == 1;
        String keysAsJson = LogJson.toText(keys);
        Operation operation = new Operation(OperationKind.OPTIMIZE)
                .withParameter("auto", Boolean.toString(goal.scope() == Goal.Scope.AFTER_WRITE))
                .withParameter(
                        "clusterBy",
                        clustering.map(LiquidClustering::keysAsJson).orElse("[]"))
                .withParameter("zOrderBy", clustering.isPresent() || isSort ? "[]" : keysAsJson)
                .withMetric("numRemovedFiles", sum(_ -> 1))
                .withMetric("numRemovedBytes", sum(SourceFile::size))
                .withMetric("numAddedFiles", written.files().size())
                .withMetric("numAddedBytes", addedBytes())
                .withMetric(
                        "numDeletionVectorsRemoved",
                        sum(file -> file.deletionVector().isPresent() ? 1 : 0));
        return isSort && clustering.isEmpty() ? operation.withParameter("sortedBy", keysAsJson) : operation;
    }

    public Map<String, Long> metrics() {
        return ImmutableMap.<String, Long>builder()
                .put("num_partitions", (long) replaced.size())
                .put(REMOVED_FILES, sum(_ -> 1))
                .put("num_added_files", (long) written.files().size())
                .put("removed_files_size", sum(SourceFile::size))
                .put("added_files_size", addedBytes())
                .put("num_rewritten_rows", sum(SourceFile::liveRows))
                .put("num_purged_rows", sum(SourceFile::deletedRows))
                .put("spilled_size", written.spilledBytes())
                .buildOrThrow();
    }

    private long addedBytes() {
        return written.files().stream().mapToLong(AddFile::size).sum();
    }

    private long sum(ToLongFunction<SourceFile> measure) {
        return replaced.stream()
                .flatMap(group -> group.files().stream())
                .mapToLong(measure)
                .sum();
    }
}
