package dev.sluice.plugin.read.statistics;

import com.google.common.collect.Iterables;
import dev.sluice.log.bounds.ColumnBounds;
import dev.sluice.log.bounds.ColumnSummary;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.pruning.FileScreen;
import dev.sluice.log.pruning.Selection;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.StoredValues;
import dev.sluice.log.schema.TimeOutOfRangeException;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.FileTotals;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import io.trino.spi.statistics.ColumnStatistics;
import io.trino.spi.statistics.DoubleRange;
import io.trino.spi.statistics.Estimate;
import io.trino.spi.statistics.StatsUtil;
import io.trino.spi.statistics.TableStatistics;
import io.trino.spi.type.Type;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The optimizer's statistics, from the same columns of the snapshot that pruning uses. */
final class LogStatistics {
    /** A streamed list larger than this is not read once more just for planning. */
    private static final long MAX_STREAMED_FILES = 50_000;

    /** How many entries of a table that is costly to scan are read for exact figures, before a sample must do. */
    private static final long MAX_EXAMINED_FILES = 16L * Snapshot.FEW_FILES;

    private final List<SluiceColumn> dataColumns;
    private final List<SluiceColumn> partitionColumns;
    private final Map<SluiceColumn, ColumnSummary> summaries = new HashMap<>();
    /** For each value that was seen, how many distinct ones it stands for. */
    private final Map<SluiceColumn, Map<Object, Double>> partitionValues = new HashMap<>();

    private FileTotals totals = FileTotals.EMPTY;
    private long physicalRows;
    private long examinedFiles;
    private double estimatedRows;

    private LogStatistics(Collection<SluiceColumn> columns) {
        dataColumns = columns.stream()
                .filter(column -> column.role() == SluiceColumn.Role.DATA)
                .toList();
        partitionColumns = columns.stream()
                .filter(column -> column.role() == SluiceColumn.Role.PARTITION)
                .toList();
        Iterables.concat(dataColumns, partitionColumns)
                .forEach(column ->
                        summaries.put(column, new ColumnSummary(column.ref().type())));
        partitionColumns.forEach(column -> partitionValues.put(column, new HashMap<>()));
    }

    static TableStatistics of(Snapshot snapshot, SluiceTable table, TypeMapping types) {
        FilePruner pruner = table.pruner(snapshot.storage(), Optional.empty());
        boolean isCostly = snapshot.isCostlyToScan();
        if (!isCostly
                && !snapshot.defersLoad(pruner)
                && !snapshot.tryHoldFiles()
                && snapshot.loadTotals().files() > MAX_STREAMED_FILES) {
            FileTotals totals = snapshot.loadTotals();
            return TableStatistics.builder()
                    .setRowCount(rowCount(totals, (double) totals.rows().orElse(0)))
                    .build();
        }
        Collection<SluiceColumn> columns = table.projected()
                .<Collection<SluiceColumn>>map(Set::copyOf)
                .orElseGet(() -> SluiceColumn.visible(snapshot.schema(), types));
        // A sample would miss the few files of a narrow filter.
        LogStatistics counted = new LogStatistics(columns);
        if ((!isCostly || new FileScreen(List.of(pruner)).isUseful())
                && !snapshot.scanUntil(pruner, selection -> {
                    counted.add(selection, 1);
                    return isCostly && counted.hasSeenMany();
                })) {
            return counted.build();
        }
        LogStatistics sampled = new LogStatistics(columns);
        snapshot.sample(pruner, sampled::add);
        return (sampled.estimatedRows >= counted.estimatedRows ? sampled : counted).build();
    }

    private synchronized boolean hasSeenMany() {
        return totals.files() > Snapshot.FEW_FILES || examinedFiles > MAX_EXAMINED_FILES;
    }

    /** @param weight how many files each of these stands for */
    private void add(Selection selection, double weight) {
        LiveChunk chunk = selection.chunk();
        if (selection.count() > 0) {
            List<ColumnRef> refs = dataColumns.stream().map(SluiceColumn::ref).toList();
            // A whole chunk needs only its summaries, which spares the memory of each file's bounds.
            boolean whole = selection.count() == chunk.files().count();
            add(
                    chunk.files(),
                    selection.positions(),
                    whole ? chunk.dataSummaries(refs) : chunk.dataBounds(refs),
                    weight);
        }
    }

