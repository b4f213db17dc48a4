package dev.sluice.log.transaction;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_STALE_MANIFEST;
import static dev.sluice.log.testing.TestingTables.file;
import static dev.sluice.log.testing.TestingTables.metadata;
import static dev.sluice.log.testing.TestingTables.protocol;
import static dev.sluice.log.transaction.OperationKind.DELETE;
import static dev.sluice.log.transaction.TestingWriter.change;
import static dev.sluice.log.transaction.TestingWriter.idsBelow;
import static dev.sluice.log.transaction.TestingWriter.liveFiles;
import static dev.sluice.log.transaction.TestingWriter.withVector;
import static dev.sluice.log.transaction.TestingWriter.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ObjectArrays;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.ChangeFile;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.testing.MemoryStore;
import dev.sluice.log.testing.TestingTables;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TestTableTransaction {
    private final MemoryStore store = new MemoryStore();
    private final DeltaTable table = store.table("t");
    private final Snapshots snapshots = TestingTables.snapshots();
    private final List<CommitNotice> announced = new ArrayList<>();
    private final TestingWriter writer = new TestingWriter(snapshots, announced::add);

    private Snapshot create(String... properties) {
        return writer.create(table, protocol(), metadata(properties), file(1), file(2));
    }

    /** Writes a file, and hands it to a transaction. */
    private AddFile written(TableTransaction transaction, long id) {
        store.write(table.storage().resolve(file(id).path()), new byte[1]);
        transaction.ownAdded(List.of(file(id)));
        return file(id);
    }

    private static StagedOperation delete(AddFile file, Action... rest) {
        return change(DELETE, ObjectArrays.concat((Action) file.remove(0, true), rest));
    }

    @Test
    void aCommitKeepsItsFilesAndIsMadeOnce() {
        try (TableTransaction transaction = writer.begin(create())) {
            assertThat(transaction.commit(write(written(transaction, 3)))).hasValue(1);
            assertThatThrownBy(transaction::commit).hasMessageContaining("already committed");
        }
        assertThat(store.files(table)).containsExactly("file3");
        assertThat(snapshots.latest(table).version()).isEqualTo(1);
    }

    @Test
    void anAbortRemovesItsFilesAndThoseThatComeLate() {
        TableTransaction transaction = writer.begin(create());
        transaction.stage(write(written(transaction, 3)));
        transaction.abort();

        assertThatThrownBy(() -> written(transaction, 4)).hasMessageContaining("already ended");
        assertThatThrownBy(transaction::commit).hasMessageContaining("already ended");
        assertThat(store.files(table)).isEmpty();
        assertThat(snapshots.latest(table).version()).isZero();
    }

    @Test
    void aScanOfWhatIsStagedNamesNoFileThatWasNotWritten() {
        try (TableTransaction transaction = writer.begin(create())) {
            CompletableFuture<?> writing = new CompletableFuture<>();
            transaction.awaitBeforeCommit(writing);
            transaction.stage(write(file(3)));
            Snapshot staged = transaction.snapshot();
            writing.completeExceptionally(new IllegalStateException("The bucket is full"));

            assertThatThrownBy(staged::loadTotals).hasMessage("The bucket is full");
        }
    }

    @Test
    void aListingThatASlowFileHasOutlastedIsMadeAgain() {
        Snapshot read = create();
        Future<?> slowFile =
                new FutureTask<Void>(() -> {
                    store.clock().advance(Duration.ofSeconds(1));
                    store.fileSystem().deleteDirectory(table.root());
                    return null;
                }) {
                    @Override
                    public Void get() throws InterruptedException, ExecutionException {
                        run();
                        return super.get();
                    }
                };

        assertThatThrownBy(() -> new CommitLoop(snapshots)
                        .commit(
                                read,
                                write(file(3)),
                                Optional.empty(),
                                new TestingCommitContext(),
                                slowFile,
                                new Rebases(_ -> {})))
                .hasMessageContaining("No Delta log");
        assertThat(table.log().exists()).isFalse();
    }

    @Test
    void anAbortDuringTheCommitRemovesNothing() {
        TableTransaction transaction = writer.begin(create());
        store.log(table).beforeNextCommit(transaction::abort);

        assertThat(transaction.commit(write(written(transaction, 3)))).hasValue(1);
        assertThat(store.files(table)).containsExactly("file3");
    }

    @Test
    void aConflictRemovesOnlyItsOwnFiles() {
        TableTransaction transaction = writer.begin(create());
        store.write(table.storage().resolve("file1"), new byte[1]);
        TestingTables.commit(table, file(1).remove(0, true));

        assertThatThrownBy(() -> transaction.commit(delete(file(1), withVector(file(1), 1), written(transaction, 3))))
                .hasMessageContaining("same file");
        assertThat(store.files(table)).containsExactly("file1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anUnknownOutcomeKeepsTheFiles(boolean lands) {
        try (TableTransaction transaction = writer.begin(create())) {
            store.log(table).loseNextReply(lands);
            assertThatThrownBy(() -> transaction.commit(write(written(transaction, 3))))
                    .isInstanceOfSatisfying(
                            CommitMayStandException.class,
                            failure ->
                                    assertThat(failure.getErrorCode().isFatal()).isTrue())
                    .hasMessageContaining("Check the table's history");
        }
        assertThat(store.files(table)).containsExactly("file3");
        assertThat(snapshots.latest(table).version()).isEqualTo(lands ? 1 : 0);
    }

    @Test
    void aHookThatFailsStopsNoOtherAndLosesNoFile() {
        Snapshot read = create();
        announced.clear();
        TestingWriter hooked = new TestingWriter(
                snapshots,
                _ -> {
                    throw new IllegalStateException("only logged");
                },
                _ -> {
                    throw new CommitMayStandException(SLUICE_STALE_MANIFEST, "told", new IOException());
                },
                announced::add);
        try (TableTransaction transaction = hooked.begin(read)) {
            assertThatThrownBy(() -> transaction.commit(write(written(transaction, 3))))
                    .hasMessage("told");
        }
        assertThat(announced).hasSize(1);
        assertThat(store.files(table)).containsExactly("file3");
    }

    @Test
    void attemptsShareTheFilesUntilOneLands() {
        Snapshot read = create();
        TestingTables.commit(table, file(1).remove(0, true));
        try (TableTransaction rows = writer.begin(read)) {
            AddFile added = written(rows, 3);
            TableTransaction first = rows.attemptOn(read);
            assertThatThrownBy(() -> first.commit(delete(file(1), added, written(first, 4))))
                    .hasMessageContaining("same file");
            assertThat(store.files(table)).containsExactly("file3");

            assertThat(rows.attemptOn(snapshots.latest(table)).commit(write(added)))
                    .hasValue(2);
        }
        assertThat(store.files(table)).containsExactly("file3");
    }

    @Test
    void nothingIsCommittedForNothingExceptALineInTheHistory() {
        Snapshot read = create();
        assertThat(writer.begin(read).commit()).isEmpty();
        assertThat(writer.begin(read).commit(write())).isEmpty();
        assertThat(writer.begin(read).commit(change(OperationKind.VACUUM_START)))
                .hasValue(1);
    }

    @Test
    void aBatchIsCommittedOnce() {
        Snapshot before = create();
        assertThat(writer.beginBatch(before, "loader", 7).commit(write())).hasValue(1);
        for (Snapshot read : List.of(before, snapshots.latest(table))) {
            for (long batch : List.of(6, 7)) {
                TableTransaction again = writer.beginBatch(read, "loader", batch);
                assertThat(again.commit(write(written(again, 3)))).isEmpty();
            }
        }
        assertThat(store.files(table)).isEmpty();
        assertThatThrownBy(() -> writer.beginBatch(before, "loader", 8).commit(write(file(3))))
                .hasMessageContainingAll("Version 1 (WRITE)", "loader");
        assertThat(writer.beginBatch(before, "other", 7).commit(write(file(3)))).hasValue(2);
        assertThat(writer.beginBatch(snapshots.latest(table), "loader", 7)
                        .commit(change(OperationKind.TRUNCATE, file(1).remove(0, true))))
                .as("only inserts, updates, deletes and merges are batches")
                .hasValue(3);

        // The latest record counts, and not the largest.
        TestingTables.commit(table, new SetTransaction("loader", 3, OptionalLong.empty()));
        assertThat(writer.beginBatch(snapshots.latest(table), "loader", 4).commit(write(file(4))))
                .hasValue(5);
    }

    @Test
    void severalOperationsSeeEachOtherAndCommitTheirNetEffect() {
        TableTransaction transaction = writer.begin(create());
        transaction.stage(write(written(transaction, 3), written(transaction, 4), written(transaction, 5)));
        transaction.stage(delete(file(1), withVector(file(1), 1)));
        transaction.stage(delete(withVector(file(1), 1), withVector(file(1), 2)));
        transaction.stage(delete(file(3)));
        transaction.stage(delete(file(4), withVector(file(4), 1)));
        List<AddFile> expected = List.of(withVector(file(1), 2), file(2), withVector(file(4), 1), file(5));

        assertThat(TestingTables.liveFiles(transaction.snapshot())).isEqualTo(expected);
        assertThat(TestingTables.liveFiles(snapshots.latest(table))).containsExactly(file(1), file(2));
        assertThat(transaction.commit()).hasValue(1);

        assertThat(liveFiles(table)).isEqualTo(expected);
        CommitNotice commit = announced.getLast();
        assertThat(commit.operation().actions())
                .containsExactlyInAnyOrder(
                        file(1).remove(0, true), withVector(file(1), 2), withVector(file(4), 1), file(5));
        assertThat(commit.info().text("operation")).hasValue("TRANSACTION");
        assertThat(commit.growth()).hasValue(new LiveFiles(2, 20));
        assertThat(store.files(table)).containsExactly("file4", "file5");
    }

    @Test
    void severalInsertsAreOneBlindAppendWithTheLastMetadata() {
        TableTransaction transaction =
                writer.begin(writer.create(table, protocol("rowTracking", "domainMetadata"), metadata()));
        for (int id = 1; id <= 3; id++) {
            transaction.stage(StagedOperation.of(
                    Operation.append().withOutputMetrics(List.of(file(id))),
                    List.of(metadata("mark", "" + id), file(id))));
        }
        transaction.commit();

        CommitNotice commit = announced.getLast();
        assertThat(commit.operation().actions(Metadata.class)).containsExactly(metadata("mark", "3"));
        assertThat(commit.info().text("operation")).hasValue("WRITE");
        assertThat(commit.info().isBlindAppend()).hasValue(true);
        assertThat(commit.operation().operation().metrics()).containsEntry("numOutputRows", 6L);
        assertThat(liveFiles(table))
                .containsExactly(file(1).withRowIds(0, 1), file(2).withRowIds(2, 1), file(3).withRowIds(4, 1));
    }

    @Test
    void conflictsAreJudgedOnWhatAnyOperationRead() {
        Snapshot read = create();
        TableTransaction transaction = writer.begin(read);
        transaction.stage(write(file(30)).reading(idsBelow(table.storage(), 10)));
        transaction.stage(write(file(40)));
        TestingTables.commit(table, file(2).remove(0, true));

        assertThatThrownBy(transaction::commit).hasMessageContaining("removed a file that this transaction read");
    }

    @Test
    void onlyChangesOfRowsShareACommit() {
        TableTransaction transaction = writer.begin(create());
        transaction.stage(write(file(3)));

        assertThatThrownBy(() -> transaction.stage(change(OperationKind.ADD_COLUMNS, metadata())))
                .hasMessageStartingWith("ADD COLUMNS cannot share a commit with WRITE");
        transaction.commit();
        assertThat(liveFiles(table)).extracting(AddFile::path).containsExactly("file1", "file2", "file3");
    }

    @Test
    void newFilesGetTheirRowIdsOnlyFromTheCommit() {
        TableTransaction transaction =
                writer.begin(writer.create(table, protocol("rowTracking", "domainMetadata"), metadata(), file(1)));
        transaction.stage(write(file(3), file(4)));
        assertThat(TestingTables.liveFiles(transaction.snapshot()))
                .containsExactly(file(1).withRowIds(0, 0), file(3), file(4));
        transaction.stage(delete(file(3)));
        writer.commit(table, write(file(5)));
        transaction.commit();

        assertThat(liveFiles(table))
                .containsExactly(file(1).withRowIds(0, 0), file(4).withRowIds(4, 2), file(5).withRowIds(2, 1));
    }

    @Test
    void onlyTheLastChangeFilesCount() {
        TableTransaction transaction = writer.begin(create());
        ChangeFile first = new ChangeFile("first", Map.of(), 1);
        ChangeFile whole = new ChangeFile("whole", Map.of(), 1);
        store.write(table.storage().resolve("first"), new byte[1]);
        transaction.own(List.of(table.storage().resolve("first")));

        transaction.stage(delete(file(1), first));
        transaction.stage(change(OperationKind.UPDATE));
        assertThat(transaction.staged().actions(ChangeFile.class)).containsExactly(first);
        transaction.stage(write(file(3)));
        assertThat(transaction.staged().actions(ChangeFile.class)).isEmpty();
        transaction.commit(change(OperationKind.TRANSACTION, whole));

        CommitNotice commit = announced.getLast();
        assertThat(commit.operation().actions(ChangeFile.class)).containsExactly(whole);
        assertThat(commit.operation().operation().parameters())
                .containsEntry("statements", "{\"DELETE\":1,\"UPDATE\":1,\"WRITE\":1}");
        assertThat(store.files(table)).isEmpty();
    }

    @Test
    void anyNumberOfRemovesSharesACommit() {
        TableTransaction transaction = writer.begin(writer.create(
                table,
                Stream.concat(
                                Stream.<Action>of(protocol(), metadata()),
                                LongStream.range(0, 1500).mapToObj(TestingTables::file))
                        .toArray(Action[]::new)));
        transaction.stage(delete(file(1), withVector(file(1), 1), written(transaction, 2000)));
        transaction.stage(delete(file(2)));
        Snapshot before = transaction.snapshot();
        transaction.stage(change(OperationKind.TRUNCATE).with(AllFiles.removals(before)));
        transaction.stage(write(written(transaction, 2001)));

        assertThat(TestingTables.liveFiles(transaction.snapshot())).containsExactly(file(2001));
        assertThat(before.loadTotals().files()).isEqualTo(1500);
        transaction.commit();

        assertThat(liveFiles(table)).containsExactly(file(2001));
        assertThat(announced.getLast().growth().orElseThrow().count()).isEqualTo(-1499);
        assertThat(store.files(table)).containsExactly("file2001");
    }

    @Test
    void aBatchThatEndsWithoutRowsIsStillSkipped() {
        writer.beginBatch(create(), "loader", 7).commit(write());
        TableTransaction again = writer.beginBatch(snapshots.latest(table), "loader", 7);
        again.stage(change(OperationKind.TRUNCATE, file(1).remove(0, true)));

        assertThat(again.commit(write())).isEmpty();
    }
}
