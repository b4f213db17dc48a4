package dev.sluice.log.checkpoint.read;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import dev.sluice.cache.read.CachedFile;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.CheckpointMetadata;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.action.Sidecar;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.concurrent.TaskGroup;
import dev.sluice.log.error.Failures;
import dev.sluice.log.error.StorageException;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.SupersededFiles;
import dev.sluice.log.parquet.FileSeal;
import dev.sluice.log.pruning.FileScreen;
import dev.sluice.log.replay.JsonActionReader;
import dev.sluice.log.segment.Checkpoint;
import dev.sluice.log.segment.DamagedLogException;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.storage.LogPaths;
import dev.sluice.log.table.DeltaTable;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoInputFile;
import io.trino.parquet.metadata.BlockMetadata;
import jakarta.annotation.Nullable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/** Reads a checkpoint of any kind: classic, multi-part, or V2 with or without sidecars. */
public final class CheckpointReader {
    public static final String SIDECAR_DIRECTORY = "_sidecars/";

    /** A writer that records a smaller size does not know it. */
    private static final long MIN_PARQUET_BYTES = 12;

    /** About what an add takes in a checkpoint. */
    private static final long BYTES_PER_ACTION = 100;
    /** Stands in for the size of a sidecar that records none. */
    private static final long USUAL_SIDECAR_BYTES = 1 << 20;
    /** Testing a batch takes about as long as reading it. */
    private static final int TESTS_PER_ROW_GROUP = 2;

    private final DeltaTable table;
    private final Checkpoint checkpoint;
    private final Parallel parallel;
    private final Map<String, Long> rowsByPart = new ConcurrentHashMap<>();
    private volatile boolean sawSeal;
    private volatile long sidecarBytes;
    /** The only part, which several passes of one reader then share. */
    private volatile @Nullable CheckpointFile solePart;

    public CheckpointReader(DeltaTable table, Checkpoint checkpoint, Parallel parallel) {
        this.table = table;
        this.checkpoint = checkpoint;
        this.parallel = parallel;
    }

    /**
     * The protocol, the metadata, and the transactions and domains.
     *
     * @throws DamagedLogException if the checkpoint cannot be used
     */
    public List<Action> readTableActions() {
        List<Action> found = collect(EnumSet.of(
                ActionKind.SIDECAR,
                ActionKind.PROTOCOL,
                ActionKind.METADATA,
                ActionKind.TXN,
                ActionKind.DOMAIN_METADATA,
                ActionKind.CHECKPOINT_METADATA));
        sidecarBytes = Streams.stream(Iterables.filter(found, Sidecar.class))
                .mapToLong(sidecar ->
                        sidecar.sizeInBytes() < MIN_PARQUET_BYTES ? USUAL_SIDECAR_BYTES : sidecar.sizeInBytes())
                .sum();
        List<Action> actions =
                found.stream().filter(action -> !(action instanceof Sidecar)).toList();
        require(actions.stream().anyMatch(Protocol.class::isInstance), "it has no protocol action");
        require(actions.stream().anyMatch(Metadata.class::isInstance), "it has no metaData action");
        require(
                !checkpoint.isUuidNamed() || actions.stream().anyMatch(CheckpointMetadata.class::isInstance),
                "it has no checkpointMetadata action");
        require(
                actions.stream()
                        .noneMatch(action ->
                                action instanceof CheckpointMetadata(long version) && version != checkpoint.version()),
                "it is of another version");
        return actions;
    }

    /**
     * Passes on the adds or the removes in batches, from several threads and in no order.
     *
     * @throws DamagedLogException if the checkpoint cannot be used
     */
    public void readFileActions(ActionKind kind, Consumer<List<Action>> consumer) {
        Queue<Sidecar> sidecars = new ConcurrentLinkedQueue<>();
        Consumer<List<Action>> withoutSidecars = withoutSidecars(sidecars, consumer);
        Set<ActionKind> kinds = EnumSet.of(kind, ActionKind.SIDECAR);
        forEachPart(
                part -> readJson(part, kinds, withoutSidecars),
                (file, tasks) -> new ParquetActionReader(file, tasks, withoutSidecars).readAll(kinds));
        forEachSidecar(sidecars, (file, tasks) -> new ParquetActionReader(file, tasks, consumer).readAll(Set.of(kind)));
    }

