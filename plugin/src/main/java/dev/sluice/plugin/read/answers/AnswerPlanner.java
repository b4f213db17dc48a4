package dev.sluice.plugin.read.answers;

import static io.trino.spi.type.BigintType.BIGINT;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.pruning.ColumnFacts;
import dev.sluice.log.pruning.FileColumn;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.pruning.Selection;
import dev.sluice.log.schema.StoredValues;
import dev.sluice.log.snapshot.FileTotals;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.plugin.handle.AnswerColumn;
import dev.sluice.plugin.handle.AnswerTable;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.read.split.AnswerSplit;
import dev.sluice.plugin.read.split.ScanCounts;
import dev.sluice.plugin.read.split.ScanCounts.Count;
import dev.sluice.plugin.read.split.SplitCutter;
import dev.sluice.plugin.transaction.PlannedAnswer;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Works out an aggregation from a snapshot, and opens no data file. One pass adds up what the log knows. If that leaves
 * something open, a second finds the files that can change it. The outcome does not depend on the order of the files.
 */
final class AnswerPlanner {
    private static final int MAX_GROUPS = 100_000;
    private static final int GROUPS_PER_SPLIT = 4096;

    /** Files that are listed in splits, of which most may never be opened. */
    private static final int MAX_OPEN_FILES = 20_000;

    private static final int MAX_OPEN_FILES_OF_GROUP = 2048;

    /** One thread reads a group's files, where a scan would have spread them over the cluster. */
    private static final int MAX_READS_OF_GROUP = 32;

    private static final int FEW_FILES = 4;
    private static final int MIN_FILES_FOR_EACH_READ = 4;
    private static final long FEW_BYTES = 256L << 20;
    private static final int MIN_BYTES_FOR_EACH_READ_OF_GROUP = 32;

    private final Snapshot snapshot;
    private final FilePruner pruner;
    private final AnswerTable aggregation;
    private final SplitCutter cutter;
    private final List<FileColumn> arguments;

    private final Map<List<Object>, Group> groups = new HashMap<>();
    private final ScanCounts counts = new ScanCounts();
    private FileTotals selected = FileTotals.EMPTY;
    private int openFiles;
    private volatile boolean declined;

    private interface FileVisitor {
        void visit(Group group, FileChunk files, List<ColumnFacts> arguments, int file);
    }

    private AnswerPlanner(Snapshot snapshot, AnswerTable aggregation, SplitCutter cutter) {
        this.snapshot = snapshot;
        this.pruner = aggregation.table().pruner(snapshot.storage(), Optional.empty());
        this.aggregation = aggregation;
        this.cutter = cutter;
        this.arguments = aggregation.aggregates().stream()
                .flatMap(aggregate -> aggregate.argument().stream())
                .map(SluiceColumn::fileColumn)
                .toList();
    }

    /** Empty where a scan would do as well. */
    static Optional<PlannedAnswer> plan(Snapshot snapshot, AnswerTable aggregation, SplitCutter cutter) {
        return fromChecksum(snapshot, aggregation).or(() -> new AnswerPlanner(snapshot, aggregation, cutter).plan());
    }

    /** The count of all rows needs no file list where the version's checksum has it. */
    private static Optional<PlannedAnswer> fromChecksum(Snapshot snapshot, AnswerTable aggregation) {
        return snapshot.recordedCounts()
                .filter(_ -> aggregation.groupBy().isEmpty()
                        && aggregation.aggregates().equals(List.of(AnswerColumn.ROW_COUNT))
                        && aggregation.table().predicate().isAll())
                .map(recorded -> {
                    ScanCounts counts = new ScanCounts();
                    counts.add(Count.FILES_IN_SNAPSHOT, recorded.files());
                    counts.add(Count.FILES_ANSWERED_FROM_LOG, recorded.files());
                    Block rows =
                            TypeUtils.writeNativeValue(BIGINT, recorded.rows().orElseThrow());
                    return new PlannedAnswer(List.of(new AnswerSplit(List.of(rows), List.of())), 1, counts.toMetrics());
                });
    }

    private Optional<PlannedAnswer> plan() {
        if (aggregation.groupBy().isEmpty()) {
            groups.put(List.of(), new Group(List.of(), aggregation.aggregates()));
        }
        counts.addUnread(forEachFile(this::count, Group::add));
        if (!declined && !groups.values().stream().allMatch(Group::isSettled)) {
            forEachFile(_ -> {}, this::keepIfOpen);
        }
        if (declined || !readsLittle()) {
            return Optional.empty();
        }
        counts.add(Count.FILES_ANSWERED_FROM_LOG, selected.files() - openFiles);
        counts.add(Count.FILES_SELECTED, openFiles);
        return Optional.of(new PlannedAnswer(splits(), groups.size(), counts.toMetrics()));
    }