    private synchronized void add(FileChunk files, BitSet positions, List<ColumnBounds> bounds, double weight) {
        FileTotals added = FileTotals.of(files, positions);
        totals = totals.plus(added);
        examinedFiles += files.count();
        estimatedRows += weight * (double) added.rows().orElse(0);
        long[] rowsOfPartition = new long[files.partitions().count()];
        positions.stream()
                .forEach(position -> rowsOfPartition[files.partitions().partitionOf(position)] +=
                        files.rowCount(position).orElse(1));
        physicalRows += LongStream.of(rowsOfPartition).sum();

        for (int index = 0; index < dataColumns.size(); index++) {
            ColumnSummary summary = summaries.get(dataColumns.get(index));
            ColumnBounds column = bounds.get(index);
            IntStream parts =
                    positions.cardinality() == files.count() ? IntStream.of(column.summary()) : positions.stream();
            parts.forEach(position -> summary.add(column, position));
        }
        for (SluiceColumn column : partitionColumns) {
            Set<Object> inChunk = new HashSet<>();
            for (int partition = 0; partition < rowsOfPartition.length; partition++) {
                Object value = rowsOfPartition[partition] == 0 ? null : files.partitionValue(column.ref(), partition);
                if (value == null) {
                    summaries.get(column).addNulls(rowsOfPartition[partition]);
                } else if (inChunk.add(value)) {
                    // A value that two parts of a sample share is common, and stands for no others.
                    partitionValues.get(column).merge(value, weight, (_, _) -> 1.0);
                    summaries.get(column).include(value);
                }
            }
        }
    }

    private synchronized TableStatistics build() {
        TableStatistics.Builder table = TableStatistics.builder().setRowCount(rowCount(totals, estimatedRows));
        summaries.forEach((column, summary) ->
                table.setColumnStatistics(column, physicalRows == 0 ? empty() : describe(column, summary)));
        return table.build();
    }

    private ColumnStatistics describe(SluiceColumn column, ColumnSummary summary) {
        ColumnStatistics.Builder statistics = ColumnStatistics.builder();
        if (totals.rows().isPresent()) {
            summary.nullCount()
                    .ifPresent(nulls ->
                            statistics.setNullsFraction(Estimate.of(Math.min(1, (double) nulls / physicalRows))));
        }
        if (partitionValues.containsKey(column)) {
            statistics.setDistinctValuesCount(Estimate.of(Math.rint(partitionValues.get(column).values().stream()
                    .mapToDouble(Double::doubleValue)
                    .sum())));
        }
        OptionalDouble min = asDouble(column.type(), summary.min());
        OptionalDouble max = asDouble(column.type(), summary.max());
        // False for NaN, which a partition value can be.
        if (min.isPresent() && max.isPresent() && min.getAsDouble() <= max.getAsDouble()) {
            statistics.setRange(new DoubleRange(min.getAsDouble(), max.getAsDouble()));
        }
        return statistics.build();
    }

    private static OptionalDouble asDouble(Type type, Optional<Object> stored) {
        try {
            return stored.map(value -> StatsUtil.toStatsRepresentation(type, StoredValues.toTrino(type, value)))
                    .orElse(OptionalDouble.empty());
        } catch (TimeOutOfRangeException _) {
            // The query may never read that value.
            return OptionalDouble.empty();
        }
    }

    private static ColumnStatistics empty() {
        return ColumnStatistics.builder()
                .setNullsFraction(Estimate.of(1))
                .setDistinctValuesCount(Estimate.zero())
                .setDataSize(Estimate.zero())
                .build();
    }

    private static Estimate rowCount(FileTotals totals, double rows) {
        return totals.rows().isPresent() ? Estimate.of(Math.max(0, Math.rint(rows))) : Estimate.unknown();
    }
}
