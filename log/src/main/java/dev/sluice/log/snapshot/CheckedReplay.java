package dev.sluice.log.snapshot;

import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.replay.LastCheckpoint;
import dev.sluice.log.segment.Checkpoint;
import dev.sluice.log.segment.DamagedLogException;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogSegment;
import dev.sluice.log.table.DeltaTable;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Replays a version's files, and holds them against its partition columns and all that the log records of them. */
final class CheckedReplay {
    private final DeltaTable table;
    private final SnapshotResources resources;
    private final FileReplay replay;
    private final PartitionKeys keys;
    private final Evidence evidence;

    /** @param checksum of the version, or of the newest before it that has one */
    record Evidence(Optional<VersionChecksum.Counts> checksum, Optional<LastCheckpoint> hint) {
        static final Evidence NONE = new Evidence(Optional.empty(), Optional.empty());

        boolean exists() {
            return checksum.isPresent()
                    || hint.filter(last -> last.files().isPresent()).isPresent();
        }
    }

    /** @param lasting false for a list that was dropped only because others were loading at the time */
    record Result(FileList list, boolean lasting) {}

    CheckedReplay(DeltaTable table, SnapshotResources resources, TableHeader header, Evidence evidence) {
        this.table = table;
        this.resources = resources;
        this.replay = resources.replay(table);
        this.keys = new PartitionKeys(header.schema());
        this.evidence = evidence;
    }

    Result load(LogSegment segment) {
        return inSteps(segment, this::replay);
    }

    /** @param commits a segment without a checkpoint, which follows the earlier files */
    Result advance(List<LiveChunk> earlier, LogSegment commits) {
        return inSteps(commits, (part, consumer) -> replay.advance(pass(earlier), part.deltas(), consumer));
    }

    /** Passes the files on without holding them. A contradiction of the checksum shows only at the end. */
    Result stream(LogSegment segment, Consumer<LiveChunk> consumer) {
        Result counted = build(false, builder -> replay(segment, checkingKeys(segment, builder.andThen(consumer))));
        evidence.checksum()
                .filter(counts -> counts.version() == segment.version())
                .ifPresent(counts -> counts.check(table, segment, counted.list().totals()));
        return counted;
    }

    private Result inSteps(LogSegment segment, BiConsumer<LogSegment, Consumer<LiveChunk>> source) {
        Optional<LogSegment> counted = countedPart(segment);
        if (counted.isEmpty()) {
            return build(true, builder -> source.accept(segment, checkingKeys(segment, builder)));
        }
        List<LogFile> rest = segment.deltas()
                .subList(counted.get().deltas().size(), segment.deltas().size());
        VersionChecksum.Counts checksum = evidence.checksum().orElseThrow();
        Result first = build(true, builder -> {
            Consumer<LiveChunk> checked = chunk -> {
                checksum.check(table, counted.get(), chunk);
                builder.accept(chunk);
            };
            // Until the last commit, files may be partitioned as the table once was.
            source.accept(counted.get(), rest.isEmpty() ? checkingKeys(segment, checked) : checked);
        });
        checksum.check(table, counted.get(), first.list().totals());
        if (rest.isEmpty()) {
            return first;
        }
        return build(
                true,
                builder -> first.list()
                        .chunks()
                        .ifPresentOrElse(
                                chunks -> replay.advance(pass(chunks), rest, checkingKeys(segment, builder)),
                                () -> source.accept(segment, checkingKeys(segment, builder))));
    }

    private Consumer<Consumer<LiveChunk>> pass(List<LiveChunk> chunks) {
        return consumer -> resources.parallel().forEach(chunks, consumer);
    }

    /** The start of a segment that the checksum describes. */
    private Optional<LogSegment> countedPart(LogSegment segment) {
        return evidence.checksum().flatMap(counts -> segment.upTo(counts.version()));
    }

    private void replay(LogSegment segment, Consumer<LiveChunk> consumer) {
        long inCheckpoint = replay.replay(segment, consumer);
        Optional<Checkpoint> checkpoint = segment.checkpoint();
        // A checksum tells more, and is never overwritten.
        if (checkpoint.isEmpty() || countedPart(segment).isPresent()) {
            return;
        }
        evidence.hint()
                .filter(hint -> hint.version() == checkpoint.get().version()
                        && hint.files().orElse(inCheckpoint) != inCheckpoint)
                .ifPresent(hint -> {
                    throw DamagedLogException.contradiction(
                            segment,
                            "The checkpoint %s has %s files, but %s says %s. Restore the checkpoint from a backup. If it is right as it is, delete the other file and call system.flush_metadata_cache"
                                    .formatted(
                                            table.logFile(checkpoint.get().name()),
                                            inCheckpoint,
                                            table.logFile(LastCheckpoint.NAME),
                                            hint.files().orElseThrow()));
                });
    }

    private Consumer<LiveChunk> checkingKeys(LogSegment segment, Consumer<LiveChunk> consumer) {
        return chunk -> {
            keys.check(table, segment, chunk);
            consumer.accept(chunk);
        };
    }

    private Result build(boolean hold, Consumer<FileListBuilder> source) {
        try (FileListBuilder builder = resources.newFileList(hold)) {
            source.accept(builder);
            FileList built = builder.build();
            return new Result(built, built.chunks().isPresent() || builder.isOverCap());
        }
    }
}
