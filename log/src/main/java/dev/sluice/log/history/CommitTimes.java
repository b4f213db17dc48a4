package dev.sluice.log.history;

import static java.util.Objects.requireNonNull;

import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.replay.LoggedCommit;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.table.DeltaTable;
import java.time.Instant;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The one time of each version, for all that shows a time or takes one: its in-commit timestamp where the table has
 * them, else the time of its file. The times rise strictly, so each leads back to its version.
 */
public final class CommitTimes {
    /** About one page of a listing. */
    private static final int COMMITS_PER_LANDMARK = 500;

    private final DeltaTable table;
    private final LogListing listing;
    private final long firstStamped;
    private final NavigableMap<Long, LogFile> commits;
    private final NavigableMap<Long, Long> fileTimes = new TreeMap<>();

    /**
     * @param latest decides which clock counts, also for earlier versions
     * @param fromVersion the first whose time is wanted
     */
    public CommitTimes(Snapshot latest, long fromVersion) {
        this.table = latest.table();
        this.firstStamped = firstStampedVersion(latest.header());
        Instant now = table.clock().instant();
        // A file's time depends on all before it, back to a landmark.
        Optional<LogListing> part = fromVersion >= firstStamped
                ? Optional.of(table.log().list(fromVersion, latest.version()))
                : latest.lineage().landmark(fromVersion, now).flatMap(landmark -> listFrom(landmark, latest.version()));
        this.listing = part.orElseGet(() -> table.log().list(0, latest.version()));
        this.commits = listing.commits();
        // File times may be equal or fall, so each is raised to at least a millisecond past the one before.
        NavigableMap<Long, LogFile> landmarks = new TreeMap<>();
        long nextLandmark = COMMITS_PER_LANDMARK;
        long time = Long.MIN_VALUE;
        for (LogFile commit : commits.headMap(firstStamped, false).values()) {
            time = Math.max(time + 1, commit.modifiedMillis());
            fileTimes.put(commit.version(), time);
            if (commit.version() >= nextLandmark && time == commit.modifiedMillis()) {
                landmarks.put(commit.version(), commit);
                nextLandmark = commit.version() + COMMITS_PER_LANDMARK;
            }
        }
        if (part.isEmpty()) {
            latest.lineage().setLandmarks(landmarks, now);
        }
        Map.Entry<Long, LogFile> stamped = commits.ceilingEntry(firstStamped);
        if (stamped != null && !fileTimes.isEmpty()) {
            LoggedCommit.read(table, stamped.getValue())
                    .info()
                    .inCommitTimestamp()
                    .ifPresent(this::keepBefore);
        }
    }

    private Optional<LogListing> listFrom(LogFile landmark, long toVersion) {
        return Optional.of(table.log().list(landmark.version(), toVersion))
                .filter(listed -> listed.fileOf(landmark.version())
                        .filter(landmark::looksLike)
                        .isPresent());
    }

    private static long firstStampedVersion(TableHeader header) {
        return header.hasInCommitTimestamps()
                ? header.configuration()
                        .number(TableConfiguration.IN_COMMIT_TIMESTAMPS_SINCE_VERSION)
                        .orElse(0L)
                : Long.MAX_VALUE;
    }

    /** In a table that was copied, the files are younger than the timestamps that follow them. */
    private void keepBefore(long firstTimestamp) {
        long next = firstTimestamp;
        for (Map.Entry<Long, Long> time : fileTimes.descendingMap().entrySet()) {
            next = Math.min(next - 1, time.getValue());
            time.setValue(next);
        }
    }

    LogListing listing() {
        return listing;
    }

    /** Those that are in the log, from the first that was asked for or earlier. */
    public NavigableMap<Long, LogFile> commits() {
        return commits;
    }

    /** In milliseconds since the epoch. A commit that lacks its timestamp still shows a time, though it cannot be found by one. */
    public long of(LoggedCommit commit) {
        Long fileTime = fileTimes.get(commit.version());
        return fileTime != null
                ? fileTime
                : commit.info()
                        .inCommitTimestamp()
                        .orElseGet(() ->
                                requireNonNull(commits.get(commit.version())).modifiedMillis());
    }

    /** Reads the commit only if its time is in it. */
    long of(LogFile commit) {
        Long fileTime = fileTimes.get(commit.version());
        return fileTime != null ? fileTime : LoggedCommit.read(table, commit).requiredInCommitTimestamp(table);
    }
}
