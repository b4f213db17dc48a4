package dev.sluice.log.snapshot;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.checkpoint.read.CheckpointReader;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.files.ChunkBuilder;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.FileKeys;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.files.SupersededFiles;
import dev.sluice.log.replay.JsonActionReader;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogSegment;
import dev.sluice.log.table.DeltaTable;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** Replays file actions from the newest commit backwards, so that only the commits' keys need to be in memory. */
record FileReplay(DeltaTable table, Parallel parallel) {
    private static final ImmutableSet<ActionKind> KINDS = Sets.immutableEnumSet(ActionKind.ADD, ActionKind.REMOVE);

    /** Passes on a segment's live files, from several threads and in no order. Returns how many its checkpoint has. */
    long replay(LogSegment segment, Consumer<LiveChunk> consumer) {
        LongAdder inCheckpoint = new LongAdder();
        SupersededFiles superseded = replayDeltas(segment.deltas(), consumer);
        segment.checkpoint()
                .ifPresent(checkpoint -> new CheckpointReader(table, checkpoint, parallel)
                        .readFileActions(ActionKind.ADD, batch -> {
                            inChunks(chunk -> passOn(chunk.without(superseded), consumer))
                                    .accept(batch);
                            inCheckpoint.add(batch.size());
                        }));
        return inCheckpoint.sum();
    }

    /** The totals after some commits, if each of their adds names a new file and each remove a live one. */
    FileTotals takeAtTheirWord(FileTotals before, List<LogFile> deltas) {
        AtomicReference<FileTotals> totals = new AtomicReference<>(before);
        deltas.forEach(delta -> JsonActionReader.readAll(
                table, delta, KINDS, action -> totals.set(totals.get().after(action))));
        return totals.get();
    }

    /** Takes batches of a checkpoint's adds. */
    static Consumer<List<Action>> inChunks(Consumer<LiveChunk> consumer) {
        return batch -> {
            ChunkBuilder chunks = new ChunkBuilder(files -> consumer.accept(new LiveChunk(new FileChunk(files))));
            batch.forEach(action -> chunks.add((AddFile) action));
            chunks.flush();
        };
    }

    static void passOn(LiveChunk chunk, Consumer<LiveChunk> consumer) {
        if (chunk.liveCount() > 0) {
            consumer.accept(chunk);
        }
    }

    /** Passes on the live files of some commits, and returns what they end of the files before them. */
    SupersededFiles replayDeltas(List<LogFile> deltas, Consumer<LiveChunk> consumer) {
        SupersededFiles superseded = new SupersededFiles();
        parallel.run(tasks -> {
            ChunkBuilder chunks =
                    new ChunkBuilder(files -> tasks.submit(() -> consumer.accept(new LiveChunk(new FileChunk(files)))));
            for (Iterator<LogFile> newestFirst = deltas.reversed().iterator();
                    newestFirst.hasNext() && !tasks.hasFailed(); ) {
                JsonActionReader.read(table, newestFirst.next(), KINDS, action -> {
                    if (action instanceof RemoveFile remove) {
                        superseded.remove(remove);
                    } else if (action instanceof AddFile add && superseded.add(add)) {
                        chunks.add(add);
                    }
                    return !tasks.hasFailed();
                });
                superseded.endCommit();
            }
            chunks.flush();
        });
        return superseded;
    }

    /** Passes on the removes that no later action has overruled, from several threads and in no order. */
    void replayTombstones(LogSegment segment, Consumer<RemoveFile> consumer) {
        FileKeys settled = new FileKeys();
        for (LogFile delta : segment.deltas().reversed()) {
            // Adds first: within one commit they win, as they do for the live files.
            for (ActionKind kind : KINDS) {
                JsonActionReader.readAll(table, delta, Set.of(kind), action -> {
                    if (action instanceof AddFile add) {
                        settled.add(add.path(), add.deletionVector());
                    } else if (action instanceof RemoveFile remove
                            && settled.add(remove.path(), remove.deletionVector())) {
                        consumer.accept(remove);
                    }
                });
            }
        }
        segment.checkpoint()
                .ifPresent(checkpoint -> new CheckpointReader(table, checkpoint, parallel)
                        .readFileActions(
                                ActionKind.REMOVE,
                                batch -> batch.stream()
                                        .map(RemoveFile.class::cast)
                                        .filter(remove -> !settled.contains(remove.path(), remove.deletionVector()))
                                        .forEach(consumer)));
    }
}
