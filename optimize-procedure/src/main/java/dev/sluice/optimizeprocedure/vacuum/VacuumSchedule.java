package dev.sluice.optimizeprocedure.vacuum;

import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.optimizeprocedure.retention.LastVacuum;
import dev.sluice.optimizeprocedure.retention.RetainedVersions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** Tells from the log alone whether a vacuum would be worth its listing. */
public final class VacuumSchedule {
    private static final Duration INTERVAL = Duration.ofDays(1);
    private static final int MAX_COMMITS_READ = 100;

    private VacuumSchedule() {}

    public static boolean isDue(Snapshot latest, Duration retention, Job job) {
        TableFolder folder = TableFolder.of(latest);
        long now = folder.now();
        Optional<LastVacuum> last = LastVacuum.read(latest);
        long idle = now - last.map(LastVacuum::endedMillis).orElse(0L);
        if (idle < Math.min(INTERVAL.toMillis(), retention.toMillis())) {
            return false;
        }
        if (last.filter(LastVacuum::leftSome).isPresent() && idle >= INTERVAL.toMillis()) {
            return true;
        }
        long covered = LastVacuum.coveredVersion(latest);
        long cutoffVersion =
                RetainedVersions.since(latest, now - retention.toMillis(), job).cutoffVersion();
        if (cutoffVersion <= covered) {
            return false;
        }
        List<LogFile> commits = List.copyOf(
                latest.table().log().list(covered + 1, cutoffVersion).commits().values());
        if (commits.size() < cutoffVersion - covered || commits.size() > MAX_COMMITS_READ) {
            return true;
        }
        AtomicBoolean retired = new AtomicBoolean();
        RetainedVersions.forEachRetiredPath(folder, commits, job, _ -> retired.set(true));
        return retired.get();
    }
}
