package dev.sluice.log.transaction;

import static dev.sluice.log.testing.TestingTables.file;
import static dev.sluice.log.testing.TestingTables.metadata;
import static dev.sluice.log.testing.TestingTables.protocol;
import static dev.sluice.log.transaction.TestingWriter.inFolder;
import static dev.sluice.log.transaction.TestingWriter.liveFiles;
import static dev.sluice.log.transaction.TestingWriter.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import com.google.common.reflect.Reflection;
import com.google.common.util.concurrent.Futures;
import dev.sluice.log.checksum.Checksums;
import dev.sluice.log.replay.LoggedCommit;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.testing.TestingTables;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.memory.MemoryFileSystem;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Commits of one process that wait for each other. */
final class TestCommitQueue {
    private final TrinoFileSystem files = new MemoryFileSystem();
    private final AtomicInteger listings = new AtomicInteger();
    private final DeltaTable table = inFolder(new TableStorage(
            Reflection.newProxy(TrinoFileSystem.class, (_, method, arguments) -> {
                listings.addAndGet(method.getName().equals("listFilesStartingFrom") ? 1 : 0);
                return method.invoke(files, arguments);
            }),
            Location.of("memory:///t"),
            Optional.empty()));
    private final Snapshots snapshots = TestingTables.snapshots();
    /** What happens right after a version is committed, while the next commit still waits. */
    private final Map<Long, Runnable> after = new ConcurrentHashMap<>();

    private final TestingWriter writer = new TestingWriter(
            snapshots,
            commit -> after.getOrDefault(commit.header().version(), () -> {}).run());
    private final List<FutureTask<Long>> queued = new ArrayList<>();

    private Snapshot create() {
        writer.create(
                table,
                write(
                        protocol("rowTracking", "domainMetadata", "inCommitTimestamp"),
                        metadata().withProperties(Map.of("delta.enableInCommitTimestamps", "true")),
                        file(0)));
        return snapshots.latest(table);
    }

    private void enqueue(Snapshot read, StagedOperation change) {
        FutureTask<Long> commit = new FutureTask<>(() -> writer.commit(read, change));
        Thread thread = Thread.ofPlatform().start(commit);
        while (thread.isAlive() && !(LockSupport.getBlocker(thread) instanceof AbstractQueuedSynchronizer)) {
            Thread.yield();
        }
        queued.add(commit);
    }

    @Test
    void thoseThatWaitShareAListingAndStillLoseToOthers() throws Exception {
        Snapshot read = create();
        after.put(1L, () -> {
            LongStream.rangeClosed(2, 21).forEach(id -> enqueue(read, write(file(id))));
            enqueue(read, write(file(0).remove(0, true)));
            enqueue(read, write(file(0).remove(0, true)));
            listings.set(0);
        });
        after.put(5L, () -> {
            Snapshots others = TestingTables.snapshots();
            DeltaTable direct = inFolder(new TableStorage(files, table.root(), Optional.empty()));
            new TestingWriter(others).commit(others.latest(direct), write(file(99)));
        });
        writer.commit(read, write(file(1)));

        assertThatThrownBy(queued.removeLast()::get)
                .hasMessageContaining("Version 23 (WRITE)")
                .hasMessageContaining("same file");
        assertThat(Lists.transform(queued, Futures::getUnchecked))
                .isSorted()
                .hasSize(21)
                .doesNotContain(6L)
                .endsWith(23L);
        // Four, unless the machine stalls: the first, one after the lost race, and the winners of each removal.
        assertThat(listings).hasValueBetween(4, 12);
        assertThat(liveFiles(table).stream()
                        .map(file -> file.baseRowId().orElseThrow())
                        .sorted()
                        .toList())
                .isEqualTo(LongStream.rangeClosed(1, 22)
                        .map(index -> 2 * index)
                        .boxed()
                        .toList());
        assertThat(snapshots.latest(table).loadTotals())
                .isEqualTo(TestingTables.snapshots().latest(table).loadTotals());
        assertThat(table.log().list(0, LogListing.LATEST).commits().values().stream()
                        .map(file -> LoggedCommit.read(table, file).requiredInCommitTimestamp(table))
                        .toList())
                .isSorted()
                .doesNotHaveDuplicates();
    }

