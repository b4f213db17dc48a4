package dev.sluice.plugin.read.paths;

import dev.sluice.log.bounds.ColumnBounds;
import dev.sluice.log.bounds.End;
import dev.sluice.log.pruning.Selection;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.plugin.handle.SluiceTable;
import java.util.List;
import java.util.Optional;

/** Finds in the log that a cast of a path cannot fail: a file has its bounds only if it converts all values. */
final class CastProofs {
    private CastProofs() {}

    /** False also for a large log whose files are not in memory, which a query does not read for this. */
    static boolean convertsAll(Snapshot snapshot, SluiceTable table, ColumnRef cast) {
        return !snapshot.isCostlyToScan()
                && snapshot.tryHoldFiles()
                && !snapshot.scanUntil(
                        table.pruner(snapshot.storage(), Optional.empty()), found -> !allHaveBounds(found, cast));
    }

    private static boolean allHaveBounds(Selection found, ColumnRef cast) {
        if (found.count() == 0) {
            return true;
        }
        ColumnBounds bounds = found.chunk().dataBounds(List.of(cast)).getFirst();
        return found.positions().stream()
                .allMatch(file -> bounds.isRecorded(file, End.LOW) || bounds.isRecorded(file, End.HIGH));
    }
}
