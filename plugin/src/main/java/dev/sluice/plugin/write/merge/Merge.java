package dev.sluice.plugin.write.merge;

import dev.sluice.datafile.column.RowTracking;
import dev.sluice.plugin.handle.TargetScan;
import dev.sluice.plugin.write.Destination;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A running {@code UPDATE}, {@code DELETE} or {@code MERGE}.
 *
 *
 * @param destination with the exact types
 * @param assignments the columns that each update clause sets, by the clause's number
 */
public record Merge(
        TargetScan target,
        Destination destination,
        Map<Integer, Set<String>> assignments,
        boolean appendOnly,
        boolean deletionVectors,
        boolean changeFeed,
        Optional<RowTracking> tracking)
        implements ConnectorMergeTableHandle {
    @Override
    public ConnectorTableHandle getTableHandle() {
        return target;
    }
}
