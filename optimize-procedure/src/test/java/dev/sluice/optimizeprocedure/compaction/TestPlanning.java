package dev.sluice.optimizeprocedure.compaction;

import static dev.sluice.log.features.TableConfiguration.APPEND_ONLY;
import static dev.sluice.log.features.TableConfiguration.DELETION_VECTORS;
import static dev.sluice.optimizeprocedure.testing.MemoryLake.assertFails;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.spi.type.BigintType.BIGINT;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.sluice.datafile.sort.OrderColumn;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.pruning.FileColumn;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.optimizeprocedure.clustering.Arrangement;
import dev.sluice.optimizeprocedure.clustering.LiquidClustering;
import dev.sluice.optimizeprocedure.testing.MemoryLake;
import dev.sluice.optimizeprocedure.testing.MemoryTable;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which files a rewrite takes, how it divides them and what it commits, all of which the log alone decides. */
final class TestPlanning {
    private static final long TARGET = 10_000;
    private static final long SMALL = TARGET / 2;
    private static final long ROWS = 100;
    private static final DeltaField P = new DeltaField("p", DeltaPrimitive.LONG);
    private static final DeltaStruct COLUMNS = new DeltaStruct(List.of(new DeltaField("id", DeltaPrimitive.LONG), P));
    private static final List<OrderColumn> BY_ID = List.of(OrderColumn.ascending(List.of("id")));

    private final MemoryLake lake = new MemoryLake();
    private final MemoryTable table = lake.table("t");
    private long age;

    @BeforeEach
    void create() {
        table.define(COLUMNS, List.of("p"), DELETION_VECTORS, "true");
    }

    /** The name's first character is the partition, and each file is younger than the one before. */
    private AddFile file(String name, long size) {
        Map<String, String> partition =
                table.header().metadata().partitionColumns().isEmpty() ? Map.of() : Map.of("p", name.substring(0, 1));
        return AddFile.written(name, partition, size, age++, "{\"numRecords\":%s}".formatted(ROWS));
    }

    private static AddFile deleted(AddFile file, long rows) {
        return file.withDeletionVector(new DeletionVectorDescriptor("i", "inline", OptionalInt.empty(), 1, rows), ROWS);
    }

    private Goal goal(Goal.Scope scope) {
        return Goal.of(table.header(), scope, TARGET);
    }

    private FileSelection select(Goal goal) {
        return FileSelection.of(table.latest(), goal, _ -> true);
    }

    private List<String> taken(Goal goal) {
        FileSelection selection = select(goal);
        List<String> names = names(selection.all());
        assertThat(selection.fileCount()).isEqualTo(names.size());
        return names;
    }

    private static List<String> names(List<FileGroup> groups) {
        return groups.stream()
                .flatMap(group -> group.files().stream())
                .map(SourceFile::path)
                .toList();
    }

    private StagedOperation rewrite(Goal goal, AddFile... written) {
        return new RewriteResult(table.header(), goal, select(goal).all(), new Written(List.of(written), 0))
                .staged(table.table().clock());
    }

    private void optimize(Goal goal, AddFile... written) {
        table.publish(Optional.of(table.latest()), rewrite(goal, written));
    }

    @ParameterizedTest
    @CsvSource({
        "AFTER_WRITE, 1b 1a",
        "ROUTINE, 1b 1a 4many",
        "DUE, 1b 1a 3few 4many",
        "REARRANGE, 1b 1a 2lone 3few 4many",
        "FULL, 1b 1a 1large 2lone 3few 4many"
    })
    void eachScopeTakesItsFilesInTheOrderOfTheirWriting(Goal.Scope scope, String expected) {
        assertThat(taken(goal(scope))).isEmpty();
        table.commit(
                file("1b", 1),
                file("1a", SMALL),
                file("1large", SMALL + 1),
                file("2lone", 1),
                deleted(file("3few", TARGET), 5),
                deleted(file("4many", TARGET), 6));

        assertThat(taken(goal(scope))).containsExactly(expected.split(" "));
    }

    @Test
    void thresholdsAndFiltersNarrowIt() {
        table.commit(file("1a", 10), file("1b", 10), file("1c", 99), file("2a", 10), file("2b", 10));
        Goal goal = goal(Goal.Scope.ROUTINE);

        assertThat(taken(goal.withMinFiles(3))).containsExactly("1a", "1b", "1c");
        assertThat(taken(goal.withSmallBytes(10))).containsExactly("1a", "1b", "2a", "2b");
        assertThat(names(FileSelection.of(table.latest(), goal, new Partition(Map.of("p", "2"))::equals)
                        .all()))
                .containsExactly("2a", "2b");
        FilePruner second = new FilePruner(
                table.table().storage(),
                TupleDomain.withColumnDomains(Map.of(
                        new FileColumn.Partition(table.header().schema().ref(P)), Domain.singleValue(BIGINT, 2L))),
                Optional.empty());
        assertThat(names(FileSelection.matching(table.latest(), goal, second).all()))
                .containsExactly("2a", "2b");
    }

    @Test
    void twoSpellingsOfAValueAreTwoPartitionsButNullHasOne() {
        table.commit(Stream.of(Map.of("p", "1"), Map.of("p", "01"), Map.of("p", ""), Map.<String, String>of())
                .map(values -> AddFile.written("file" + age, values, 1, age++, "{}"))
                .toArray(Action[]::new));

        assertThat(taken(goal(Goal.Scope.DUE))).containsExactly("file2", "file3");
    }

