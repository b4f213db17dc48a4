package dev.sluice.log.snapshot;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;

import com.google.common.collect.ImmutableList;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.error.Failures;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.table.CommitText;
import dev.sluice.log.table.DeltaTable;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What this process has read or written of a table's newest commits. A log only grows, so for as long as the table has
 * this id it must reach this version, and have these commits unchanged or not at all. It outlasts the snapshots.
 *
 * @param commits oldest first
 */
record SeenLog(String tableId, long version, List<SeenCommit> commits) {
    /** A writer that overwrites has just found the name free, so it hits a new commit. Each makes every listing longer. */
    private static final int WATCHED_COMMITS = 8;

    private static final String WAY_OUT =
            "Restore it from a backup, or call system.flush_metadata_cache to go on with the log as it is now";

    /** @param deltas those that the version was read from, with their content where it is at hand */
    static SeenLog of(HeldVersion held, List<LogFile> deltas) {
        VersionProof proof = held.files().proof();
        Stream<SeenCommit> earlier = newest(deltas).stream()
                .filter(file ->
                        file.isCommit() && file.version() < held.header().version())
                .map(file -> new SeenCommit(file, file.content().map(Fingerprint::of)));
        Stream<SeenCommit> last = Stream.of(proof.file())
                .filter(LogFile::isCommit)
                .map(file -> new SeenCommit(file, proof.fingerprint()));
        return new SeenLog(
                held.header().metadata().id(),
                held.header().version(),
                Stream.concat(earlier, last).toList());
    }

    static SeenLog ofOwn(TableHeader header, CommitText text) {
        return new SeenLog(
                header.metadata().id(),
                header.version(),
                List.of(new SeenCommit(
                        header.version(),
                        text.size(),
                        OptionalLong.empty(),
                        Optional.of(Fingerprint.of(text.start())))));
    }

    SeenLog plus(SeenLog later) {
        if (!tableId.equals(later.tableId)) {
            return later;
        }
        TreeMap<Long, SeenCommit> all = new TreeMap<>();
        commits.forEach(commit -> all.put(commit.version, commit));
        later.commits.forEach(commit -> all.put(commit.version, commit));
        return new SeenLog(tableId, Math.max(version, later.version), newest(List.copyOf(all.values())));
    }

    SeenLog onlyAfter(long earlier) {
        return new SeenLog(
                tableId,
                version,
                commits.stream().filter(commit -> commit.version > earlier).toList());
    }

    private static <T> List<T> newest(List<T> all) {
        return ImmutableList.copyOf(all.subList(Math.max(0, all.size() - WATCHED_COMMITS), all.size()));
    }

    /** Where a listing must start to show all of it. */
    long firstVersion() {
        return commits.isEmpty() ? version : commits.getFirst().version;
    }

    /** Whether a listing up to a version shows nothing amiss. Reads only the commits whose time has changed. */
    boolean isIn(DeltaTable table, LogListing listing, long toVersion) {
        long checkpoint = listing.checkpoints().isEmpty()
                ? -1
                : listing.checkpoints().getFirst().version();
        return listing.latestVersion().orElse(-1) >= Math.min(version, toVersion)
                && commits.stream()
                        .filter(commit -> commit.version <= toVersion)
                        .allMatch(commit -> commit.in(listing)
                                .map(listed -> commit.looksLike(listed) || commit.isSame(table, listed))
                                .orElse(commit.version <= checkpoint));
    }

    /** The oldest commit up to a version that has other content now. */
    Optional<LogFile> findChanged(DeltaTable table, long toVersion, Parallel parallel) {
        if (commits.isEmpty() || firstVersion() > toVersion) {
            return Optional.empty();
        }
        LogListing listing = table.log().list(firstVersion(), Math.min(version, toVersion));
        return parallel
                .withParallelism(WATCHED_COMMITS)
                .map(
                        commits,
                        commit -> commit.in(listing)
                                .filter(listed ->
                                        !(table.isSettled(listed.modifiedMillis()) && commit.looksLike(listed))
                                                && !commit.isSame(table, listed)))
                .stream()
                .flatMap(Optional::stream)
                .findFirst();
    }

    /**
     * Refuses a header of this table that was read from a log that has lost or changed a commit.
     *
     * @param wanted the version that was asked for, or {@link LogListing#LATEST}
     */
    void check(DeltaTable table, TableHeader found, long wanted, Optional<LogFile> changed) {
        if (!tableId.equals(found.metadata().id())) {
            return;
        }
        if (changed.isPresent()) {
            throw new TrinoException(
                    SLUICE_INVALID_LOG,
                    "The commit %s has changed since this catalog read or wrote it: it was damaged, or overwritten by a writer that does not commit atomically. %s"
                            .formatted(table.logFile(changed.get().name()), WAY_OUT));
        }
        if (wanted == LogListing.LATEST && found.version() < version) {
            throw new TrinoException(
                    SLUICE_INVALID_LOG,
                    "The commit %s is lost: this catalog has seen the table at version %s. %s"
                            .formatted(table.logFile(LogFile.commitName(found.version() + 1)), version, WAY_OUT));
        }
    }

    /** One commit. Of those that this process wrote, the first listing tells the time. */
    static final class SeenCommit {
        private final long version;
        private final Optional<Fingerprint> content;
        private final long size;
        private volatile OptionalLong modifiedMillis;

        private SeenCommit(long version, long size, OptionalLong modifiedMillis, Optional<Fingerprint> content) {
            this.version = version;
            this.size = size;
            this.modifiedMillis = modifiedMillis;
            this.content = content;
        }

        private SeenCommit(LogFile listed, Optional<Fingerprint> content) {
            this(listed.version(), listed.size(), OptionalLong.of(listed.modifiedMillis()), content);
        }

        private Optional<LogFile> in(LogListing listing) {
            return Optional.ofNullable(listing.commits().get(version));
        }

        private boolean looksLike(LogFile listed) {
            if (size == listed.size() && modifiedMillis.isEmpty()) {
                modifiedMillis = OptionalLong.of(listed.modifiedMillis());
            }
            return size == listed.size() && modifiedMillis.equals(OptionalLong.of(listed.modifiedMillis()));
        }

        /** A copy or a move to another storage class changes only the time. */
        private boolean isSame(DeltaTable table, LogFile listed) {
            if (size != listed.size()) {
                return false;
            }
            try {
                if (content.isPresent()
                        && !content.get()
                                .equals(Fingerprint.read(
                                        table, listed.name(), content.get().length()))) {
                    return false;
                }
                modifiedMillis = OptionalLong.of(listed.modifiedMillis());
                return true;
            } catch (IOException e) {
                if (Failures.isMissing(e)) {
                    // Cleaned up since the listing.
                    return true;
                }
                throw Failures.readFailure("log file", table.logFile(listed.name()), SLUICE_INVALID_LOG, e);
            }
        }
    }
}