    @Test
    void aListingThatBeganBeforeACommitWaitedDoesNotServeIt() throws IOException {
        Snapshot read = create();
        // The table goes between the first commit's listing and its write, and only then does the second join.
        AtomicBoolean dropped = new AtomicBoolean();
        DeltaTable dropping = inFolder(new TableStorage(
                Reflection.newProxy(TrinoFileSystem.class, (_, method, arguments) -> {
                    if (method.getName().equals("newOutputFile") && !dropped.getAndSet(true)) {
                        files.deleteDirectory(table.root());
                        enqueue(read, write(file(2)));
                    }
                    return method.invoke(files, arguments);
                }),
                table.root(),
                Optional.empty()));

        writer.commit(snapshots.latest(dropping), write(file(1)));

        assertThatThrownBy(queued.getFirst()::get).hasMessageContaining("gap");
        assertThat(files.newInputFile(table.logFile(LogFile.commitName(2))).exists())
                .isFalse();
        assertThatThrownBy(() -> snapshots.latest(table)).hasMessageContaining("gap");
    }

    @Test
    void anOwnCommitThatWasReplacedBeforeAnyListingIsNotBelieved() throws IOException {
        Snapshot read = create();
        assertThat(read.loadTotals().files()).isEqualTo(1);
        writer.commit(read, write(file(1)));
        Location commit = table.logFile(LogFile.commitName(1));
        try (InputStream written = files.newInputFile(commit).newStream()) {
            files.newOutputFile(commit)
                    .createOrOverwrite(new String(written.readAllBytes(), UTF_8)
                            .replace("file1", "file7")
                            .getBytes(UTF_8));
        }

        assertThatThrownBy(() -> snapshots.latest(table)).hasMessageContaining(commit.toString());
        assertThatThrownBy(() -> writer.commit(read, write(file(2)))).hasMessageContaining(commit.toString());
    }

    @Test
    void aDropInThisProcessStopsThoseThatWait() throws IOException {
        Snapshot read = create();
        after.put(1L, () -> List.of(2, 3).forEach(id -> enqueue(read, write(file(id)))));
        after.put(2L, () -> {
            try {
                files.deleteDirectory(table.root());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            snapshots.invalidate(table);
        });
        writer.commit(read, write(file(1)));

        assertThatThrownBy(queued.getLast()::get).hasMessageContaining("No Delta log");
        assertThat(files.listFiles(table.root()).hasNext()).isFalse();
    }

    @Test
    void aCommitThatLandsInARecreatedTableDoesNotVouchForTheOldOne() {
        create();
        AtomicBoolean recreated = new AtomicBoolean();
        DeltaTable recreating = inFolder(new TableStorage(
                Reflection.newProxy(TrinoFileSystem.class, (_, method, arguments) -> {
                    if (method.getName().equals("newOutputFile")
                            && arguments[0].toString().endsWith(".json")
                            && !recreated.getAndSet(true)) {
                        files.deleteDirectory(table.root());
                        new TestingWriter(TestingTables.snapshots())
                                .create(table, write(protocol(), metadata().withProperties(Map.of("table", "new"))));
                    }
                    return method.invoke(files, arguments);
                }),
                table.root(),
                Optional.empty()));
        List<CommitNotice> announced = new ArrayList<>();
        new TestingWriter(snapshots, announced::add).commit(snapshots.latest(recreating), write(file(1)));

        CommitNotice stray = announced.getFirst();
        assertThat(stray.snapshot().orElseThrow().isStillInLog()).isFalse();
        assertThat(new Checksums(snapshots).write(stray, stray.snapshot())).isFalse();
        // The two tables have one id here, so the new one passes for a change of the old.
        assertThatThrownBy(() -> snapshots.latest(table)).hasMessageContaining(LogFile.commitName(0) + " has changed");
        snapshots.invalidate(table);
        assertThat(List.of(snapshots.at(table, 1), snapshots.latest(table)))
                .allMatch(
                        snapshot -> snapshot.header().metadata().configuration().containsKey("table"));
    }
}
