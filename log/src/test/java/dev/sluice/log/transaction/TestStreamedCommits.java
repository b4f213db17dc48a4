package dev.sluice.log.transaction;

import static dev.sluice.log.testing.TestingTables.file;
import static dev.sluice.log.testing.TestingTables.metadata;
import static dev.sluice.log.testing.TestingTables.protocol;
import static dev.sluice.log.transaction.TestingWriter.liveFiles;
import static dev.sluice.log.transaction.TestingWriter.onDisk;
import static dev.sluice.log.transaction.TestingWriter.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.log.action.AddFile;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.testing.MemoryStore;
import dev.sluice.log.testing.TestingTables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class TestStreamedCommits {
    private static final int FILES = 1500;

    private final Snapshots snapshots = TestingTables.snapshots();
    private final List<CommitNotice> announced = new ArrayList<>();
    private final TestingWriter writer = new TestingWriter(snapshots, announced::add);
    private DeltaTable table;
    private Snapshot read;

    @BeforeEach
    void createTable() {
        table = new MemoryStore().table("t");
        writer.create(
                table,
                write(protocol("rowTracking", "domainMetadata"), metadata())
                        .with(FileActions.ofNewTable(consumer -> consumer.accept(files(0)))));
        read = snapshots.latest(table);
    }

    @Test
    void removeAllFilesWithoutHoldingThem() {
        StagedOperation removal = streamed(AllFiles.scan(read), AllFiles.removals(read));
        assertThat(removal.actions()).isEmpty();
        assertThat(writer.beginBatch(read, "app", 1).commit(removal)).hasValue(1);

        assertThat(liveFiles(table)).isEmpty();
        assertThat(announced.getLast().growth()).hasValue(new LiveFiles(-FILES, -10 * FILES));
        assertThat(announced.getLast().info().isBlindAppend()).hasValue(false);
        assertThat(announced.getLast().info().text("isolationLevel")).hasValue("WriteSerializable");
    }

    @Test
    void conflictWithAWinnerThatTouchedOneOfTheirFiles() {
        StagedOperation removal = streamed(List.of(), AllFiles.removals(read));
        writer.commit(read, write(file(FILES - 1).remove(0, true)));
        assertThatThrownBy(() -> writer.commit(read, removal)).hasMessageContaining("changed the same file");
        assertThat(liveFiles(table)).hasSize(FILES - 1);
    }

    @Test
    void takeNewRowIdsAfterALostRace() {
        AtomicInteger passes = new AtomicInteger();
        FileActions adds = FileActions.of(consumer -> {
            if (passes.incrementAndGet() == 2) {
                new TestingWriter(TestingTables.snapshots()).commit(read, write(file(9000)));
            }
            consumer.accept(files(FILES));
        });
        assertThat(writer.commit(read, streamed(List.of(), adds))).isEqualTo(2);

        assertThat(liveFiles(table).stream()
                        .map(file -> file.baseRowId().orElseThrow())
                        .sorted()
                        .toList())
                .isEqualTo(LongStream.rangeClosed(0, 2 * FILES)
                        .map(index -> 2 * index)
                        .boxed()
                        .toList());
        assertThat(RowIds.highWaterMark(snapshots.latest(table).header())).isEqualTo(4 * FILES + 1);
        assertThat(announced.getLast().header().domains())
                .isEqualTo(snapshots.latest(table).header().domains());
    }

    @Test
    void commitNothingIfALaterPassFailsOrComesOutShort() {
        StreamedFiles all = consumer -> consumer.accept(files(FILES));
        FileActions failing = FileActions.of(all, _ -> {
            throw new UncheckedIOException(new IOException("disk is gone"));
        });
        FileActions fewer = FileActions.of(all, consumer -> consumer.accept(List.of(file(FILES))));

        assertThatThrownBy(() -> writer.commit(read, streamed(List.of(), failing)))
                .hasMessageContaining("disk is gone");
        assertThatThrownBy(() -> writer.commit(read, streamed(List.of(), fewer)))
                .hasMessageContaining("changed between two passes");
        assertThat(snapshots.latest(table).version()).isZero();
    }

    @Test
    void aStreamedFirstVersionGetsRowIdsThatLaterCommitsKeepAndFollow(@TempDir Path root) {
        DeltaTable table = onDisk(root, "new");
        StagedOperation first = write(protocol("rowTracking", "domainMetadata"), metadata(), file(0));
        StreamedFiles files = consumer -> IntStream.range(0, 10)
                .parallel()
                .forEach(batch -> consumer.accept(LongStream.rangeClosed(1, 500)
                        .mapToObj(id -> file(batch * 500L + id))
                        .toList()));
        writer.create(table, first.with(FileActions.ofNewTable(files)));

        List<AddFile> live = liveFiles(table);
        assertThat(live.stream()
                        .map(file -> file.baseRowId().orElseThrow())
                        .sorted()
                        .toList())
                .isEqualTo(LongStream.rangeClosed(0, 5000)
                        .map(index -> 2 * index)
                        .boxed()
                        .toList());
        assertThat(announced.getLast().growth()).hasValue(new LiveFiles(5001, 50_010));
        assertThat(announced.getLast().header().domains())
                .isEqualTo(snapshots.latest(table).header().domains());
        assertThatThrownBy(() -> writer.create(table, first.with(FileActions.ofNewTable(files))))
                .hasMessageContaining("Another table was created");

        AddFile kept = live.getLast();
        writer.commit(snapshots.latest(table), write(kept, file(9000)));
        assertThat(liveFiles(table)).contains(kept, file(9000).withRowIds(10_002, 1));
    }

    @Test
    void aStreamThatFailsCreatesNothing(@TempDir Path root) {
        DeltaTable table = onDisk(root, "new");
        assertThatThrownBy(() ->
                        writer.create(table, write(protocol(), metadata()).with(FileActions.ofNewTable(consumer -> {
                            consumer.accept(List.of(file(1)));
                            throw new IllegalStateException("source is gone");
                        }))))
                .hasMessage("source is gone");
        assertThat(root).isEmptyDirectory();
    }

    private static StagedOperation streamed(List<FilePruner> reads, FileActions files) {
        return write().reading(reads).with(files);
    }

    private static List<AddFile> files(long first) {
        return LongStream.range(first, first + FILES)
                .mapToObj(TestingTables::file)
                .toList();
    }
}
