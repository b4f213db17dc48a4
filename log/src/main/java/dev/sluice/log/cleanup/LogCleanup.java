package dev.sluice.log.cleanup;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;
import static dev.sluice.log.features.TableConfiguration.LOG_CLEANUP;
import static dev.sluice.log.features.TableConfiguration.LOG_RETENTION;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.error.Failures;
import dev.sluice.log.error.StorageException;
import dev.sluice.log.features.Protocols;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.history.TimeTravel;
import dev.sluice.log.segment.Checkpoint;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.StandIns;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.table.Maintenance;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The protocol's metadata cleanup: deletes what lies before the newest checkpoint that is past the log's retention. */
public record LogCleanup(Parallel parallel) {
    public static final Duration DEFAULT_RETENTION = Duration.ofDays(30);

    private static final String PROTECTED_BEFORE = TableConfiguration.CHECKPOINT_PROTECTION_VERSION;

    private static final int FILES_PER_REQUEST = 250;

    /** Whether the table asks for a cleanup after each checkpoint. Otherwise only a vacuum may give up its history. */
    public static boolean followsCheckpoints(TableConfiguration configuration) {
        return configuration.get(LOG_RETENTION).isPresent() || configuration.isEnabled(LOG_CLEANUP);
    }

    /**
     * Returns how many files it deleted.
     *
     * @param vacuumRetention how long the files of old versions are kept, which are of no use without their commits
     */
    public long run(Snapshot snapshot, Duration vacuumRetention) {
        return cleaning(
                snapshot,
                () -> delete(snapshot, supersededStaged(snapshot, vacuumRetention))
                        + deleteExpired(snapshot, expiry(snapshot, vacuumRetention)));
    }

    /** Whether the log still has any of the versions that {@code checkpointProtection} protects. */
    public static boolean hasProtectedHistory(Snapshot snapshot) {
        long before = Math.min(protectedBefore(snapshot.header()), snapshot.version() + 1);
        if (before <= 0) {
            return false;
        }
        LogListing listing = snapshot.table().log().list(0, before - 1);
        return !listing.commits().isEmpty() || !listing.checkpoints().isEmpty();
    }

    /** Deletes the protected versions and as few others as it can, if all of them are older than the age. Returns how many files went. */
    public long truncateProtected(Snapshot snapshot, Duration age) {
        if (!isAllowed(snapshot) || age.equals(TableConfiguration.FOR_EVER)) {
            return 0;
        }
        Instant cutoff = snapshot.table().clock().instant().minus(age);
        return cleaning(snapshot, () -> deleteExpired(snapshot, expiry(snapshot, cutoff, List::getLast)));
    }

    private long deleteExpired(Snapshot snapshot, Optional<Expiry> expiry) throws IOException {
        DeltaTable table = snapshot.table();
        if (expiry.isEmpty()) {
            return 0;
        }
        long version = expiry.get().keptVersion();
        // Its catalog may still send readers to the staged files.
        table.log().publish(version);
        checkCanStandIn(snapshot, expiry.get().listing(), version);
        return delete(snapshot, expiry.get().files())
                + delete(snapshot, ExpiredFiles.stagedCommits(table, version))
                + delete(snapshot, ExpiredFiles.sidecars(table, parallel));
    }

    /** How many commits, checkpoints, compactions and checksums {@link #run} would delete. */
    public static long countExpired(Snapshot snapshot, Duration vacuumRetention) {
        return (long) supersededStaged(snapshot, vacuumRetention).size()
                + expiry(snapshot, vacuumRetention)
                        .map(expiry -> expiry.files().size())
                        .orElse(0);
    }

    /** They are no history, so they need not wait for the log's retention. */
    private static List<Location> supersededStaged(Snapshot snapshot, Duration vacuumRetention) {
        DeltaTable table = snapshot.table();
        if (!table.log().isManaged() || !isAllowed(snapshot)) {
            return List.of();
        }
        Protocols.checkMaintainable(snapshot.header().protocol());
        return Lists.transform(StagedCommits.superseded(snapshot, vacuumRetention), file -> table.logFile(file.name()));
    }

    private static boolean isAllowed(Snapshot snapshot) {
        TableConfiguration configuration = snapshot.header().configuration();
        return (configuration.get(LOG_CLEANUP).isEmpty() || configuration.isEnabled(LOG_CLEANUP))
                && snapshot.table().log().allows(Maintenance.METADATA_CLEANUP);
    }

