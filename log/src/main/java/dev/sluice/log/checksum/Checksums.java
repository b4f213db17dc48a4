package dev.sluice.log.checksum;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_WRITE;

import dev.sluice.log.error.Failures;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.FileTotals;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.StagedFile;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.transaction.CommitNotice;
import dev.sluice.log.transaction.LiveFiles;
import io.trino.filesystem.FileMayHaveAlreadyExistedException;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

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
        Optional<LiveFiles> files = held(commit)
                .or(() -> derive(commit))
                .or(() -> loaded.or(() -> latestIfSmall(commit))
                        .filter(snapshot ->
                                snapshot.version() == commit.header().version())
                        .map(Checksums::count));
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

    private static Optional<LiveFiles> held(CommitNotice commit) {
        return commit.snapshot()
                .flatMap(Snapshot::knownTotals)
                .map(totals -> new LiveFiles(totals.files(), totals.bytes()));
    }

    /** The check after the write is enough, except on a disk or HDFS, where the write would bring back a dropped table's folders. */
    private static boolean needsNoCheckFirst(CommitNotice commit) {
        return commit.storage().localPath(commit.storage().root()).isEmpty()
                && !StagedFile.isOnHdfs(commit.storage().root())
                && Math.abs(commit.table().clock().millis()
                                - commit.info().number("timestamp").orElse(0))
                        < FRESH.toMillis();
    }

    private static Optional<LiveFiles> derive(CommitNotice commit) {
        long version = commit.header().version();
        return commit.growth()
                .flatMap(growth -> version == 0
                        ? Optional.of(growth)
                        : commit.predecessor()
                                .flatMap(previous -> ChecksumFile.read(commit.table(), previous))
                                .map(growth::plus))
                .filter(files -> files.count() >= 0 && files.bytes() >= 0);
    }

    private Optional<Snapshot> latestIfSmall(CommitNotice commit) {
        return isStillInLog(commit) && SmallLogs.isSmall(commit.table(), commit.header())
                ? Optional.of(snapshots.latest(commit.table()))
                : Optional.empty();
    }

    private static LiveFiles count(Snapshot snapshot) {
        AtomicReference<LiveFiles> total = new AtomicReference<>(LiveFiles.NONE);
        snapshot.scanAll(chunk -> {
            FileTotals part = FileTotals.of(chunk.files(), chunk.live());
            total.accumulateAndGet(new LiveFiles(part.files(), part.bytes()), LiveFiles::plus);
        });
        return total.get();
    }

    private static boolean isStillInLog(CommitNotice commit) {
        // The snapshot also tells whether the commit follows the version that it was made for.
        return commit.snapshot()
                .map(Snapshot::isStillInLog)
                .orElseGet(() ->
                        ChecksumFile.isCommit(commit.table(), commit.fileName(), ChecksumFile.transactionId(commit)));
    }
}
