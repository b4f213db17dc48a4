package dev.sluice.optimizeprocedure.retention;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.ChangeFile;
import dev.sluice.log.action.CommitInfo;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.replay.JsonActionReader;
import dev.sluice.log.replay.LoggedCommit;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.job.Job;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/**
 * The versions of a table that were current at or after some time, and the files that they need.
 *
 * @param cutoffVersion the oldest retained version, which is also the last commit before the cut-off; -1 if there is none
 */
public record RetainedVersions(TableFolder folder, long cutoffMillis, long cutoffVersion, Job job) {
    /** Object stores give a file's time in whole seconds. */
    public static final long ROUNDING_MILLIS = 1000;

    private static final ImmutableSet<ActionKind> RETIRING = Sets.immutableEnumSet(ActionKind.REMOVE, ActionKind.CDC);

    public static RetainedVersions since(Snapshot latest, long cutoffMillis, Job job) {
        DeltaTable table = latest.table();
        long cutoffVersion = table.log().list(0, latest.version()).commits().values().stream()
                .filter(commit -> commit.modifiedMillis() >= cutoffMillis - ROUNDING_MILLIS
                        && isRecent(table, commit, cutoffMillis, job))
                .findFirst()
                .map(commit -> commit.version() - 1)
                .orElse(latest.version());
        return new RetainedVersions(new TableFolder(table), cutoffMillis, cutoffVersion, job);
    }

    /** A file's time says little in a table that was copied, so the times that its writer recorded decide. */
    private static boolean isRecent(DeltaTable table, LogFile file, long cutoffMillis, Job job) {
        job.check();
        CommitInfo info = LoggedCommit.read(table, file).info();
        OptionalLong recorded =
                info.inCommitTimestamp().isPresent() ? info.inCommitTimestamp() : info.number("timestamp");
        if (recorded.isPresent()) {
            return recorded.getAsLong() >= cutoffMillis;
        }
        AtomicBoolean recent = new AtomicBoolean();
        JsonActionReader.read(table, file, RETIRING, action -> {
            OptionalLong removed =
                    action instanceof RemoveFile remove ? remove.deletionTimestamp() : OptionalLong.empty();
            recent.set(removed.orElse(file.modifiedMillis()) >= cutoffMillis);
            return !recent.get();
        });
        return recent.get();
    }

    /**
     * Passes on the path of every data, vector and change file that is needed, from several threads and with repeats.
     *
     * @param latest may be newer than the version that the cut-off was found in
     */
    public void forEachPath(Snapshot latest, Consumer<String> consumer) {
        job.forEachPath(latest, consumer);
        latest.scanTombstones(tombstones -> {
            tombstones.accept(remove -> {
                job.check();
                if (remove.deletionTimestamp().orElse(Long.MIN_VALUE) >= cutoffMillis) {
                    folder.forEachPath(remove.path(), remove.deletionVector(), consumer);
                }
            });
            return latest;
        });
        // A checkpoint keeps tombstones only for the table's own retention, which may be the shorter one.
        forEachRetiredPath(folder, commitsAfterCutoff(latest), job, consumer);
    }

    private List<LogFile> commitsAfterCutoff(Snapshot latest) {
        Map<Long, LogFile> commits =
                folder.table().log().list(cutoffVersion + 1, latest.version()).commits();
        return LongStream.rangeClosed(cutoffVersion + 1, latest.version())
                .mapToObj(version -> Optional.ofNullable(commits.get(version))
                        .orElseThrow(() -> new TrinoException(
                                SLUICE_INVALID_LOG,
                                "The commit %s is missing, so it is unknown which files the versions before it need"
                                        .formatted(folder.storage().logFile(LogFile.commitName(version))))))
                .toList();
    }

    /** Passes on the files that some commits removed, with their vectors, and those commits' change files. */
    public static void forEachRetiredPath(
            TableFolder folder, List<LogFile> commits, Job job, Consumer<String> consumer) {
        job.parallel().forEach(commits, commit -> {
            job.check();
            JsonActionReader.readAll(folder.table(), commit, RETIRING, action -> {
                if (action instanceof RemoveFile remove) {
                    folder.forEachPath(remove.path(), remove.deletionVector(), consumer);
                } else if (action instanceof ChangeFile change) {
                    consumer.accept(change.path());
                }
            });
            job.count("read_commits", 1);
        });
    }
}
