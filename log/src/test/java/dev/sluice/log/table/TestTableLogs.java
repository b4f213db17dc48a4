package dev.sluice.log.table;

import static dev.sluice.log.testing.TestingTables.checkpoint;
import static dev.sluice.log.testing.TestingTables.commit;
import static dev.sluice.log.testing.TestingTables.file;
import static dev.sluice.log.testing.TestingTables.liveFiles;
import static dev.sluice.log.testing.TestingTables.metadata;
import static dev.sluice.log.testing.TestingTables.parallel;
import static dev.sluice.log.testing.TestingTables.protocol;
import static dev.sluice.log.testing.TestingTables.removal;
import static dev.sluice.log.testing.TestingTables.snapshots;
import static dev.sluice.log.testing.TestingTables.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.reflect.Reflection;
import dev.sluice.log.changes.ChangeFeed;
import dev.sluice.log.history.TimeTravel;
import dev.sluice.log.segment.Checkpoint;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.testing.ManagedTable;
import dev.sluice.log.testing.MemoryStore;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.local.LocalFileSystem;
import io.trino.filesystem.memory.MemoryFileSystem;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every {@link TableLog} promises. A new implementation joins with a nested class. */
final class TestTableLogs {
    @Nested
    final class LocalFolder extends Contract {
        @Override
        DeltaTable open(Path disk) {
            return inFolder(new LocalFileSystem(disk), "local:///t", Optional.of(disk));
        }
    }

    @Nested
    final class ObjectStore extends Contract {
        @Override
        DeltaTable open(Path disk) {
            return inFolder(new MemoryFileSystem(), "memory:///t", Optional.empty());
        }
    }

    @Nested
    final class RenamingStore extends Contract {
        @Override
        DeltaTable open(Path disk) {
            MemoryFileSystem files = new MemoryFileSystem();
            TrinoFileSystem hdfs = Reflection.newProxy(TrinoFileSystem.class, (_, method, arguments) -> {
                try {
                    return method.invoke(
                            files,
                            Stream.of(arguments)
                                    .map(argument -> argument instanceof Location location
                                            ? Location.of("memory:///" + location.path())
                                            : argument)
                                    .toArray());
                } catch (InvocationTargetException e) {
                    throw e.getCause();
                }
            });
            return inFolder(hdfs, "hdfs://namenode/t", Optional.empty());
        }
    }

    @Nested
    final class Memory extends Contract {
        @Override
        DeltaTable open(Path disk) {
            return new MemoryStore().table("t");
        }
    }

    @Nested
    final class MemoryWithUnpublishedCommits extends Contract {
        @Override
        DeltaTable open(Path disk) {
            MemoryStore store = new MemoryStore();
            DeltaTable unpublished = store.table("t");
            store.log(unpublished).holdBackCommits();
            return unpublished;
        }
    }

    @Nested
    final class ManagedOnDisk extends Contract {
        @Override
        DeltaTable open(Path disk) {
            TableStorage storage =
                    new TableStorage(new LocalFileSystem(disk), Location.of("local:///t"), Optional.of(disk));
            return new ManagedTable(storage, InstantSource.system()).open();
        }
    }

    @Nested
    final class ManagedInObjectStore extends Contract {
        @Override
        DeltaTable open(Path disk) {
            MemoryStore store = new MemoryStore();
            return new ManagedTable(store.table("t").storage(), store.clock()).open();
        }
    }

    private static DeltaTable inFolder(TrinoFileSystem files, String root, Optional<Path> disk) {
        return DeltaTable.inFolder(new TableStorage(files, Location.of(root), disk), new StoreGuard(true));
    }

    abstract static class Contract {
        private DeltaTable table;
        private TableLog log;

        abstract DeltaTable open(Path disk);

        @BeforeEach
        void openTable(@TempDir Path disk) {
            table = open(disk);
            log = table.log();
        }

        @Test
        void existsOnlyOnceAVersionIsCommitted() throws IOException {
            log.checkWritable();
            log.newSpool(0).close();
            assertThat(log.exists()).isFalse();
            assertThat(table.storage().fileSystem().listFiles(table.root()).hasNext())
                    .isFalse();
            assertThatThrownBy(() -> read(LogFile.commitName(0))).isInstanceOf(FileNotFoundException.class);

            commit(table, protocol(), metadata());
            assertThat(log.exists()).isTrue();
        }

        @Test
        void aWonCommitIsListedAndReadUnderTheNameThatItGot() throws IOException {
            CommitText text = text(protocol(), metadata());
            CommitOutcome.Won won = (CommitOutcome.Won) log.commit(0, text);

            LogFile listed = log.listAll().commits().get(0L);
            assertThat(listed.name()).isEqualTo(won.name());
            assertThat(listed.isCommit()).isTrue();
            assertThat(listed.size()).isEqualTo(text.size());
            assertThat(read(won.name())).isEqualTo(text.start().getBytes());
            assertThat(log.open(won.name(), listed.size()).length()).isEqualTo(text.size());
        }