    /**
     * Passes on the adds that a screen keeps, as {@link #readFileActions} does, and reads little of the others.
     *
     * @return about how many adds there are in all
     */
    public long readAdds(FileScreen screen, Consumer<List<Action>> consumer) {
        return readProbed(new ScreenProbe(screen), consumer);
    }

    /** Likewise, for a share of the adds that is spread over all of them. */
    public long readSample(double share, Consumer<List<Action>> consumer) {
        return readProbed(new SampleProbe(share), consumer);
    }

    /**
     * Counts the adds that later commits have not ended. Where those removed nothing, an entry that they added again is
     * counted too.
     */
    public CheckpointTotals countAdds(SupersededFiles superseded) {
        CheckpointTotals totals = new CheckpointTotals(superseded);
        readProbed(totals::countUntouched, batch -> batch.forEach(action -> totals.count((AddFile) action)));
        return totals;
    }

    /** How many adds the footers count. It is exact for a checkpoint that Sluice wrote. */
    public long countAddsInFooters() {
        return checkpoint.parts().stream()
                .flatMap(part -> open(part).rowGroups().stream())
                .mapToLong(group -> CheckpointFile.countActions(group, ActionKind.ADD))
                .sum();
    }

    private long readProbed(RowProbe probe, Consumer<List<Action>> consumer) {
        LongAdder adds = new LongAdder();
        BiConsumer<CheckpointFile, TaskGroup> probed = (file, tasks) -> {
            ParquetActionReader reader = new ParquetActionReader(file, tasks, consumer);
            for (BlockMetadata group : file.rowGroups()) {
                long count = CheckpointFile.countActions(group, ActionKind.ADD);
                adds.add(count);
                if (count > 0) {
                    tasks.submit(() -> Optional.of(
                                    probe.find(file, group, parallel.withParallelism(TESTS_PER_ROW_GROUP)))
                            .filter(rows -> !rows.isEmpty())
                            .ifPresent(rows -> reader.read(group, Set.of(ActionKind.ADD), Optional.of(rows))));
                }
            }
        };
        Queue<Sidecar> sidecars = new ConcurrentLinkedQueue<>();
        Consumer<List<Action>> unprobed = withoutSidecars(sidecars, consumer.andThen(batch -> adds.add(batch.size())));
        forEachPart(part -> readJson(part, EnumSet.of(ActionKind.ADD, ActionKind.SIDECAR), unprobed), (file, tasks) -> {
            new ParquetActionReader(file, tasks, unprobed).readRare(Set.of(ActionKind.SIDECAR));
            probed.accept(file, tasks);
        });
        forEachSidecar(sidecars, probed);
        return adds.sum();
    }

    private static Consumer<List<Action>> withoutSidecars(Queue<Sidecar> sidecars, Consumer<List<Action>> consumer) {
        return batch -> {
            Iterables.addAll(sidecars, Iterables.filter(batch, Sidecar.class));
            consumer.accept(batch.stream()
                    .filter(action -> !(action instanceof Sidecar))
                    .toList());
        };
    }

    /** The files in the folder of sidecars that it needs. */
    public List<String> readSidecarNames() {
        return collect(EnumSet.of(ActionKind.SIDECAR)).stream()
                .map(action -> nameOf((Sidecar) action))
                .toList();
    }

    /** Sidecars always lie in the table's own folder, however the path is spelled. */
    private static String nameOf(Sidecar sidecar) {
        return LogPaths.decode(sidecar.path().substring(sidecar.path().lastIndexOf('/') + 1));
    }

    /** Whether reading has shown that Sluice wrote it, and for this version. */
    public boolean sawSeal() {
        return sawSeal;
    }

