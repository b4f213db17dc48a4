package dev.sluice.plugin.read.rewrite;

import dev.sluice.plugin.handle.Scan;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.read.computed.ComputedRows;
import dev.sluice.plugin.read.computed.Formula;
import io.trino.spi.statistics.Estimate;
import io.trino.spi.statistics.TableStatistics;
import java.util.List;

/**
 * A scan that returns a table's aggregates, which it takes from a view.
 *
 * @param table counts as read, so that a conflict is judged as without the view
 * @param groups over the stored rows
 * @param rollsUp whether a group may have any other number of stored rows than one
 */
public record ViewAnswer(SluiceTable table, ComputedRows stored, List<Formula> groups, boolean rollsUp)
        implements Scan {
    /** Trino keeps the estimate that it had of the table's groups. */
    public TableStatistics statistics() {
        return groups.isEmpty()
                ? TableStatistics.builder().setRowCount(Estimate.of(1)).build()
                : TableStatistics.empty();
    }

    @Override
    public String toString() {
        return "%s %s from materialized view %s".formatted(table, rollsUp ? "rolled up" : "answered", stored);
    }
}
