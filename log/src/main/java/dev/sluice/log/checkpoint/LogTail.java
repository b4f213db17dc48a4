package dev.sluice.log.checkpoint;

import dev.sluice.log.replay.SegmentFinder;
import dev.sluice.log.segment.Checkpoint;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogSegment;
import dev.sluice.log.snapshot.Snapshot;

/** The commits that a reader must replay after a version's newest checkpoint. */
public record LogTail(long commits, long bytes) {
    /** One large commit costs a reader as much as many small ones. */
    private static final long MAX_BYTES = 16L << 20;

    public static LogTail of(Snapshot snapshot) {
        LogSegment segment =
                SegmentFinder.find(snapshot.table(), snapshot.version()).segment();
        return new LogTail(
                snapshot.version()
                        - segment.checkpoint().map(Checkpoint::version).orElse(-1L),
                segment.deltas().stream().mapToLong(LogFile::size).sum());
    }

    boolean needsCheckpoint(long interval, long version) {
        // Version 0 does not count towards the interval.
        return Math.min(commits, version) >= interval || bytes > MAX_BYTES;
    }
}
