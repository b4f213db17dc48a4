package dev.sluice.optimizeprocedure.compaction;

import dev.sluice.log.snapshot.FileTotals;
import dev.sluice.log.snapshot.Snapshot;
import java.util.OptionalLong;
import java.util.concurrent.atomic.LongAdder;

/**
 * What a table's files need, judged by its log alone.
 *
 * @param unclusteredBytes empty unless the table has clustering keys
 * @param filesToOptimize those that {@code optimize} without arguments would rewrite
 */
public record OptimizeSurvey(
        long files,
        long bytes,
        long smallFiles,
        long deletedRows,
        OptionalLong unclusteredBytes,
        long filesToOptimize) {
    public static OptimizeSurvey of(Snapshot snapshot, Goal optimize) {
        LongAdder small = new LongAdder();
        LongAdder deleted = new LongAdder();
        snapshot.scanAll(chunk -> chunk.live().stream().forEach(position -> {
            small.add(chunk.files().size(position) <= optimize.smallBytes() ? 1 : 0);
            deleted.add(chunk.files().deletedRowCount(position));
        }));
        FileSelection due = FileSelection.of(snapshot, optimize, _ -> true);
        FileTotals totals = snapshot.loadTotals();
        return new OptimizeSurvey(
                totals.files(), totals.bytes(), small.sum(), deleted.sum(), due.unclusteredBytes(), due.fileCount());
    }
}
