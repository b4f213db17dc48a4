package dev.sluice.log.transaction;

import static io.trino.spi.type.BigintType.BIGINT;

import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.pruning.FileColumn;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.snapshot.SnapshotSettings;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.TableStorage;
import io.trino.filesystem.Location;
import io.trino.filesystem.local.LocalFileSystem;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Commits to a table of one column, {@code id}, whose files exist only in the log. Each file holds the one id that it is named for. */
final class LogOnlyTable {
    static final Metadata METADATA = new Metadata(
            "table",
            Optional.empty(),
            Optional.empty(),
            Metadata.PARQUET,
            Map.of(),
            new DeltaStruct(List.of(new DeltaField("id", DeltaPrimitive.LONG))).toJson(),
            List.of(),
            Map.of(),
            OptionalLong.empty());
    private static final Author AUTHOR = new Author("user", "query", "cluster", "test", Optional.empty());

    private LogOnlyTable() {}

    static Snapshots snapshots() {
        return new Snapshots(
                new SnapshotSettings(1 << 26, Duration.ofHours(1), 1 << 16),
                new Parallel(task -> Thread.ofVirtual().start(task), 2));
    }

    static TableStorage storage(Path root, String table) {
        return new TableStorage(new LocalFileSystem(root), Location.of("local:///" + table), Optional.of(root));
    }

    static Protocol protocol(String... writerFeatures) {
        return new Protocol(1, 7, Set.of(), Set.of(writerFeatures));
    }

    static AddFile file(long id) {
        return AddFile.written(
                "file" + id,
                Map.of(),
                10,
                0,
                "{\"numRecords\":2,\"minValues\":{\"id\":%s},\"maxValues\":{\"id\":%s},\"nullCount\":{\"id\":0}}"
                        .formatted(id, id));
    }

    static StagedOperation change(Operation operation, List<FilePruner> reads, Action... actions) {
        return new StagedOperation(AUTHOR, operation, reads, List.of(actions));
    }

    static StagedOperation write(Action... actions) {
        return change(new Operation("WRITE"), List.of(), actions);
    }

    static List<FilePruner> idsBelow(TableStorage storage, long end) {
        return List.of(new FilePruner(
                storage,
                TupleDomain.withColumnDomains(Map.of(
                        new FileColumn.Data(
                                ColumnRef.of(new DeltaField("id", DeltaPrimitive.LONG), ColumnMappingMode.NONE)),
                        Domain.create(ValueSet.ofRanges(Range.lessThan(BIGINT, end)), false))),
                Optional.empty()));
    }

    static List<AddFile> liveFiles(TableStorage storage) {
        Queue<AddFile> files = new ConcurrentLinkedQueue<>();
        snapshots().latest(storage).forEachChunk(chunk -> files.addAll(chunk.liveActions()));
        return List.copyOf(files);
    }
}
