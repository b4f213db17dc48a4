package dev.sluice.plugin.write;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import dev.sluice.log.action.AddFile;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.pruning.PartitionPredicate;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.PartitionValues;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.transaction.FileActions;
import dev.sluice.log.transaction.Operation;
import dev.sluice.log.transaction.Read;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.log.transaction.TableRules;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Makes an insert replace the partitions that it writes. A table without partition columns is one partition. */
final class Overwrite {
    private Overwrite() {}

    /** Compares values rather than their text, which writers spell differently. */
    private record Partitions(List<ColumnRef> columns, Set<List<Object>> values) implements PartitionPredicate {
        @Override
        public boolean mayMatch(List<Object> storedValues) {
            return values.contains(storedValues);
        }
    }

    static StagedOperation of(StagedOperation insert, Snapshot read) {
        FilePruner replaced = new FilePruner(
                read.storage(),
                insert.namesFiles() ? TupleDomain.all() : TupleDomain.none(),
                Optional.of(partitionsOf(insert, read.schema())));
        long now = read.table().clock().millis();
        FileActions removals = FileActions.of(consumer -> read.scan(
                replaced,
                selection -> consumer.accept(selection.positions().stream()
                        .mapToObj(position -> selection.chunk().files().removal(position, now))
                        .toList())));
        TableRules.checkRemovals(
                read.header(), insert.kind(), removals.removed().count());
        Operation operation = insert.operation()
                .withParameter("mode", "Overwrite")
                .withMetric("numRemovedFiles", removals.removed().count())
                .withMetric("numRemovedBytes", removals.removed().bytes());
        return StagedOperation.of(operation, insert.actions())
                .readingRows(Stream.concat(insert.reads().stream(), Stream.of(Read.ofAllRows(replaced)))
                        .toList())
                .with(removals);
    }

    private static Partitions partitionsOf(StagedOperation insert, TableSchema schema) {
        List<ColumnRef> columns = schema.partitionRefs();
        return new Partitions(
                columns,
                insert.actions(AddFile.class)
                        .map(file -> columns.stream()
                                .map(column -> PartitionValues.of(column, file.partitionValues(), file.path()))
                                .toList())
                        .collect(toImmutableSet()));
    }
}
