package dev.sluice.log.snapshot;

import com.google.common.collect.ImmutableSortedMap;
import dev.sluice.log.segment.LogFile;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;

/** What the versions share that were advanced from one reading of a log. */
public final class Lineage {
    /** Bounds how long a new time of an old commit's file goes unnoticed. */
    private static final Duration LANDMARK_LIFE = Duration.ofMinutes(10);

    private volatile Landmarks landmarks = new Landmarks(ImmutableSortedMap.of(), Instant.EPOCH);

    private record Landmarks(NavigableMap<Long, LogFile> commits, Instant listed) {}

    Lineage() {}

    /** @param commits some whose files a listing of the whole log has just shown to be younger than all before them */
    public void setLandmarks(NavigableMap<Long, LogFile> commits, Instant now) {
        landmarks = new Landmarks(commits, now);
    }

    /** The last of them up to a version. No time of a later version depends on a commit before it. */
    public Optional<LogFile> landmark(long version, Instant now) {
        Landmarks known = landmarks;
        return Optional.ofNullable(known.commits().floorEntry(version))
                .filter(_ -> now.isBefore(known.listed().plus(LANDMARK_LIFE)))
                .map(Map.Entry::getValue);
    }
}
