package dev.sluice.plugin.commit;

import dev.sluice.log.checkpoint.CheckpointScheduler;
import dev.sluice.log.snapshot.Snapshots;
import org.weakref.jmx.Managed;

/** The catalog's figures in JMX. */
public record CatalogStatistics(Snapshots snapshots, CheckpointScheduler checkpoints) {
    @Managed
    public long getSnapshotBytes() {
        return snapshots.retainedBytes();
    }

    @Managed
    public long getCheckpointsWritten() {
        return checkpoints.checkpoints().files();
    }

    @Managed
    public long getCheckpointsFailed() {
        return checkpoints.checkpoints().failures();
    }

    @Managed
    public long getChecksumsWritten() {
        return checkpoints.checksums().files();
    }

    @Managed
    public long getChecksumsFailed() {
        return checkpoints.checksums().failures();
    }

    @Managed
    public long getLogFilesDeleted() {
        return checkpoints.cleanups().files();
    }

    @Managed
    public long getLogCleanupsFailed() {
        return checkpoints.cleanups().failures();
    }
}