    private synchronized void count(Selection selection) {
        counts.add(Count.FILES_IN_SNAPSHOT, selection.chunk().liveCount());
        counts.addPruned(selection);
        selected = selected.plus(FileTotals.of(selection.chunk().files(), selection.positions()));
    }

    private void keepIfOpen(Group group, FileChunk files, List<ColumnFacts> facts, int file) {
        if (group.keepIfOpen(files, facts, file, cutter)) {
            openFiles++;
            if (openFiles > MAX_OPEN_FILES
                    || group.openFiles().size() > MAX_OPEN_FILES_OF_GROUP
                    || group.expectedFiles() > MAX_READS_OF_GROUP) {
                declined = true;
            }
        }
    }

    private boolean readsLittle() {
        long files = groups.values().stream().mapToLong(Group::expectedFiles).sum();
        long longest =
                groups.values().stream().mapToLong(Group::expectedBytes).max().orElse(0);
        return files == 0
                || (files < selected.files()
                        && files <= Math.max(FEW_FILES, selected.files() / MIN_FILES_FOR_EACH_READ)
                        && longest <= Math.max(FEW_BYTES, selected.bytes() / MIN_BYTES_FOR_EACH_READ_OF_GROUP));
    }

    /** Returns how many files were left unread. */
    @CanIgnoreReturnValue
    private long forEachFile(Consumer<Selection> onChunk, FileVisitor visitor) {
        return snapshot.scanWhile(pruner, selection -> {
                    onChunk.accept(selection);
                    if (selection.count() > 0 && !declined) {
                        visit(selection, factsOfArguments(selection.chunk()), visitor);
                    }
                    return !declined;
                })
                .orElse(0);
    }

    private List<ColumnFacts> factsOfArguments(LiveChunk chunk) {
        Iterator<ColumnFacts> facts = ColumnFacts.of(chunk, arguments).iterator();
        return aggregation.aggregates().stream()
                .map(aggregate -> aggregate.argument().isPresent() ? facts.next() : null)
                .toList();
    }

    private synchronized void visit(Selection selection, List<ColumnFacts> facts, FileVisitor visitor) {
        FileChunk files = selection.chunk().files();
        Group[] ofPartition = new Group[files.partitions().count()];
        BitSet positions = selection.positions();
        for (int file = positions.nextSetBit(0); file >= 0 && !declined; file = positions.nextSetBit(file + 1)) {
            int partition = files.partitions().partitionOf(file);
            if (ofPartition[partition] == null) {
                ofPartition[partition] = groupOf(files, partition);
            }
            visitor.visit(ofPartition[partition], files, facts, file);
        }
    }

    /** By the values as Trino sees them, since several texts can mean one. */
    private Group groupOf(FileChunk files, int partition) {
        List<Object> key = aggregation.groupBy().stream()
                .map(column -> StoredValues.toTrino(column.type(), files.partitionValue(column.ref(), partition)))
                .toList();
        Group group = groups.computeIfAbsent(key, _ -> new Group(key, aggregation.aggregates()));
        if (groups.size() > MAX_GROUPS) {
            declined = true;
        }
        return group;
    }

    private List<AnswerSplit> splits() {
        List<AnswerSplit> splits = new ArrayList<>();
        List<Group> settled = new ArrayList<>();
        for (Group group : groups.values()) {
            if (group.openFiles().isEmpty()) {
                settled.add(group);
            } else {
                splits.add(new AnswerSplit(columns(List.of(group)), List.copyOf(group.openFiles())));
            }
        }
        Lists.partition(settled, GROUPS_PER_SPLIT)
                .forEach(rows -> splits.add(new AnswerSplit(columns(rows), List.of())));
        return List.copyOf(splits);
    }

    private List<Block> columns(List<Group> rows) {
        List<Type> types = Stream.concat(
                        aggregation.groupBy().stream().map(SluiceColumn::type),
                        aggregation.aggregates().stream().map(AnswerColumn::type))
                .toList();
        return IntStream.range(0, types.size())
                .mapToObj(column -> {
                    BlockBuilder values = types.get(column).createBlockBuilder(null, rows.size());
                    rows.forEach(row -> TypeUtils.writeNativeValue(types.get(column), values, row.known(column)));
                    return values.build();
                })
                .toList();
    }
}
