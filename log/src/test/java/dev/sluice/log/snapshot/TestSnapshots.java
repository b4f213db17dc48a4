package dev.sluice.log.snapshot;

import static dev.sluice.log.testing.TestingTables.checkpoint;
import static dev.sluice.log.testing.TestingTables.commit;
import static dev.sluice.log.testing.TestingTables.file;
import static dev.sluice.log.testing.TestingTables.liveFiles;
import static dev.sluice.log.testing.TestingTables.metadata;
import static dev.sluice.log.testing.TestingTables.parallel;
import static dev.sluice.log.testing.TestingTables.protocol;
import static dev.sluice.log.testing.TestingTables.removal;
import static dev.sluice.log.testing.TestingTables.snapshots;
import static io.trino.spi.type.BigintType.BIGINT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.log.changes.ChangeFeed;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.FileKeys;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.files.StagedFiles;
import dev.sluice.log.history.TimeTravel;
import dev.sluice.log.pruning.FileColumn;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.testing.MemoryStore;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TestSnapshots {
    private static final long TOO_SMALL_FOR_FILES = 600;

    private final MemoryStore store = new MemoryStore();
    private final DeltaTable table = store.table("t");

    @BeforeEach
    void createTable() {
        commit(table, protocol(), metadata(), file(1), file(2));
    }

    @Test
    void totalsAreKnownOnlyOnceTheFilesAreHeld() {
        Snapshot snapshot = snapshots().latest(table);
        assertThat(snapshot.knownTotals()).isEmpty();
        assertThat(snapshot.loadTotals()).isEqualTo(new FileTotals(2, 20, 0, OptionalLong.of(4)));
        assertThat(snapshot.knownTotals()).contains(snapshot.loadTotals());

        Snapshot streamed = snapshots(TOO_SMALL_FOR_FILES).latest(table);
        assertThat(streamed.tryHoldFiles()).isFalse();
        assertThat(streamed.knownTotals()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(longs = {1 << 20, TOO_SMALL_FOR_FILES})
    void aScanPassesOnWhatItsFilterMayMatch(long cap) {
        commit(table, removal(table, file(2)), file(3));
        FilePruner filter = new FilePruner(
                table.storage(),
                TupleDomain.withColumnDomains(Map.of(
                        new FileColumn.Data(
                                ColumnRef.of(new DeltaField("id", DeltaPrimitive.LONG), ColumnMappingMode.NONE)),
                        Domain.multipleValues(BIGINT, List.of(2L, 3L)))),
                Optional.empty());
        Queue<String> paths = new ConcurrentLinkedQueue<>();
        snapshots(cap)
                .latest(table)
                .scan(
                        filter,
                        selection -> selection.positions().stream()
                                .forEach(position ->
                                        paths.add(selection.chunk().files().path(position))));
        assertThat(paths).containsExactly("file3");
    }

    @ParameterizedTest
    @ValueSource(longs = {1 << 20, TOO_SMALL_FOR_FILES})
    void stagedFilesShowToNobodyElse(long cap) {
        Snapshots snapshots = snapshots(cap);
        Snapshot base = snapshots.latest(table);
        FileKeys ended = new FileKeys();
        ended.add(file(1).path(), Optional.empty());
        Snapshot staged = base.withStaged(
                base.header(),
                () -> new StagedFiles(List.of(ended), List.of(new LiveChunk(new FileChunk(List.of(file(4)))))));
        commit(table, file(5));

        assertThat(liveFiles(staged)).containsExactly(file(2), file(4));
        assertThat(staged.loadTotals().rows()).hasValue(4);
        assertThat(staged.knownTotals()).isEmpty();
        Queue<String> selected = new ConcurrentLinkedQueue<>();
        staged.scan(
                new FilePruner(table.storage(), TupleDomain.all(), Optional.empty()),
                selection -> selection.positions().stream()
                        .forEach(position ->
                                selected.add(selection.chunk().files().path(position))));
        assertThat(selected).containsExactlyInAnyOrder("file2", "file4");
        assertThat(liveFiles(staged.committed())).containsExactly(file(1), file(2));
        assertThat(liveFiles(snapshots.latest(table))).containsExactly(file(1), file(2), file(5));
    }

    @ParameterizedTest
    @ValueSource(longs = {1 << 20, TOO_SMALL_FOR_FILES})
    void aScanCanStopEarlyAndBeMadeAgain(long cap) {
        checkpoint(snapshots().latest(table));
        Snapshot snapshot = snapshots(cap).latest(table);
        FilePruner all = new FilePruner(table.storage(), TupleDomain.all(), Optional.empty());
        assertThat(snapshot.scanUntil(all, selection -> selection.count() > 0)).isTrue();
        assertThat(snapshot.scanUntil(all, selection -> selection.count() > 2)).isFalse();
        assertThat(liveFiles(snapshot)).containsExactly(file(1), file(2));
    }

    @Test
    void aCommitThatIsPublishedLaterStaysTheSameCommit() {
        store.log(table).holdBackCommits();
        commit(table, file(3));
        Snapshots snapshots = snapshots();
        Snapshot unpublished = snapshots.latest(table);
        store.clock().advance(Duration.ofMinutes(1));
        store.log(table).publishCommits();

        assertThat(unpublished.isStillInLog()).isTrue();
        assertThat(snapshots.latest(table).lastFile().name()).isEqualTo(LogFile.commitName(1));
        assertThat(snapshots.stillHolds(table, unpublished)).isTrue();
        assertThat(liveFiles(unpublished)).containsExactly(file(1), file(2), file(3));
    }

    @Test
    void aPastVersionIsAdvancedFromAnOlderOneThatIsHeld() {
        LongStream.rangeClosed(3, 6).forEach(id -> commit(table, file(id)));
        Snapshots snapshots = snapshots();
        Snapshot older = snapshots.at(table, 1);
        older.loadTotals();

        Snapshot later = snapshots.at(table, 3);
        assertThat(later.lineage()).isSameAs(older.lineage());
        assertThat(later.knownTotals()).map(FileTotals::files).contains(5L);
    }

    @Test
    void aVersionOrTimeThatIsNotThereIsRefusedWithTheRangeThatIs() {
        Instant start = store.clock().instant();
        for (long version = 1; version <= 4; version++) {
            store.clock().advance(Duration.ofHours(1));
            commit(table, file(10 + version));
        }
        checkpoint(snapshots().at(table, 2));
        SideFiles.shared(table.storage()).delete(LogFile.commitName(0));
        Snapshots snapshots = snapshots();

        for (long version : List.of(-1L, 5L, Long.MAX_VALUE)) {
            assertThatThrownBy(() -> snapshots.at(table, version))
                    .hasMessage("Version %s does not exist: the earliest is 2, and the latest is 4", version);
        }
        assertThatThrownBy(() -> snapshots.at(table, 1))
                .hasMessage("Version 1 is no longer in the log: the earliest is 2, and the latest is 4");
        Snapshot latest = snapshots.latest(table);
        for (Instant time : List.of(start, start.plus(Duration.ofMinutes(90)))) {
            assertThatThrownBy(() -> TimeTravel.versionAt(latest, time))
                    .hasMessage(
                            "The log has no version at or before %s: the earliest is 2, made at 2024-01-01T14:00:00Z, and the latest is 4",
                            time);
        }
        assertThatThrownBy(() -> new ChangeFeed(0, latest, latest, snapshots, parallel()).forEach(_ -> {}))
                .hasMessageEndingWith("it has those of version 1 to version 4. Set since_version to 0 or more");
    }
}
