package dev.sluice.plugin.read.statistics;

import dev.sluice.log.snapshot.Snapshot;
import java.util.List;
import java.util.Optional;

/** A change to a table's statistics file. */
interface StatisticsUpdate {
    /** What the file becomes, or empty to leave it. */
    Optional<ExtendedStatistics> apply(Snapshot table, Optional<ExtendedStatistics> current);

    static Optional<ExtendedStatistics> applyAll(
            List<StatisticsUpdate> updates, Snapshot table, Optional<ExtendedStatistics> stored) {
        Optional<ExtendedStatistics> result = stored;
        for (StatisticsUpdate update : updates) {
            Optional<ExtendedStatistics> changed = update.apply(table, result);
            result = changed.isPresent() ? changed : result;
        }
        return result;
    }
}