    private record Expiry(LogListing listing, long keptVersion, List<Location> files) {}

    private static Optional<Expiry> expiry(Snapshot snapshot, Duration vacuumRetention) {
        TableHeader header = snapshot.header();
        TableConfiguration configuration = header.configuration();
        // A setting that cannot be parsed keeps everything.
        Duration retention =
                configuration.retention(LOG_RETENTION).orElse(Comparators.max(DEFAULT_RETENTION, vacuumRetention));
        if (retention.equals(TableConfiguration.FOR_EVER) || !isAllowed(snapshot)) {
            return Optional.empty();
        }
        return expiry(
                snapshot,
                snapshot.table().clock().instant().minus(retention).truncatedTo(ChronoUnit.DAYS),
                List::getFirst);
    }

    /** @param choice of the checkpoint to keep, among those that may be, newest first */
    private static Optional<Expiry> expiry(
            Snapshot snapshot, Instant cutoff, Function<List<Checkpoint>, Checkpoint> choice) {
        TableHeader header = snapshot.header();
        Protocols.checkMaintainable(header.protocol());
        DeltaTable table = snapshot.table();
        LogListing listing = table.log().list(0, snapshot.version());
        long cutoffCommit = cutoffCommit(snapshot, listing, cutoff);
        // Protected history goes all at once or not at all.
        long protectedBefore = protectedBefore(header);
        List<Checkpoint> candidates = listing.checkpoints().stream()
                .filter(checkpoint -> checkpoint.version() <= cutoffCommit && checkpoint.version() >= protectedBefore)
                .toList();
        if (candidates.isEmpty()) {
            return Optional.empty();
        }
        long version = choice.apply(candidates).version();
        boolean checkpointsLast = header.supports(TableFeature.CHECKPOINT_PROTECTION);
        List<Location> files = cleaning(snapshot, () -> ExpiredFiles.inLog(table, version, checkpointsLast));
        return files.isEmpty() ? Optional.empty() : Optional.of(new Expiry(listing, version, files));
    }

    private static <T> T cleaning(Snapshot snapshot, StorageException.Request<T> step) {
        return Failures.ask("clean up", snapshot.storage().logDirectory(), step);
    }

    /** The newest commit that is not after the cut-off by any clock that it has, or -1. */
    private static long cutoffCommit(Snapshot snapshot, LogListing listing, Instant cutoff) {
        long version = -1;
        long time = Long.MIN_VALUE;
        for (LogFile commit : listing.commits().values()) {
            time = Math.max(time + 1, commit.modifiedMillis());
            if (Instant.ofEpochMilli(time).isAfter(cutoff)) {
                break;
            }
            version = commit.version();
        }
        if (version < 0 || !snapshot.header().hasInCommitTimestamps()) {
            return version;
        }
        return Math.min(version, TimeTravel.findCommitAt(snapshot, cutoff).orElse(-1));
    }

    private static long protectedBefore(TableHeader header) {
        if (!header.supports(TableFeature.CHECKPOINT_PROTECTION)
                || header.configuration().get(PROTECTED_BEFORE).isEmpty()) {
            return 0;
        }
        return header.configuration().number(PROTECTED_BEFORE).orElse(Long.MAX_VALUE);
    }

    /** Readers may choose any checkpoint of the version, so each is read to its end. */
    private void checkCanStandIn(Snapshot snapshot, LogListing listing, long version) {
        DeltaTable table = snapshot.table();
        if (listing.commits().tailMap(version, false).size() != snapshot.version() - version) {
            throw new TrinoException(
                    SLUICE_INVALID_LOG,
                    "The log %s has a gap after version %s"
                            .formatted(table.storage().logDirectory(), version));
        }
        snapshot.checkSound();
        listing.checkpoints().stream()
                .filter(checkpoint -> checkpoint.version() == version)
                .forEach(checkpoint -> StandIns.check(table, listing, checkpoint, parallel));
    }

    private static long delete(Snapshot snapshot, List<Location> files) throws IOException {
        long deleted = 0;
        for (List<Location> batch : Lists.partition(files, FILES_PER_REQUEST)) {
            // A table that was re-created meanwhile has files of the same names.
            if (!snapshot.isStillInLog()) {
                break;
            }
            snapshot.storage().fileSystem().deleteFiles(batch);
            deleted += batch.size();
        }
        return deleted;
    }
}
