package dev.sluice.log.checksum;

import dev.sluice.log.features.TableFeature;
import dev.sluice.log.replay.SegmentFinder;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogSegment;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.table.DeltaTable;
import java.util.stream.Stream;

/** Tells, without reading them, whether a version's files are cheap to load. */
public final class SmallLogs {
    private static final long MAX_BYTES = 2 << 20;

    private SmallLogs() {}

    public static boolean isSmall(DeltaTable table, TableHeader header) {
        LogSegment segment = SegmentFinder.find(table, header.version()).segment();
        // A V2 checkpoint can be small and name any amount of sidecars.
        if (segment.checkpoint().isPresent() && header.supports(TableFeature.V2_CHECKPOINT)) {
            return false;
        }
        return Stream.concat(
                                segment.checkpoint().stream().flatMap(checkpoint -> checkpoint.parts().stream()),
                                segment.deltas().stream())
                        .mapToLong(LogFile::size)
                        .sum()
                <= MAX_BYTES;
    }
}
