package dev.sluice.plugin.write.merge;

import dev.sluice.datafile.column.RowTracking;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.write.Destination;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A running {@code UPDATE}, {@code DELETE} or {@code MERGE}.
 *
 * @param table the target's scan
 * @param destination with the exact types
 * @param assignments the columns that each update clause sets, by the clause's number
 */
public record Merge(
        SluiceTable table,
        Destination destination,
        Map<Integer, Set<String>> assignments,
        boolean appendOnly,
        boolean deletionVectors,
        boolean changeFeed,
        Optional<RowTracking> tracking)
        implements ConnectorMergeTableHandle {
    @Override
    public ConnectorTableHandle getTableHandle() {
        return table;
    }
}
