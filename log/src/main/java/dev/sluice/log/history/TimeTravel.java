package dev.sluice.log.history;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_VERSION_NOT_FOUND;

import dev.sluice.log.lists.MoreLists;
import dev.sluice.log.segment.DamagedLogException;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.Snapshot;
import io.trino.spi.TrinoException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** Finds the version that was current at an instant. */
public final class TimeTravel {
    private TimeTravel() {}

    /** The last version at or before the instant. */
    public static long versionAt(Snapshot latest, Instant instant) {
        CommitTimes times = new CommitTimes(latest, 0);
        long earliest = times.listing().earliestVersion().orElse(0);
        OptionalLong found = find(latest, times, instant);
        if (found.orElse(-1) >= earliest) {
            return found.getAsLong();
        }
        Map.Entry<Long, LogFile> first = times.commits().ceilingEntry(earliest);
        throw new TrinoException(
                SLUICE_VERSION_NOT_FOUND,
                first == null
                        ? "The log has no version at or before %s: no commit is left to tell a time, and the latest version is %s"
                                .formatted(instant, latest.version())
                        : "The log has no version at or before %s: the earliest is %s, made at %s, and the latest is %s"
                                .formatted(
                                        instant,
                                        first.getKey(),
                                        Instant.ofEpochMilli(times.of(first.getValue())),
                                        latest.version()));
    }

    /** The version after which all commits are later than the instant; -1 if the table was created after it. */
    public static long lastVersionBy(Snapshot latest, Instant instant) {
        CommitTimes times = new CommitTimes(latest, 0);
        // Without the first commit, nothing tells how many later ones were cleaned up, and the other search says so.
        return find(latest, times, instant)
                .orElseGet(() -> times.commits().containsKey(0L) ? -1 : versionAt(latest, instant));
    }

    /** The last commit at or before the instant, even if its version can no longer be read. */
    public static OptionalLong findCommitAt(Snapshot latest, Instant instant) {
        return find(latest, new CommitTimes(latest, 0), instant);
    }

    private static OptionalLong find(Snapshot latest, CommitTimes times, Instant instant) {
        List<LogFile> commits = List.copyOf(times.commits().values());
        long millis = instant.toEpochMilli();
        int before = MoreLists.countWhile(commits, commit -> times.of(commit) <= millis);
        if (before == 0) {
            return OptionalLong.empty();
        }
        LogFile found = commits.get(before - 1);
        // With the next commit missing, nothing says that it was not the current one.
        if (found.version() < latest.version()
                && !times.commits().containsKey(found.version() + 1)
                && times.of(found) < millis) {
            throw DamagedLogException.gap(latest.storage(), found.version() + 1);
        }
        return OptionalLong.of(found.version());
    }
}