    @Test
    void aBudgetGoesToTheSmallestFilesOfTheFullestPartition() {
        table.commit(
                file("1a", 10), file("1b", 10), file("2large", 500), file("2a", 10), file("2b", 10), file("2c", 10));
        FileSelection selection = select(goal(Goal.Scope.ROUTINE));

        assertThat(names(selection.within(50, 100))).containsExactly("2a", "2b", "2c", "1a", "1b");
        // One file alone would only be copied.
        assertThat(names(selection.within(49, 100))).containsExactly("2a", "2b", "2c");
        assertThat(names(selection.within(1000, 2))).hasSize(2);
    }

    @Test
    void whatOneRunWroteIsLeftAloneUntilSomethingChanges() {
        table.commit(file("1a", 1), file("1b", 1));
        Goal goal = goal(Goal.Scope.DUE);
        optimize(goal, file("1tiny", 1), file("1half", SMALL));
        assertThat(taken(goal)).isEmpty();
        assertThat(taken(goal.withSmallBytes(Long.MAX_VALUE))).isEmpty();
        assertThat(taken(Goal.of(table.header(), Goal.Scope.DUE, 2 * TARGET))).containsExactly("1tiny", "1half");

        table.commit(file("1new", 1));
        assertThat(taken(goal)).containsExactly("1tiny", "1new");
    }

    @Test
    void anOrderIsGivenOnce() {
        table.commit(file("1a", 10 * TARGET));
        Goal sorted = goal(Goal.Scope.DUE)
                .rearranged(Arrangement.sorted(table.header().schema(), BY_ID));
        optimize(sorted, file("1b", TARGET), file("1c", TARGET));
        assertThat(table.info(2).at("/operationParameters/sortedBy").asText()).isEqualTo("[\"id\"]");
        assertThat(taken(sorted)).isEmpty();

        table.commit(file("1new", 1));
        assertThat(taken(sorted)).containsExactly("1b", "1c", "1new");
    }

    @Test
    void aClusteredTableLeavesLargeCubesAndOtherProviders() {
        table.define(COLUMNS, List.of());
        table.commit(table.protocolWith("clustering"), LiquidClustering.domain(BY_ID));
        Map<String, String> sparks = Map.of("ZCUBE_ID", "cube", "ZCUBE_ZORDER_BY", "[\"id\"]");
        table.commit(
                file("spark1", SMALL).withLabels(sparks, Optional.of("liquid")),
                file("spark2", SMALL).withLabels(sparks, Optional.of("liquid")),
                file("other keys", TARGET)
                        .withLabels(Map.of("ZCUBE_ID", "old", "ZCUBE_ZORDER_BY", "[\"p\"]"), Optional.of("liquid")),
                file("foreign", 1).withLabels(Map.of(), Optional.of("other")),
                file("plain", TARGET));

        assertThat(taken(goal(Goal.Scope.DUE))).containsExactly("other keys", "plain");
        assertThat(taken(goal(Goal.Scope.FULL))).containsExactly("spark1", "spark2", "other keys", "plain");
        assertThat(OptimizeSurvey.of(table.latest(), goal(Goal.Scope.DUE)))
                .isEqualTo(new OptimizeSurvey(5, 3 * TARGET + 1, 3, 0, OptionalLong.of(2 * TARGET), 2));

        optimize(goal(Goal.Scope.DUE), file("ours", 1));
        assertThat(table.file("ours").clusteringProvider()).contains("liquid");
        assertThat(taken(goal(Goal.Scope.DUE))).isEmpty();
    }

    @Test
    void theCommitChangesNoRowAndLosesOnlyToAChangeOfItsFiles() {
        table.set(APPEND_ONLY, "true");
        table.commit(deleted(file("1a", 1), 3), file("1b", 1), file("2a", 1), file("2b", 1));
        Snapshot read = table.latest();
        StagedOperation rewrite = rewrite(goal(Goal.Scope.DUE), file("1c", 1), file("2c", 1));
        assertThat(rewrite.onlyRearranges()).isTrue();
        assertThat(rewrite.actions(RemoveFile.class))
                .hasSize(4)
                .allMatch(file -> file.deletionTimestamp().orElseThrow() == lake.now());
        assertThat(rewrite.operation().metrics()).containsEntry("numDeletionVectorsRemoved", 1L);

        table.commit(file("1inserted", 1));
        table.publish(Optional.of(read), rewrite);
        assertThat(table.livePaths()).containsExactly("1c", "1inserted", "2c");

        Snapshot again = table.latest();
        StagedOperation late = rewrite(goal(Goal.Scope.DUE), file("1d", 1));
        table.remove("1inserted");
        assertFails(() -> table.publish(Optional.of(again), late), TRANSACTION_CONFLICT, "same file");
    }

    @Test
    void packingTasksAreNeighboursOfAboutOneSize() {
        table.commit(IntStream.range(0, 100)
                .mapToObj(number -> file("1-" + number, 10 << 20))
                .toArray(Action[]::new));
        Goal goal = Goal.of(table.header(), Goal.Scope.DUE, 256 << 20);
        List<FileGroup> partitions = select(goal).all();

        // Packing reads no file, so it needs no bench.
        List<RewriteTask> tasks = new TaskPlanner(null, Rewrite.of(table.header(), goal), partitions, 1)
                .tasks(partitions.getFirst(), () -> false);
        assertThat(tasks)
                .hasSize(4)
                .allMatch(
                        task -> task.scatter().isEmpty() && task.group().files().size() == 25);
        assertThat(names(Lists.transform(tasks, RewriteTask::group))).isEqualTo(names(partitions));
    }
}