        @Test
        void aTakenVersionIsLostAndStaysAsItWas() throws IOException {
            CommitText first = text(protocol(), metadata());
            CommitOutcome.Won won = (CommitOutcome.Won) log.commit(0, first);

            assertThat(log.commit(0, text(protocol(), metadata()))).isEqualTo(new CommitOutcome.Lost());
            assertThat(commitSpooled(0, text(protocol(), metadata()))).isEqualTo(new CommitOutcome.Lost());
            assertThat(read(won.name())).isEqualTo(first.start().getBytes());
            assertThat(log.listAll().commits()).containsOnlyKeys(0L);
        }

        @Test
        void aSpooledCommitOutlastsItsSpool() throws IOException {
            CommitText text = text(protocol(), metadata(), file(1));
            CommitOutcome.Won won = (CommitOutcome.Won) commitSpooled(0, text);
            assertThat(read(won.name())).isEqualTo(text.start().getBytes());
        }

        @Test
        void laterVersionsAreSpooledAndPublishedToo() throws IOException {
            commit(table, protocol(), metadata());
            CommitText text = text(file(1));
            CommitOutcome.Won won = (CommitOutcome.Won) commitSpooled(1, text);
            assertThat(commitSpooled(1, text(file(2)))).isEqualTo(new CommitOutcome.Lost());
            assertThat(read(won.name())).isEqualTo(text.start().getBytes());

            log.publish(1);
            assertThat(read(log.listAll().commits().get(1L).name()))
                    .isEqualTo(text.start().getBytes());
        }

        @Test
        void ofRacingWritersExactlyOneWins() {
            commit(table, protocol(), metadata());
            List<Long> writers = LongStream.range(0, 8).boxed().toList();
            List<CommitOutcome> outcomes =
                    parallel().withParallelism(8).map(writers, writer -> log.commit(1, text(file(writer))));

            assertThat(outcomes)
                    .filteredOn(CommitOutcome.Lost.class::isInstance)
                    .hasSize(7);
            assertThat(liveFiles(snapshots().latest(table)))
                    .containsExactly(file(Iterables.indexOf(outcomes, CommitOutcome.Won.class::isInstance)));
        }

        @Test
        void aListingHoldsItsRangeWithBothEndsAndNothingElse() {
            commit(table, protocol(), metadata());
            LongStream.rangeClosed(1, 11).forEach(id -> commit(table, file(id)));
            checkpoint(snapshots().at(table, 10));
            for (String stray : List.of(
                    LogFile.commitName(12) + ".tmp",
                    LogFile.prefix(3) + "/" + LogFile.commitName(13),
                    "_sluice/" + LogFile.commitName(14),
                    // Staged by a writer that lost.
                    LogFile.STAGED_COMMITS + LogFile.prefix(12) + "." + UUID.randomUUID() + ".json")) {
                SideFiles.shared(table.storage()).replace(stray, new byte[1]);
            }

            assertThat(log.list(2, 9).commits().keySet()).containsExactly(2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L);
            assertThat(log.list(2, 9).checkpoints()).isEmpty();
            assertThat(log.list(10, 10).checkpoints())
                    .extracting(Checkpoint::version)
                    .containsExactly(10L);
            assertThat(log.list(10, LogListing.LATEST).commits()).containsOnlyKeys(10L, 11L);
            assertThat(log.list(12, LogListing.LATEST).latestVersion()).isEmpty();
            assertThat(log.listAll().latestVersion()).hasValue(11);
        }

        @Test
        void snapshotsTimesAndChangesAreReadThroughIt() {
            Snapshots snapshots = snapshots();
            commit(table, protocol(), metadata(), file(1));
            Snapshot first = snapshots.latest(table);
            commit(table, file(2));
            commit(table, removal(table, file(1)), file(3));

            Snapshot latest = snapshots.latest(table);
            assertThat(liveFiles(latest)).containsExactly(file(2), file(3));
            assertThat(liveFiles(first)).containsExactly(file(1));
            assertThat(first.isStillInLog()).isTrue();
            assertThat(TimeTravel.versionAt(latest, table.clock().instant().plusSeconds(60)))
                    .isEqualTo(2);

            Queue<String> changed = new ConcurrentLinkedQueue<>();
            new ChangeFeed(0, snapshots.at(table, 1), latest, snapshots, parallel())
                    .forEach(rows -> changed.add(rows.version() + " " + rows.path()));
            assertThat(changed).containsExactlyInAnyOrder("0 file1", "1 file2");
        }

        @Test
        void anOwnCommitIsFollowedWithoutReadingTheTableAnew() {
            Snapshots snapshots = snapshots();
            commit(table, protocol(), metadata());
            Snapshot before = snapshots.latest(table);
            CommitText text = text(file(1));
            Snapshot made = snapshots
                    .afterOwnCommit(before, (CommitOutcome.Won) log.commit(1, text), text)
                    .orElseThrow();
            snapshots.acknowledge(table, made.header(), text);

            assertThat(liveFiles(snapshots.latest(table))).containsExactly(file(1));
            assertThat(snapshots.stillHolds(table, made)).isTrue();
        }

        private CommitOutcome commitSpooled(long version, CommitText text) throws IOException {
            try (CommitSpool spool = log.newSpool(version)) {
                Files.write(spool.file(), text.start().getBytes());
                return log.commit(version, CommitText.spooled(spool.file(), text.firstLine(), text.size()));
            }
        }

        private byte[] read(String name) throws IOException {
            try (InputStream input = log.open(name).newStream()) {
                return input.readAllBytes();
            }
        }
    }
}
