package dev.sluice.log.checkpoint.read;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;

import com.google.common.collect.Iterables;
import dev.sluice.cache.read.CachedFile;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.CheckpointMetadata;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.action.Sidecar;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.concurrent.TaskGroup;
import dev.sluice.log.error.Failures;
import dev.sluice.log.error.StorageException;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.parquet.CheckedFooter;
import dev.sluice.log.parquet.FileSeal;
import dev.sluice.log.replay.JsonActionReader;
import dev.sluice.log.segment.Checkpoint;
import dev.sluice.log.segment.DamagedLogException;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.storage.LogPaths;
import dev.sluice.log.table.DeltaTable;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoInputFile;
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
import java.util.function.Consumer;
import java.util.function.Function;

/** Reads a checkpoint of any kind: classic, multi-part, or V2 with or without sidecars. */
public final class CheckpointReader {
    public static final String SIDECAR_DIRECTORY = "_sidecars/";

    /** A writer that records a smaller size does not know it. */
    private static final long MIN_PARQUET_BYTES = 12;

    private final DeltaTable table;
    private final Checkpoint checkpoint;
    private final Parallel parallel;
    private final Map<String, Long> rowsByPart = new ConcurrentHashMap<>();
    private volatile boolean sawSeal;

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
        List<Action> actions = collect(EnumSet.of(
                ActionKind.PROTOCOL,
                ActionKind.METADATA,
                ActionKind.TXN,
                ActionKind.DOMAIN_METADATA,
                ActionKind.CHECKPOINT_METADATA));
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
        readParts(EnumSet.of(kind, ActionKind.SIDECAR), batch -> {
            Iterables.addAll(sidecars, Iterables.filter(batch, Sidecar.class));
            consumer.accept(batch.stream()
                    .filter(action -> !(action instanceof Sidecar))
                    .toList());
        });
        parallel.run(tasks -> sidecars.stream()
                .collect(toImmutableMap(Sidecar::path, Function.identity(), (first, _) -> first))
                .values()
                .forEach(sidecar -> tasks.submit(() -> readSidecar(sidecar, kind, tasks, consumer))));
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

    private List<Action> collect(Set<ActionKind> kinds) {
        Queue<Action> actions = new ConcurrentLinkedQueue<>();
        readParts(kinds, actions::addAll);
        return List.copyOf(actions);
    }

    private void readParts(Set<ActionKind> kinds, Consumer<List<Action>> consumer) {
        parallel.run(tasks -> checkpoint
                .parts()
                .forEach(part -> tasks.submit(() -> {
                    if (part.isJson()) {
                        readJson(part, kinds, consumer);
                    } else {
                        readParquet(part, kinds, tasks, consumer);
                    }
                })));
    }

    private void readParquet(LogFile part, Set<ActionKind> kinds, TaskGroup tasks, Consumer<List<Action>> consumer) {
        CachedFile file;
        try {
            file = table.open(part);
        } catch (IOException e) {
            throw damaged(table.logFile(part.name()), e);
        }
        CheckedFooter footer = readParquet(file, part.size(), kinds, tasks, consumer);
        sawSeal = footer.seal().equals(Optional.of(FileSeal.of(part.name())));
        rowsByPart.put(part.name(), footer.metadata().getParquetMetadata().getNum_rows());
    }

    private CheckedFooter readParquet(
            CachedFile file, long size, Set<ActionKind> kinds, TaskGroup tasks, Consumer<List<Action>> consumer) {
        Function<Exception, RuntimeException> failure = e -> {
            file.forget();
            return damaged(file.location(), e);
        };
        return new ParquetActionReader(file.asInputFile(), size, tasks, failure, consumer).read(kinds);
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

    private void readSidecar(Sidecar sidecar, ActionKind kind, TaskGroup tasks, Consumer<List<Action>> consumer) {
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
        readParquet(file, size, Set.of(kind), tasks, consumer);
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
