package dev.sluice.plugin.procedure.optimize;

import com.google.inject.Inject;
import dev.sluice.datafile.index.IndexDefinitions;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.optimizeprocedure.index.IndexMaintenance;
import io.airlift.log.Logger;

/** Merges a table's index segments after a rewrite, which has made many of their entries useless. */
final class IndexMerges {
    private static final Logger LOG = Logger.get(IndexMerges.class);

    private final Snapshots snapshots;
    private final IndexMaintenance indexes;

    @Inject
    IndexMerges(Snapshots snapshots, IndexMaintenance indexes) {
        this.snapshots = snapshots;
        this.indexes = indexes;
    }

    /** Never fails, since the rewrite is committed. */
    void afterRewriteOf(Snapshot read) {
        if (IndexDefinitions.of(read.header()).isEmpty()) {
            return;
        }
        try {
            indexes.merge(snapshots.latest(read.storage()));
        } catch (RuntimeException e) {
            LOG.warn(
                    e,
                    "The index segments of %s were not merged",
                    read.storage().root());
        }
    }
}