    /** The rows of the Parquet parts that were read, without those of any sidecars. */
    public long rowCount() {
        return rowsByPart.values().stream().mapToLong(Long::longValue).sum();
    }

    /** About how many actions it has, sidecars included, once {@link #readTableActions} has run. */
    public long estimatedActions() {
        return rowCount() + sidecarBytes / BYTES_PER_ACTION;
    }

    private List<Action> collect(Set<ActionKind> kinds) {
        Queue<Action> actions = new ConcurrentLinkedQueue<>();
        forEachPart(
                part -> readJson(part, kinds, actions::addAll),
                (file, tasks) -> new ParquetActionReader(file, tasks, actions::addAll).readRare(kinds));
        return List.copyOf(actions);
    }

    private void forEachPart(Consumer<LogFile> json, BiConsumer<CheckpointFile, TaskGroup> parquet) {
        parallel.run(tasks -> checkpoint
                .parts()
                .forEach(part -> tasks.submit(() -> {
                    if (part.isJson()) {
                        json.accept(part);
                    } else {
                        parquet.accept(open(part), tasks);
                    }
                })));
    }

    private void forEachSidecar(Queue<Sidecar> sidecars, BiConsumer<CheckpointFile, TaskGroup> reader) {
        parallel.run(tasks -> sidecars.stream()
                .collect(toImmutableMap(Sidecar::path, Function.identity(), (first, _) -> first))
                .values()
                .forEach(sidecar -> tasks.submit(() -> reader.accept(open(sidecar), tasks))));
    }

    private CheckpointFile open(LogFile part) {
        CheckpointFile known = solePart;
        if (known != null) {
            return known;
        }
        CheckpointFile file;
        try {
            file = open(table.open(part), part.size());
        } catch (IOException e) {
            throw damaged(table.logFile(part.name()), e);
        }
        sawSeal = file.seal().equals(Optional.of(FileSeal.of(part.name())));
        rowsByPart.put(part.name(), file.rowCount());
        solePart = checkpoint.parts().size() == 1 ? file : null;
        return file;
    }

    private CheckpointFile open(CachedFile file, long size) {
        return new CheckpointFile(
                file.asInputFile(),
                size,
                table.storage().localPath(table.root()).isPresent(),
                e -> {
                    file.forget();
                    return damaged(file.location(), e);
                });
    }

    private void readJson(LogFile part, Set<ActionKind> kinds, Consumer<List<Action>> consumer) {
        List<Action> batch = new ArrayList<>();
        JsonActionReader.readAll(table, part, kinds, action -> {
            batch.add(action);
            if (batch.size() == FileChunk.TARGET_FILES) {
                consumer.accept(List.copyOf(batch));
                batch.clear();
            }
        });
        consumer.accept(batch);
    }

    private CheckpointFile open(Sidecar sidecar) {
        String name = SIDECAR_DIRECTORY + nameOf(sidecar);
        CachedFile file;
        long size;
        try {
            TrinoInputFile input = table.log().open(name);
            size = StorageException.request(input::length);
            if (sidecar.sizeInBytes() >= MIN_PARQUET_BYTES && sidecar.sizeInBytes() != size) {
                throw new IOException(
                        "it has %s bytes, and its checkpoint says %s".formatted(size, sidecar.sizeInBytes()));
            }
            long modifiedMillis = StorageException.request(input::lastModified).toEpochMilli();
            file = table.storage().cache().holdsLogFiles() && table.isSettled(modifiedMillis)
                    ? table.storage().cache().open(input, size + "@" + modifiedMillis)
                    : CachedFile.uncached(input);
        } catch (IOException | RuntimeException e) {
            throw damaged(table.logFile(name), e);
        }
        return open(file, size);
    }

    private void require(boolean condition, String fault) {
        if (!condition) {
            throw damaged(table.logFile(checkpoint.name()), new IllegalArgumentException(fault));
        }
    }

    private DamagedLogException damaged(Location file, Exception failure) {
        return new DamagedLogException(
                checkpoint.name(), Failures.readFailure("checkpoint file", file, SLUICE_INVALID_LOG, failure));
    }
}
