package dev.sluice.log.table;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_FILESYSTEM_ERROR;

import dev.sluice.log.concurrent.Interrupts;
import dev.sluice.log.error.Failures;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.storage.ListedFile;
import dev.sluice.log.storage.OrderedListing;
import dev.sluice.log.storage.TableStorage;
import io.trino.filesystem.TrinoInputFile;
import io.trino.spi.TrinoException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** A log that is its folder and nothing else: whoever creates a version's file first has won that version. */
final class FolderLog implements TableLog {
    private static final int MAX_ATTEMPTS = 7;
    private static final long FIRST_PAUSE_MILLIS = 25;
    /** The character after the digits. */
    private static final String PAST_ALL_VERSIONS = ":";

    /** Those of the built-in connector. They sort soon after the last version, so seeing them costs no request. */
    private static final String LOCKS = "_sb_lock/";

    private final TableStorage storage;
    private final StoreGuard guard;
    private volatile List<ListedFile> locksSeen = List.of();

    FolderLog(TableStorage storage, StoreGuard guard) {
        this.storage = storage;
        this.guard = guard;
    }

    @Override
    public LogListing list(long fromVersion, long toVersion) {
        try {
            boolean toEnd = toVersion == LogListing.LATEST;
            List<ListedFile> files = new OrderedListing(
                            storage.logDirectory(),
                            LogFile.prefix(fromVersion),
                            toEnd ? PAST_ALL_VERSIONS : LogFile.prefix(toVersion + 1),
                            toEnd ? Optional.of(LOCKS) : Optional.empty())
                    .list(storage);
            if (toEnd) {
                locksSeen = files.stream()
                        .filter(file -> file.name().startsWith(LOCKS))
                        .toList();
            }
            return new LogListing(files, toVersion);
        } catch (IOException | IllegalArgumentException e) {
            throw Failures.storeFailure("list", storage.logDirectory(), e);
        }
    }

    @Override
    public TrinoInputFile open(String name) {
        return storage.fileSystem().newInputFile(storage.logFile(name));
    }

    @Override
    public TrinoInputFile open(String name, long size) {
        return storage.fileSystem().newInputFile(storage.logFile(name), size);
    }

    @Override
    public void checkWritable() {
        guard.check(storage, locksSeen);
    }

    @Override
    public CommitSpool newSpool(long version) throws IOException {
        List<Path> newFolders = Stream.of(storage.logDirectory(), storage.root())
                .flatMap(folder -> storage.localPath(folder).stream())
                .filter(Files::notExists)
                .toList();
        return new CommitSpool(storage.logStore().newSpool(LogFile.commitName(version)), isLocal(), newFolders);
    }

    @Override
    public CommitOutcome commit(long version, CommitText text) {
        checkWritable();
        text.checkFits(storage.logStore());
        String name = LogFile.commitName(version);
        for (int attempt = 1; ; attempt++) {
            Exception failure;
            try {
                text.create(storage.logStore(), name);
                return new CommitOutcome.Won(name);
            } catch (UnsupportedOperationException e) {
                if (attempt == 1) {
                    throw StoreGuard.notAtomic(storage, e);
                }
                // An earlier attempt may still arrive.
                failure = e;
            } catch (IOException | RuntimeException e) {
                // Even "already exists" can be our own request, sent twice by a proxy or a client.
                failure = e;
            }
            try {
                return text.isIn(open(name)) ? new CommitOutcome.Won(name) : new CommitOutcome.Lost();
            } catch (FileNotFoundException _) {
                // A local write cannot arrive late.
                if (isLocal()) {
                    throw new TrinoException(
                            SLUICE_FILESYSTEM_ERROR,
                            "Cannot write the commit %s: %s".formatted(storage.logFile(name), failure),
                            failure);
                }
                // A request that timed out may still arrive, so the same version is tried again and never the next.
            } catch (IOException | RuntimeException e) {
                failure.addSuppressed(e);
            }
            if (attempt == MAX_ATTEMPTS || !pause(attempt)) {
                return new CommitOutcome.Unknown(storage.logFile(name), failure);
            }
        }
    }

    private boolean isLocal() {
        return storage.localPath(storage.root()).isPresent();
    }

    private static boolean pause(int attempt) {
        return Interrupts.sleep(
                ThreadLocalRandom.current().nextLong(FIRST_PAUSE_MILLIS, FIRST_PAUSE_MILLIS << attempt));
    }
}
