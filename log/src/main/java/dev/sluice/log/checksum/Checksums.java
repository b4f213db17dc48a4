package dev.sluice.log.checksum;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_WRITE;

import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.bounds.StatisticsDecoder;
import dev.sluice.log.error.Failures;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.FileTotals;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.StagedFile;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.transaction.CommitNotice;
import dev.sluice.log.transaction.StagedOperation;
import io.trino.filesystem.FileMayHaveAlreadyExistedException;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;

/** Writes a commit's version checksum. Other engines trust it instead of the log, so it is exact or not written. */
public record Checksums(Snapshots snapshots) {
    /** So soon after its commit, a table is rarely gone. */
    private static final Duration FRESH = Duration.ofSeconds(1);

    /**
     * Returns whether it was written.
     *
     * @param loaded a snapshot whose files are read anyway
     */
    public boolean write(CommitNotice commit, Optional<Snapshot> loaded) {
        Predicate<Snapshot> isOfCommit =
                snapshot -> snapshot.version() == commit.header().version();
        Optional<FileTotals> files = held(commit)
                .or(() -> loaded.filter(isOfCommit).flatMap(Snapshot::knownTotals))
                .or(() -> derive(commit))
                .or(() -> loaded.or(() -> latestIfSmall(commit))
                        .filter(isOfCommit)
                        .map(snapshot -> FileTotals.of(snapshot::scanAll)));
        if (files.isEmpty() || !(needsNoCheckFirst(commit) || isStillInLog(commit))) {
            return false;
        }
        TableStorage storage = commit.storage();
        String name = LogFile.checksumName(commit.header().version());
        try {
            storage.logStore().createExclusive(name, ChecksumFile.content(commit, files.get()));
            if (!isStillInLog(commit)) {
                // Another engine dropped the table in that very moment.
                storage.fileSystem().deleteFile(storage.logFile(name));
                return false;
            }
            return true;
        } catch (FileAlreadyExistsException | FileMayHaveAlreadyExistedException _) {
            return false;
        } catch (IOException e) {
            throw new TrinoException(
                    SLUICE_BAD_WRITE,
                    "Cannot write the checksum %s: %s".formatted(storage.logFile(name), Failures.reason(e)),
                    e);
        }
    }

    /** Whether its files are counted in memory, so that it does not need the checksum before it. */
    public static boolean standsAlone(CommitNotice commit) {
        return held(commit).isPresent();
    }

    private static Optional<FileTotals> held(CommitNotice commit) {
        return commit.snapshot().flatMap(Snapshot::knownTotals);
    }

    /** The check after the write is enough, except on a disk or HDFS, where the write would bring back a dropped table's folders. */
    private static boolean needsNoCheckFirst(CommitNotice commit) {
        return commit.storage().localPath(commit.storage().root()).isEmpty()
                && !StagedFile.isOnHdfs(commit.storage().root())
                && Math.abs(commit.table().clock().millis()
                                - commit.info().number("timestamp").orElse(0))
                        < FRESH.toMillis();
    }

    private static Optional<FileTotals> derive(CommitNotice commit) {
        long version = commit.header().version();
        return commit.growth()
                .map(growth -> new FileTotals(growth.count(), growth.bytes(), 0, addedRows(commit.operation())))
                .flatMap(growth -> version == 0
                        ? Optional.of(growth)
                        : commit.predecessor()
                                .flatMap(previous -> ChecksumFile.read(commit.table(), previous))
                                .map(growth::plus))
                .filter(files -> files.files() >= 0 && files.bytes() >= 0);
    }

    /** A remove does not say how many rows it takes away, and a large commit's files are no longer at hand. */
    private static OptionalLong addedRows(StagedOperation operation) {
        if (operation.has(RemoveFile.class) || !operation.streamed().isEmpty()) {
            return OptionalLong.empty();
        }
        long rows = 0;
        for (AddFile file : operation.actions(AddFile.class).toList()) {
            long count = file.stats().map(StatisticsDecoder::rowCount).orElse(StatisticsDecoder.UNKNOWN_ROW_COUNT);
            if (count < 0 || file.deletionVector().isPresent()) {
                return OptionalLong.empty();
            }
            rows += count;
        }
        return OptionalLong.of(rows);
    }

    private Optional<Snapshot> latestIfSmall(CommitNotice commit) {
        return isStillInLog(commit) && SmallLogs.isSmall(commit.table(), commit.header())
                ? Optional.of(snapshots.latest(commit.table()))
                : Optional.empty();
    }

    private static boolean isStillInLog(CommitNotice commit) {
        // The snapshot also tells whether the commit follows the version that it was made for.
        return commit.snapshot()
                .map(Snapshot::isStillInLog)
                .orElseGet(() ->
                        ChecksumFile.isCommit(commit.table(), commit.fileName(), ChecksumFile.transactionId(commit)));
    }
}
