package dev.sluice.plugin.procedure.maintain;

import com.google.common.collect.Maps;
import dev.sluice.log.checkpoint.CheckpointScheduler;
import dev.sluice.log.checkpoint.LogTail;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.optimizeprocedure.compaction.OptimizeSurvey;
import dev.sluice.optimizeprocedure.health.Remedy;
import dev.sluice.optimizeprocedure.health.TableHealth;
import dev.sluice.optimizeprocedure.index.IndexMaintenance;
import dev.sluice.plugin.procedure.optimize.Compactions;
import dev.sluice.plugin.procedure.vacuum.Vacuums;
import io.trino.spi.connector.ConnectorSession;
import java.util.Map;
import java.util.Optional;

/** Finds out what a table needs, by the tests that the procedures themselves apply. */
record HealthSurvey(
        Compactions compactions, IndexMaintenance indexes, Vacuums vacuums, CheckpointScheduler checkpoints) {
    TableHealth of(ConnectorSession session, Snapshot latest) {
        OptimizeSurvey files = compactions.survey(session, latest);
        LogTail tail = LogTail.of(latest);
        Optional<Long> unindexed =
                indexes.coverage(latest).isEmpty() ? Optional.empty() : Optional.of(indexes.unindexedFiles(latest));
        Map<Remedy, Boolean> due = Map.of(
                Remedy.OPTIMIZE, files.filesToOptimize() > 0 && Compactions.canRewrite(latest),
                Remedy.BUILD_INDEX, unindexed.orElse(0L) > 0,
                Remedy.MAINTAIN, indexes.isMergeDue(latest),
                Remedy.VACUUM, vacuums.isDue(session, latest),
                Remedy.CHECKPOINT, checkpoints.isOverdue(latest.header(), tail));
        return new TableHealth(
                latest.version(),
                files.files(),
                files.bytes(),
                files.smallFiles(),
                files.deletedRows(),
                tail.commits(),
                files.unclusteredBytes().stream()
                        .mapToObj(bytes -> TableHealth.share(bytes, files.bytes()))
                        .findAny(),
                unindexed.map(count -> TableHealth.share(count, files.files())),
                Maps.filterValues(due, isDue -> isDue).keySet());
    }
}
