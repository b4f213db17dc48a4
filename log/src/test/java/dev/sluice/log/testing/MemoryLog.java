package dev.sluice.log.testing;

import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.storage.ListedFile;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.CommitOutcome;
import dev.sluice.log.table.CommitSpool;
import dev.sluice.log.table.CommitText;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.table.StoreGuard;
import dev.sluice.log.table.TableLog;
import io.trino.filesystem.TrinoInputFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A log whose commits are decided under a lock, as a catalog decides them, and whose faults a test can script. */
public final class MemoryLog implements TableLog {
    private final TableStorage storage;
    private final TableLog folder;
    private final NavigableMap<Long, String> unpublished = new TreeMap<>();
    private final Queue<Runnable> rivals = new ConcurrentLinkedQueue<>();
    private final Queue<Boolean> lostReplies = new ArrayDeque<>();
    private boolean holdsBack;

    MemoryLog(TableStorage storage) {
        this.storage = storage;
        this.folder = DeltaTable.inFolder(storage, new StoreGuard(true)).log();
    }

    /** Runs once, when the next commit is about to be decided. */
    public void beforeNextCommit(Runnable rival) {
        rivals.add(rival);
    }

    /** The outcome of the next commit is unknown to its writer. */
    public synchronized void loseNextReply(boolean lands) {
        lostReplies.add(lands);
    }

    /** From now on, commits stay under staged names until they are published. */
    public synchronized void holdBackCommits() {
        holdsBack = true;
    }

    public synchronized void publishCommits() {
        unpublished.forEach((version, name) -> {
            SideFiles files = SideFiles.shared(storage);
            files.create(
                    LogFile.commitName(version),
                    files.readBytes(name, Integer.MAX_VALUE).orElseThrow());
        });
        unpublished.clear();
    }

    @Override
    public synchronized LogListing list(long fromVersion, long toVersion) {
        try {
            List<ListedFile> files = new ArrayList<>(storage.list(
                    storage.logDirectory(),
                    LogFile.prefix(fromVersion),
                    toVersion == LogListing.LATEST ? ":" : LogFile.prefix(toVersion + 1)));
            for (Map.Entry<Long, String> commit :
                    unpublished.tailMap(fromVersion).entrySet()) {
                if (commit.getKey() <= toVersion) {
                    TrinoInputFile file = open(commit.getValue());
                    files.add(new ListedFile(
                            commit.getValue(),
                            file.length(),
                            file.lastModified().toEpochMilli()));
                }
            }
            return new LogListing(files, toVersion);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public TrinoInputFile open(String name) {
        return folder.open(name);
    }

    @Override
    public TrinoInputFile open(String name, long size) {
        return folder.open(name, size);
    }

    @Override
    public void checkWritable() {}

    @Override
    public CommitSpool newSpool(long version) throws IOException {
        return new CommitSpool(Files.createTempFile("sluice-", ".tmp"), false, List.of());
    }

    @Override
    public CommitOutcome commit(long version, CommitText text) {
        Optional.ofNullable(rivals.poll()).ifPresent(Runnable::run);
        synchronized (this) {
            Boolean lands = lostReplies.poll();
            if (lands == null) {
                return decide(version, text);
            }
            if (lands) {
                decide(version, text);
            }
            return new CommitOutcome.Unknown(storage.logFile(LogFile.commitName(version)), new IOException("no reply"));
        }
    }

    private CommitOutcome decide(long version, CommitText text) {
        String name = holdsBack
                ? "%s%s.%s.json".formatted(LogFile.STAGED_COMMITS, LogFile.prefix(version), UUID.randomUUID())
                : LogFile.commitName(version);
        try {
            if (unpublished.containsKey(version)
                    || open(LogFile.commitName(version)).exists()) {
                return new CommitOutcome.Lost();
            }
            storage.logStore()
                    .createExclusive(
                            name,
                            text.spool().isPresent()
                                    ? Files.readAllBytes(text.spool().get())
                                    : text.start().getBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (holdsBack) {
            unpublished.put(version, name);
        }
        return new CommitOutcome.Won(name);
    }
}
