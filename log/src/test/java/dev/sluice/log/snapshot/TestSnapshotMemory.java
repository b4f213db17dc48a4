package dev.sluice.log.snapshot;

import static io.trino.spi.type.BigintType.BIGINT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionWriter;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.action.UnknownFields;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.disk.DiskSpace;
import dev.sluice.log.pruning.FileColumn;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.table.StoreGuard;
import io.trino.filesystem.Location;
import io.trino.filesystem.local.LocalFileSystem;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The cap is kept by the snapshots' own count, and no answer depends on it. */
final class TestSnapshotMemory {
    private static final long CAP = 1 << 20;
    private static final ColumnRef ID = ColumnRef.of(new DeltaField("id", DeltaPrimitive.LONG), ColumnMappingMode.NONE);

    private final Snapshots snapshots = new Snapshots(
            new SnapshotSettings(CAP, Duration.ofHours(1), 1 << 16, ZoneOffset.UTC),
            new Parallel(task -> Thread.ofVirtual().start(task), 3),
            DiskSpace.NONE,
            Optional.empty());

    @TempDir
    private Path root;

    /** Commits files that each hold the one id that they are named for. */
    private DeltaTable commit(String table, long version, int firstFile, int endFile) throws IOException {
        TableStorage storage =
                new TableStorage(new LocalFileSystem(root), Location.of("local:///" + table), Optional.of(root));
        List<Action> actions = new ArrayList<>();
        if (version == 0) {
            String schema = new DeltaStruct(List.of(new DeltaField("id", DeltaPrimitive.LONG))).toJson();
            actions.add(new Protocol(1, 2, Set.of(), Set.of()));
            actions.add(new Metadata(
                    table,
                    Optional.empty(),
                    Optional.empty(),
                    Metadata.PARQUET,
                    Map.of(),
                    schema,
                    List.of(),
                    Map.of(),
                    OptionalLong.empty(),
                    UnknownFields.NONE));
        }
        IntStream.range(firstFile, endFile)
                .forEach(id -> actions.add(AddFile.written(
                        "%05d".formatted(id).repeat(20),
                        Map.of(),
                        1,
                        0,
                        "{\"numRecords\":1,\"minValues\":{\"id\":%s},\"maxValues\":{\"id\":%s},\"nullCount\":{\"id\":0}}"
                                .formatted(id, id))));
        storage.logStore().createExclusive(LogFile.commitName(version), ActionWriter.toLines(actions));
        return DeltaTable.inFolder(storage, new StoreGuard(true));
    }

    private void assertFilesFrom(DeltaTable table, long id, int expected) {
        FilePruner pruner = new FilePruner(
                table.storage(),
                TupleDomain.withColumnDomains(Map.of(
                        new FileColumn.Data(ID),
                        Domain.create(ValueSet.ofRanges(Range.greaterThanOrEqual(BIGINT, id)), false))),
                Optional.empty());
        AtomicInteger selected = new AtomicInteger();
        snapshots
                .latest(table)
                .scanAll(chunk -> selected.addAndGet(pruner.select(chunk).count()));
        assertThat(selected).hasValue(expected);
    }

    @Test
    void aTableThatOutgrowsTheCapIsStreamed() throws IOException {
        DeltaTable table = commit("t", 0, 0, 5_000);
        assertFilesFrom(table, 4_990, 10);
        assertThat(snapshots.latest(table).tryHoldFiles()).isTrue();
        assertThat(snapshots.retainedBytes()).isBetween(CAP / 2, CAP);

        commit("t", 1, 5_000, 90_000);
        assertFilesFrom(table, 4_990, 85_010);
        assertThat(snapshots.latest(table).tryHoldFiles()).isFalse();
        assertThat(snapshots.retainedBytes()).isLessThan(CAP / 10);
    }

    @Test
    void tablesThatLoadAtOnceShareTheCap() throws IOException {
        List<DeltaTable> tables = new ArrayList<>();
        for (int table = 0; table < 6; table++) {
            tables.add(commit("t" + table, 0, 0, 3_000));
        }
        for (int round = 0; round < 2; round++) {
            tables.parallelStream().forEach(table -> assertFilesFrom(table, 1_000, 2_000));
            tables.forEach(table -> assertFilesFrom(table, 2_999, 1));
            assertThat(snapshots.retainedBytes()).isPositive().isLessThanOrEqualTo(CAP);
        }
    }
}
