package dev.sluice.log.snapshot;

import static java.util.Objects.requireNonNull;

import dev.sluice.log.checkpoint.read.CheckpointReader;
import dev.sluice.log.checkpoint.read.CheckpointTotals;
import dev.sluice.log.disk.DiskCacheException;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.files.SupersededFiles;
import dev.sluice.log.replay.LastCheckpoint;
import dev.sluice.log.segment.DamagedLogException;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogSegment;
import dev.sluice.log.table.DeltaTable;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicReference;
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

        boolean listsFiles() {
            return checksum.flatMap(VersionChecksum.Counts::listed).isPresent();
        }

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
        return inSteps(segment, (part, check, builder) -> replay(part, check.andThen(builder)));
    }

    /** @param commits a segment without a checkpoint, which follows the earlier files */
    Result advance(FileList earlier, LogSegment commits) {
        return inSteps(commits, (part, check, builder) -> advance(earlier, part.deltas(), check, builder));
    }

    private interface Source {
        void read(LogSegment part, Consumer<LiveChunk> check, FileListBuilder builder);
    }

    private void advance(FileList earlier, List<LogFile> deltas, Consumer<LiveChunk> check, FileListBuilder builder) {
        earlier.file().ifPresent(builder::continueIn);
        Consumer<LiveChunk> checked = check.andThen(builder);
        SupersededFiles superseded = replay.replayDeltas(deltas, checked);
        resources
                .parallel()
                .forEach(
                        earlier.chunks().orElseThrow(), chunk -> FileReplay.passOn(chunk.without(superseded), checked));
        earlier.useDisk(chunks -> resources.parallel().map(chunks, chunk -> chunk.without(superseded)).stream()
                .filter(chunk -> chunk.totals().files() > 0)
                .forEach(chunk -> {
                    if (evidence.listsFiles() || !keys.allFit(chunk.partitionKeys())) {
                        check.accept(chunk.load());
                    }
                    builder.add(chunk);
                }));
    }

    /**
     * Whether the number of files that the log records holds for a segment whose files are all sealed. Each of those is as
     * it was written, so this only shows one from another history of the same table, and reads no more than a footer.
     */
    boolean numberHolds(LogSegment sealed, CheckpointReader checkpoint) {
        Optional<LogSegment> counted = countedPart(sealed);
        if (counted.isEmpty()) {
            return hintOf(sealed).stream()
                    .allMatch(hint -> hint.files().orElseThrow() == checkpoint.countAddsInFooters());
        }
        return evidence.checksum().orElseThrow().files()
                == checkpoint.countAddsInFooters()
                        + replay.takeAtTheirWord(FileTotals.EMPTY, counted.get().deltas())
                                .files();
    }

    /**
     * Whether the counts that the log records hold for a segment, by reading only the sizes in its checkpoint, and the
     * paths if later commits remove any. If not, only a load can tell whether the log is damaged.
     */
    boolean countsHold(LogSegment segment, CheckpointReader checkpoint) {
        Optional<LogSegment> counted = countedPart(segment);
        if (counted.isEmpty()) {
            return hintOf(segment).stream()
                    .allMatch(hint -> hint.files().orElseThrow()
                            == checkpoint.countAdds(new SupersededFiles()).files());
        }
        AtomicReference<SupersededFiles> superseded = new AtomicReference<>();
        FileTotals ofCommits = FileTotals.of(
                consumer -> superseded.set(replay.replayDeltas(counted.get().deltas(), consumer)));
        CheckpointTotals left = checkpoint.countAdds(requireNonNull(superseded.get()));
        return !evidence.listsFiles()
                && evidence.checksum()
                        .orElseThrow()
                        .match(ofCommits.plus(
                                new FileTotals(left.files(), left.bytes(), left.deletedRows(), OptionalLong.empty())));
    }

    /** Passes the files on without holding them. A contradiction of the checksum shows only at the end. */
    Result stream(LogSegment segment, Consumer<LiveChunk> consumer) {
        Result counted = build(false, builder -> replay(segment, checkingKeys(segment, builder.andThen(consumer))));
        evidence.checksum()
                .filter(counts -> counts.version() == segment.version())
                .ifPresent(counts -> counts.check(table, segment, counted.list().totals()));
        return counted;
    }

    private Result inSteps(LogSegment segment, Source source) {
        Consumer<LiveChunk> checkKeys = checkingKeys(segment, _ -> {});
        Optional<LogSegment> counted = countedPart(segment);
        if (counted.isEmpty()) {
            return build(true, builder -> source.read(segment, checkKeys, builder));
        }
        List<LogFile> rest = segment.deltas()
                .subList(counted.get().deltas().size(), segment.deltas().size());
        VersionChecksum.Counts checksum = evidence.checksum().orElseThrow();
        Consumer<LiveChunk> checkListed = chunk -> checksum.check(table, counted.get(), chunk);
        // Until the last commit, files may be partitioned as the table once was.
        Result first = build(
                true,
                builder -> source.read(
                        counted.get(), rest.isEmpty() ? checkKeys.andThen(checkListed) : checkListed, builder));
        checksum.check(table, counted.get(), first.list().totals());
        if (rest.isEmpty()) {
            return first;
        }
        if (first.list().chunks().isPresent()) {
            try {
                return build(true, builder -> advance(first.list(), rest, checkKeys, builder));
            } catch (DiskCacheException _) {
                // The source has the files too.
            }
        }
        return build(true, builder -> source.read(segment, checkKeys, builder));
    }

    /** The start of a segment that the checksum describes. */
    private Optional<LogSegment> countedPart(LogSegment segment) {
        return evidence.checksum().flatMap(counts -> segment.upTo(counts.version()));
    }

    private void replay(LogSegment segment, Consumer<LiveChunk> consumer) {
        long inCheckpoint = replay.replay(segment, consumer);
        // A checksum tells more, and is never overwritten.
        hintOf(segment)
                .filter(hint -> countedPart(segment).isEmpty() && hint.files().orElseThrow() != inCheckpoint)
                .ifPresent(hint -> {
                    throw DamagedLogException.contradiction(
                            segment,
                            "The checkpoint %s has %s files, but %s says %s. Restore the checkpoint from a backup. If it is right as it is, delete the other file and call system.flush_metadata_cache"
                                    .formatted(
                                            table.logFile(segment.checkpoint()
                                                    .orElseThrow()
                                                    .name()),
                                            inCheckpoint,
                                            table.logFile(LastCheckpoint.NAME),
                                            hint.files().orElseThrow()));
                });
    }

    /** The hint, if it counts the files of the segment's checkpoint. */
    private Optional<LastCheckpoint> hintOf(LogSegment segment) {
        return segment.checkpoint()
                .flatMap(checkpoint -> evidence.hint()
                        .filter(hint -> hint.version() == checkpoint.version()
                                && hint.files().isPresent()));
    }

    Consumer<LiveChunk> checkingKeys(LogSegment segment, Consumer<LiveChunk> consumer) {
        return chunk -> {
            keys.check(table, segment, chunk);
            consumer.accept(chunk);
        };
    }

    private Result build(boolean hold, Consumer<FileListBuilder> source) {
        try (FileListBuilder builder = resources.newFileList(table, hold)) {
            source.accept(builder);
            FileList built = builder.build();
            return new Result(built, built.chunks().isPresent() || builder.isOverCap());
        }
    }
}
