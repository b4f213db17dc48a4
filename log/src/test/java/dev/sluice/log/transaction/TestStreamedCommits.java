package dev.sluice.log.transaction;

import static dev.sluice.log.transaction.LogOnlyTable.METADATA;
import static dev.sluice.log.transaction.LogOnlyTable.file;
import static dev.sluice.log.transaction.LogOnlyTable.liveFiles;
import static dev.sluice.log.transaction.LogOnlyTable.protocol;
import static dev.sluice.log.transaction.LogOnlyTable.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.checksum.LiveFiles;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.TableStorage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class TestStreamedCommits {
    private static final int FILES = 1500;

    private final Snapshots snapshots = LogOnlyTable.snapshots();
    private final List<CommitNotice> announced = new ArrayList<>();
    private final CommitLoop committer = new CommitLoop(snapshots, announced::add);
    private TableStorage table;
    private Snapshot read;

    @BeforeEach
    void createTable(@TempDir Path root) {
        table = LogOnlyTable.storage(root, "t");
        committer.create(
                table,
                write(protocol("rowTracking", "domainMetadata"), METADATA),
                consumer -> consumer.accept(files(0)));
        read = snapshots.latest(table);
    }

    @Test
    void removeAllFilesWithoutHoldingThem() {
        StagedOperation removal = streamed(AllFiles.scan(read), AllFiles.removals(read));
        assertThat(removal.actions()).isEmpty();
        assertThat(committer.commitOnce(read, removal, new SetTransaction("app", 1, OptionalLong.empty())))
                .hasValue(1);

        assertThat(liveFiles(table)).isEmpty();
        assertThat(announced.getLast().growth()).hasValue(new LiveFiles(-FILES, -10 * FILES));
        assertThat(announced.getLast().info().isBlindAppend()).hasValue(false);
        assertThat(announced.getLast().info().text("isolationLevel")).hasValue("WriteSerializable");
    }

    @Test
    void conflictWithAWinnerThatTouchedOneOfTheirFiles() {
        StagedOperation removal = streamed(List.of(), AllFiles.removals(read));
        committer.commit(read, write(file(FILES - 1).remove(0, true)));
        assertThatThrownBy(() -> committer.commit(read, removal)).hasMessageContaining("changed the same file");
        assertThat(liveFiles(table)).hasSize(FILES - 1);
    }

    @Test
    void takeNewRowIdsAfterALostRace() {
        AtomicInteger passes = new AtomicInteger();
        FileActions adds = FileActions.of(consumer -> {
            if (passes.incrementAndGet() == 2) {
                new CommitLoop(LogOnlyTable.snapshots(), _ -> {}).commit(read, write(file(9000)));
            }
            consumer.accept(files(FILES));
        });
        assertThat(committer.commit(read, streamed(List.of(), adds))).isEqualTo(2);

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

        assertThatThrownBy(() -> committer.commit(read, streamed(List.of(), failing)))
                .hasMessageContaining("disk is gone");
        assertThatThrownBy(() -> committer.commit(read, streamed(List.of(), fewer)))
                .hasMessageContaining("changed between two passes");
        assertThat(snapshots.latest(table).version()).isZero();
    }

    private static StagedOperation streamed(List<FilePruner> reads, FileActions files) {
        return new StagedOperation(write().author(), new Operation("WRITE"), reads, List.of(), files);
    }

    private static List<AddFile> files(long first) {
        return LongStream.range(first, first + FILES)
                .mapToObj(LogOnlyTable::file)
                .toList();
    }
}
