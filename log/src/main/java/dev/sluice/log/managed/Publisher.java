package dev.sluice.log.managed;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;

import com.google.common.io.ByteSource;
import com.google.common.io.MoreFiles;
import dev.sluice.log.error.Failures;
import dev.sluice.log.segment.Checkpoint;
import dev.sluice.log.segment.DamagedLogException;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.CommitSpool;
import dev.sluice.log.table.StoreGuard;
import dev.sluice.log.table.TableLog;
import io.trino.filesystem.FileMayHaveAlreadyExistedException;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.locks.Lock;

/**
 * Copies accepted commits to their usual names, in order, whoever wrote them. Once the catalog hears of that, the copy is
 * all that readers have, so it hears only of copies that were made here or compared here.
 */
record Publisher(TableStorage storage, TableLog folder, CatalogView catalog) {
    private static final int MAX_BYTES_IN_MEMORY = 1 << 20;

    void publish(long version) {
        Lock lock = catalog.publishing();
        lock.lock();
        try {
            List<StagedCommit> due = catalog.reaching(version)
                    .map(state -> state.commits(0, version))
                    .orElse(List.of());
            if (!due.isEmpty()) {
                publish(due);
            }
        } finally {
            lock.unlock();
        }
    }

    private void publish(List<StagedCommit> due) {
        long before = due.getFirst().version() - 1;
        LogListing published = folder.list(before, due.getLast().version());
        // A catalog may name only its newest commits, and would forget the others too.
        if (published.fileOf(before).isEmpty() && published.checkpoints().isEmpty()) {
            throw DamagedLogException.gap(storage, before);
        }
        for (StagedCommit commit : due) {
            String name = LogFile.commitName(commit.version());
            try {
                checkNoStrayCheckpoint(commit, published);
                if (published.commits().containsKey(commit.version()) || !copy(commit, name)) {
                    checkSame(commit, name);
                }
            } catch (UnsupportedOperationException e) {
                throw StoreGuard.notAtomic(storage, e);
            } catch (IOException e) {
                throw Failures.storeFailure("publish the commit", storage.logFile(commit.name()), e);
            }
        }
        catalog.reportPublished(due.getLast().version());
    }

    /** Whether a listing of the folder has these very commits, byte for byte. */
    boolean arePublished(List<StagedCommit> commits, LogListing published) {
        for (StagedCommit commit : commits) {
            LogFile copy = published.commits().get(commit.version());
            try {
                if (copy == null || copy.size() != commit.size() || !isSame(commit, copy.name())) {
                    return false;
                }
            } catch (IOException e) {
                throw Failures.storeFailure("compare the commit", storage.logFile(commit.name()), e);
            }
        }
        return true;
    }

    /** A checkpoint follows its commit, so one without it is of a commit that was moved away. Publishing would lend it trust. */
    private void checkNoStrayCheckpoint(StagedCommit commit, LogListing published) throws IOException {
        for (Checkpoint checkpoint : published.checkpoints()) {
            // A folder that is being written can show a checkpoint without its commit.
            if (checkpoint.version() == commit.version()
                    && !folder.open(LogFile.commitName(commit.version())).exists()) {
                throw stray(checkpoint.parts().getFirst().name(), commit);
            }
        }
    }

    /** Returns false if the name is taken. */
    private boolean copy(StagedCommit commit, String name) throws IOException {
        try {
            if (commit.size() <= MAX_BYTES_IN_MEMORY) {
                byte[] content = bytes(commit.name()).read();
                checkWhole(commit, content.length);
                storage.logStore().createExclusive(name, content);
                return true;
            }
            try (CommitSpool spool = folder.newSpool(commit.version())) {
                bytes(commit.name()).copyTo(MoreFiles.asByteSink(spool.file()));
                checkWhole(commit, Files.size(spool.file()));
                storage.logStore().createExclusive(name, spool.file());
                return true;
            }
        } catch (FileAlreadyExistsException | FileMayHaveAlreadyExistedException _) {
            return false;
        }
    }

    private void checkWhole(StagedCommit commit, long size) {
        if (size != commit.size()) {
            throw new TrinoException(
                    SLUICE_INVALID_LOG,
                    "The commit %s has %s bytes, but its catalog accepted %s. Restore it from a backup"
                            .formatted(storage.logFile(commit.name()), size, commit.size()));
        }
    }

    private void checkSame(StagedCommit commit, String name) throws IOException {
        if (!isSame(commit, name)) {
            throw stray(name, commit);
        }
    }

    private boolean isSame(StagedCommit commit, String name) throws IOException {
        return bytes(commit.name()).contentEquals(bytes(name));
    }

    private TrinoException stray(String name, StagedCommit commit) {
        return new TrinoException(
                SLUICE_INVALID_LOG,
                "%s does not hold what the catalog accepted for version %s: a writer has gone around the catalog. Stop that writer, and move its files out of the log"
                        .formatted(storage.logFile(name), commit.version()));
    }

    private ByteSource bytes(String name) {
        return new ByteSource() {
            @Override
            public InputStream openStream() throws IOException {
                return folder.open(name).newStream();
            }
        };
    }
}
