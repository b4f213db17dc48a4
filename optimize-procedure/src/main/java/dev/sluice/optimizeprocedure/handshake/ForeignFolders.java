package dev.sluice.optimizeprocedure.handshake;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.checkpoint.read.CheckpointReader;
import dev.sluice.log.cleanup.StagedCommits;
import dev.sluice.log.error.SluiceErrorCode;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.replay.JsonActionReader;
import dev.sluice.log.segment.Checkpoint;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogListing;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.job.Job;
import io.airlift.log.Logger;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The folders outside a table's own in which its log names data files or vectors, live or removed. They are taken from
 * the bare actions, so that a table which Sluice cannot open, or whose log is damaged, still shows whose files it needs.
 *
 * @param folders as absolute paths of a log, each with a slash at its end
 * @param readUpTo the log's last file; empty if there is no log, or if damage or another catalog's commits may hide further folders
 */
public record ForeignFolders(Set<String> folders, Optional<LogFile> readUpTo) {
    public static final ForeignFolders UNKNOWN = new ForeignFolders(Set.of(), Optional.empty());

    private static final Logger LOG = Logger.get(ForeignFolders.class);
    private static final ImmutableSet<ActionKind> KINDS = Sets.immutableEnumSet(ActionKind.ADD, ActionKind.REMOVE);
    private static final ImmutableSet<ActionKind> COMMIT_KINDS =
            Sets.immutableEnumSet(ActionKind.ADD, ActionKind.REMOVE, ActionKind.PROTOCOL);

    /** Takes one listing if the log has not changed, and else reads the new commits. What is known outlives a lost log. */
    public ForeignFolders update(TableFolder table, Job job) {
        try {
            return readToEnd(table, job);
        } catch (TrinoException e) {
            if (!e.getErrorCode().equals(SluiceErrorCode.SLUICE_INVALID_LOG.toErrorCode())) {
                throw e;
            }
            // A log that has lost its catalog's latest commit can be listed only up to a named version.
            LOG.warn("The %s reads what is left of a log: %s", job.description(), e.getMessage());
            Reading rest = new Reading(table, table.table().log().list(0, LogListing.LATEST - 1), job);
            var _ = rest.readCommitsAfter(rest.readCheckpoint());
            return plusPartial(rest);
        }
    }

    private ForeignFolders readToEnd(TableFolder table, Job job) {
        if (readUpTo.isPresent()) {
            LogFile last = readUpTo.get();
            LogListing onward = table.table().log().list(last.version(), LogListing.LATEST);
            if (onward.fileOf(last.version()).filter(last::looksLike).isPresent()) {
                Reading reading = new Reading(table, onward, job);
                reading.found.addAll(folders);
                if (reading.readCommitsAfter(last.version())) {
                    return reading.complete();
                }
            }
        }
        Reading reading = new Reading(table, table.table().log().listAll(), job);
        if (reading.readCommitsAfter(reading.readCheckpoint())) {
            return reading.complete();
        }
        if (reading.isManagedElsewhere) {
            reading.readStagedCommits();
        }
        return plusPartial(reading);
    }

    private ForeignFolders plusPartial(Reading reading) {
        return new ForeignFolders(ImmutableSet.copyOf(Sets.union(folders, reading.found)), Optional.empty());
    }

    /** With the deepest folders giving way to their parents, for as long as there are too many. */
    public ForeignFolders atMost(int count) {
        Set<String> fewer = folders;
        int deepest = folders.stream().mapToInt(ForeignFolders::depth).max().orElse(0);
        // The slashes of s3://bucket/ stay.
        for (int level = deepest; fewer.size() > count && level > 3; level--) {
            int tooDeep = level;
            fewer = fewer.stream()
                    .map(folder -> depth(folder) < tooDeep ? folder : parent(folder.substring(0, folder.length() - 1)))
                    .collect(toImmutableSet());
        }
        return new ForeignFolders(fewer, readUpTo);
    }

    private static int depth(String folder) {
        return CharMatcher.is('/').countIn(folder);
    }

    static String parent(String path) {
        return path.substring(0, path.lastIndexOf('/') + 1);
    }

    private static final class Reading {
        private final TableFolder table;
        private final LogListing log;
        private final Job job;
        private final Set<String> found = ConcurrentHashMap.newKeySet();
        private volatile boolean isManagedElsewhere;

        Reading(TableFolder table, LogListing log, Job job) {
            this.table = table;
            this.log = log;
            this.job = job;
        }

        ForeignFolders complete() {
            return new ForeignFolders(
                    ImmutableSet.copyOf(found), log.fileOf(log.latestVersion().orElseThrow()));
        }

        /** Returns the version of the newest one that is whole, or -1. */
        long readCheckpoint() {
            for (Checkpoint checkpoint : log.checkpoints()) {
                CheckpointReader reader = new CheckpointReader(table.table(), checkpoint, job.parallel());
                if (isWhole(() -> KINDS.forEach(kind -> reader.readFileActions(kind, batch -> {
                            job.check();
                            batch.forEach(this::take);
                        })))
                        && isWhole(() -> reader.readTableActions().forEach(this::take))) {
                    return checkpoint.version();
                }
            }
            return -1;
        }

        /** Returns whether there is a log, and all of them were there and whole. */
        boolean readCommitsAfter(long version) {
            List<LogFile> commits =
                    List.copyOf(log.commits().tailMap(version, false).values());
            return read(commits)
                    && !isManagedElsewhere
                    && log.latestVersion().equals(OptionalLong.of(version + commits.size()));
        }

        /** Only the table's catalog knows which of them stand, so all count. */
        void readStagedCommits() {
            long published = log.latestVersion().orElseThrow();
            var _ = read(StagedCommits.list(table.table()).stream()
                    .filter(commit -> commit.version() > published)
                    .toList());
        }

        private boolean read(List<LogFile> commits) {
            List<Boolean> whole = job.parallel().map(commits, commit -> {
                job.check();
                return isWhole(() -> JsonActionReader.readAll(table.table(), commit, COMMIT_KINDS, this::take));
            });
            return !whole.contains(false);
        }

        private boolean isWhole(Runnable reading) {
            try {
                reading.run();
                return true;
            } catch (TrinoException e) {
                job.check();
                // A file is also out of reach while a catalog fails to renew the credentials for it.
                if (e.getErrorCode().equals(SluiceErrorCode.SLUICE_FILESYSTEM_ERROR.toErrorCode())
                        || e.getErrorCode().equals(SluiceErrorCode.SLUICE_METASTORE_ERROR.toErrorCode())
                        || e.getErrorCode().equals(StandardErrorCode.PERMISSION_DENIED.toErrorCode())) {
                    throw e;
                }
                LOG.warn("The %s passes over a damaged file: %s", job.description(), e.getMessage());
                return false;
            }
        }

        private void take(Action action) {
            if (action instanceof AddFile file) {
                table.forEachPath(file.path(), file.deletionVector(), this::take);
            } else if (action instanceof RemoveFile file) {
                table.forEachPath(file.path(), file.deletionVector(), this::take);
            } else if (action instanceof Protocol protocol && TableFeature.CATALOG_MANAGED.isIn(protocol)) {
                isManagedElsewhere = !table.table().log().isManaged();
            }
        }

        private void take(String path) {
            try {
                if (table.relative(path).isEmpty()) {
                    found.add(parent(table.absolute(path)));
                }
            } catch (IllegalArgumentException e) {
                LOG.warn("The %s passes over a path that no file can have: %s", job.description(), e.getMessage());
            }
        }
    }
}
