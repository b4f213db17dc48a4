package dev.sluice.log.transaction;

import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.snapshot.Snapshot;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** For statements that depend on every file of a table. */
public final class AllFiles {
    private AllFiles() {}

    public static List<AddFile> list(Snapshot snapshot) {
        Queue<AddFile> files = new ConcurrentLinkedQueue<>();
        snapshot.forEachChunk(chunk -> files.addAll(chunk.liveActions()));
        return List.copyOf(files);
    }

    /** Keeps no file's statistics, which are most of its size. */
    public static List<RemoveFile> removals(Snapshot snapshot) {
        long now = System.currentTimeMillis();
        Queue<RemoveFile> removals = new ConcurrentLinkedQueue<>();
        snapshot.forEachChunk(chunk -> chunk.liveActions().forEach(file -> removals.add(file.remove(now, true))));
        return List.copyOf(removals);
    }

    /** The read to declare, so that any file that another commit adds or removes is a conflict. */
    public static List<FilePruner> scan(Snapshot snapshot) {
        return List.of(new FilePruner(snapshot.storage(), TupleDomain.all(), Optional.empty()));
    }
}
