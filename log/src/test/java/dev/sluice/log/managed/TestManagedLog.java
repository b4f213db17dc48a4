package dev.sluice.log.managed;

import static dev.sluice.log.testing.MemoryCatalog.Call.LOAD;
import static dev.sluice.log.testing.MemoryCatalog.Call.PROPOSE;
import static dev.sluice.log.testing.MemoryCatalog.Call.REPORT;
import static dev.sluice.log.testing.TestingTables.checkpoint;
import static dev.sluice.log.testing.TestingTables.commit;
import static dev.sluice.log.testing.TestingTables.file;
import static dev.sluice.log.testing.TestingTables.liveFiles;
import static dev.sluice.log.testing.TestingTables.metadata;
import static dev.sluice.log.testing.TestingTables.parallel;
import static dev.sluice.log.testing.TestingTables.protocol;
import static dev.sluice.log.testing.TestingTables.snapshots;
import static dev.sluice.log.testing.TestingTables.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.CommitInfo;
import dev.sluice.log.cleanup.LogCleanup;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.snapshot.VersionChecksum;
import dev.sluice.log.storage.ListedFile;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.CommitOutcome;
import dev.sluice.log.table.CommitText;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.table.Maintenance;
import dev.sluice.log.table.TableLog;
import dev.sluice.log.table.TableRequirements;
import dev.sluice.log.testing.ManagedTable;
import dev.sluice.log.testing.MemoryCatalog;
import dev.sluice.log.testing.MemoryCatalog.Call;
import dev.sluice.log.testing.MemoryCatalog.Fault;
import dev.sluice.log.testing.MemoryStore;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoOutputFile;
import io.trino.spi.TrinoException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

final class TestManagedLog {
    private final MemoryStore store = new MemoryStore();
    private final ManagedTable managed = new ManagedTable(store.table("t").storage(), store.clock());
    private final MemoryCatalog catalog = managed.catalog();
    private final DeltaTable table = managed.open();
    private final SideFiles folder = SideFiles.shared(table.storage());
    private final Snapshots snapshots = snapshots();

    TestManagedLog() {
        TableRequirements required = catalog.requirements();
        commit(table, timed(0), required.addTo(protocol()), required.addTo(metadata()));
    }

    @Test
    void commitsArePublishedInTheBackgroundAndReportedOnce() {
        commit(table, file(1));
        commit(table, file(2));
        assertThat(published()).containsExactly(0L);
        assertThat(files()).containsExactly(file(1), file(2));

        catalog.takeCalls();
        managed.runBackgroundWork();
        assertThat(catalog.takeCalls()).containsExactly(REPORT);
        assertThat(published()).containsExactly(0L, 1L, 2L);
        assertThat(catalog.unpublished()).isEmpty();
        assertThat(files()).containsExactly(file(1), file(2));
    }

    @Test
    void theNextWriterPublishesWhatAKilledOneLeft() {
        commit(managed.inAnotherProcess().open(), file(1));
        // This one died between the copy and the report.
        ManagedTable other = managed.inAnotherProcess();
        commit(other.open(), file(2));
        fail(REPORT, Fault.REQUEST_LOST);
        other.runBackgroundWork();
        assertThat(catalog.unpublished()).containsOnly(1L, 2L);

        commit(table, file(3));
        managed.runBackgroundWork();
        assertThat(catalog.unpublished()).isEmpty();
        assertThat(published()).containsExactly(0L, 1L, 2L, 3L);
    }

    @Test
    void theLimitOnUnpublishedCommitsOnlySlowsAWriter() {
        LongStream.rangeClosed(1, 8).forEach(id -> commit(table, file(id)));
        assertThat(catalog.unpublished()).containsOnly(7L, 8L);
        assertThat(files()).hasSize(8);
    }

    @Test
    void aCommitThatIsTooLargeForMemoryIsPublishedWhole() {
        commit(table, LongStream.range(0, 7000).mapToObj(id -> file(id)).toArray(AddFile[]::new));
        assertThat(table.log().list(1, 1).commits().get(1L).size()).isGreaterThan(1 << 20);
        managed.runBackgroundWork();
        assertThat(catalog.unpublished()).isEmpty();
        assertThat(files()).hasSize(7000);
    }

    @Test
    void whatWentAroundTheCatalogIsNeitherReadNorReported() {
        commit(table, file(1));
        folder.create(LogFile.commitName(1), text(file(8)).start().getBytes());
        folder.create(LogFile.commitName(2), text(file(9)).start().getBytes());

        assertThat(files()).containsExactly(file(1));
        assertThatThrownBy(() -> snapshots.at(table, 2)).hasMessageContaining("the latest is 1");
        assertThatThrownBy(() -> table.log().publish(1)).hasMessageContaining("has gone around the catalog");
        assertThat(catalog.unpublished()).containsOnly(1L);
    }

    @Test
    void aCheckpointOfWhatWentAroundTheCatalogIsIgnored() {
        checkpointAroundTheCatalog(text(file(8), file(9)));

        assertThat(files()).isEmpty();
        commit(table, file(1));
        assertThat(files()).containsExactly(file(1));
    }

    @Test
    void itIsIgnoredWhateverTheSizeOfItsCommitAndOnceThatIsMovedAway() {
        CommitText stray = text(file(8));
        checkpointAroundTheCatalog(stray);
        commit(table, file(1));
        assertThat(table.log().list(1, 1).commits().get(1L).size()).isEqualTo(stray.size());
        assertThat(files()).containsExactly(file(1));

        folder.delete(LogFile.commitName(1));
        assertThat(files()).containsExactly(file(1));
        assertThatThrownBy(() -> table.log().publish(1))
                .hasMessageContainingAll(LogFile.checkpointName(1), "has gone around the catalog");

        folder.delete(LogFile.checkpointName(1));
        table.log().publish(1);
        assertThat(catalog.unpublished()).isEmpty();
        assertThat(files()).containsExactly(file(1));
    }

    /** That writer's history: the same version 0, and a commit of its own. */
    private void checkpointAroundTheCatalog(CommitText commit) {
        folder.create(LogFile.commitName(1), commit.start().getBytes());
        checkpointFolder();
    }

    private void checkpointFolder() {
        DeltaTable bare = managed.openFolder();
        TableLog heedless = Reflection.newProxy(
                TableLog.class,
                (_, method, arguments) ->
                        method.getName().equals("isManaged") ? Boolean.TRUE : method.invoke(bare.log(), arguments));
        checkpoint(snapshots().latest(new DeltaTable(heedless, bare.storage(), bare.clock())));
        assertThat(bare.log().listAll().checkpoints()).hasSize(1);
    }

    /** Other engines report what they have published only with their next commit. */
    @Test
    void aCheckpointOfACommitThatIsPublishedButNotReportedIsRead() {
        commit(table, file(1));
        fail(REPORT, Fault.REQUEST_LOST);
        managed.runBackgroundWork();
        checkpointFolder();
        folder.delete(LogFile.commitName(0));

        assertThat(catalog.unpublished()).containsOnly(1L);
        assertThat(files()).containsExactly(file(1));
    }

    @Test
    void noCompactionOrChecksumOfAnotherHistoryIsRead() {
        commit(table, file(1));
        commit(table, new CommitInfo(LogJson.newObject().put("txnId", "accepted")), file(2));
        String checksum = "{\"txnId\": \"%s\", \"numFiles\": %s, \"tableSizeBytes\": 1}";
        folder.create(
                "%s.%s.compacted.json".formatted(LogFile.prefix(1), LogFile.prefix(2)),
                text(file(8), file(9)).start().getBytes());
        folder.create(LogFile.checksumName(2), checksum.formatted("stray", 7).getBytes(UTF_8));

        for (int round = 0; round < 2; round++) {
            assertThat(VersionChecksum.read(table, 2)).isEmpty();
            assertThat(files()).containsExactly(file(1), file(2));
            managed.runBackgroundWork();
        }
        folder.replace(
                LogFile.checksumName(2), checksum.formatted("accepted", 2).getBytes(UTF_8));
        assertThat(VersionChecksum.read(table, 2)).isPresent();
    }

    @Test
    void aStoreThatCannotCreateTheFileExclusivelyIsNamed() {
        AtomicBoolean unable = new AtomicBoolean();
        TrinoFileSystem client = Reflection.newProxy(TrinoFileSystem.class, (_, method, arguments) -> {
            if (unable.get() && method.getName().equals("newOutputFile")) {
                return Reflection.newProxy(TrinoOutputFile.class, (_, _, _) -> {
                    throw new UnsupportedOperationException("the store ignored the condition");
                });
            }
            return method.invoke(store.fileSystem(), arguments);
        });
        DeltaTable other = new ManagedTable(
                        new TableStorage(client, Location.of("memory:///other"), Optional.empty()), store.clock())
                .open();
        commit(other, timed(0), protocol(), metadata());
        commit(other, file(1));

        unable.set(true);
        for (Runnable step : List.<Runnable>of(
                () -> other.log().commit(2, text(file(2))), () -> other.log().publish(1))) {
            assertThatThrownBy(step::run)
                    .isInstanceOf(TrinoException.class)
                    .hasMessageContainingAll("cannot commit atomically", "ignored the condition");
        }
    }

    @Test
    void aLostLatestCommitIsAnErrorAndNoOlderVersion() {
        commit(table, file(1));
        managed.runBackgroundWork();
        folder.delete(LogFile.commitName(1));
        assertThatThrownBy(this::files).hasMessageContaining(LogFile.commitName(1) + " is missing");
    }

    @Test
    void anUnclearOutcomeIsSettledByTheCommitItself() {
        long version = 0;
        for (Fault fault : List.of(Fault.REQUEST_LOST, Fault.REPLY_LOST, Fault.LATE, Fault.REPEATED, Fault.THROTTLED)) {
            fail(PROPOSE, fault, fault);
            version++;
            assertThat(table.log().commit(version, text(file(version)))).isInstanceOf(CommitOutcome.Won.class);
        }
        assertThat(files()).hasSize(5);
    }

    @Test
    void itIsSettledByItsFirstLineOnceTheCatalogHasForgottenIt() {
        ManagedTable rival = managed.inAnotherProcess();
        assertThat(commitWhile(1, () -> rival.open().log().publish(1), Fault.REPLY_LOST))
                .isInstanceOf(CommitOutcome.Won.class);

        assertThat(commitWhile(
                        2,
                        () -> {
                            commit(rival.open(), file(9));
                            rival.runBackgroundWork();
                        },
                        Fault.REQUEST_LOST))
                .isEqualTo(new CommitOutcome.Lost());
        assertThat(files()).containsExactly(file(1), file(9));
        assertThat(staged()).hasSize(2);
    }

    /** Something happens between a proposal that gets no reply and the writer's next question. */
    private CommitOutcome commitWhile(long version, Runnable meanwhile, Fault fault) {
        catalog.setFaults(call -> {
            if (call == PROPOSE) {
                return fault;
            }
            catalog.setFaults(_ -> Fault.NONE);
            meanwhile.run();
            return Fault.NONE;
        });
        return table.log().commit(version, text(file(version)));
    }

    @Test
    void onlyACertainFailureIsAnException() {
        fail(PROPOSE, Fault.REFUSED);
        assertThatThrownBy(() -> table.log().commit(1, text(file(1)))).hasMessage("The catalog says no");

        catalog.setFaults(call -> call == PROPOSE ? Fault.THROTTLED : Fault.NONE);
        assertThatThrownBy(() -> table.log().commit(1, text(file(1))))
                .hasMessageContaining("nothing was committed: too many requests");

        catalog.setFaults(call -> call == PROPOSE ? Fault.REQUEST_LOST : Fault.NONE);
        assertThat(table.log().commit(1, text(file(1)))).isInstanceOf(CommitOutcome.Unknown.class);
        // For all that the writer knows, the first request is still on its way.
        fail(PROPOSE, Fault.REQUEST_LOST, Fault.REFUSED);
        assertThat(table.log().commit(1, text(file(1)))).isInstanceOf(CommitOutcome.Unknown.class);
        assertThat(files()).isEmpty();

        catalog.setFaults(call -> call == PROPOSE ? Fault.REPLY_LOST : Fault.REQUEST_LOST);
        assertThat(table.log().commit(1, text(file(1)))).isInstanceOf(CommitOutcome.Unknown.class);
        catalog.setFaults(_ -> Fault.NONE);
        assertThat(files()).containsExactly(file(1));
    }

    @Test
    void underRandomFaultsAndKillsEachAcknowledgedCommitLandsOnce() {
        Random random = new Random(1);
        List<ManagedTable> writers = new ArrayList<>(List.of(managed, managed.inAnotherProcess()));
        List<AddFile> acknowledged = new ArrayList<>();
        List<AddFile> possible = new ArrayList<>();
        catalog.setFaults(_ -> random.nextInt(3) > 0 ? Fault.NONE : Fault.values()[random.nextInt(7)]);
        for (long id = 1; id <= 400; id++) {
            int writer = random.nextInt(2);
            try {
                DeltaTable opened = writers.get(writer).lookUp();
                // Some writers are a version behind.
                long version = Math.max(1, snapshots.latest(opened).version() + (random.nextInt(4) == 0 ? 0 : 1));
                switch (opened.log().commit(version, text(file(id)))) {
                    case CommitOutcome.Won _ -> acknowledged.add(file(id));
                    case CommitOutcome.Unknown _ -> possible.add(file(id));
                    case CommitOutcome.Lost _ -> {}
                }
            } catch (TrinoException e) {
                assertThat(e).hasMessageContaining("The catalog");
            }
            switch (random.nextInt(4)) {
                case 0 -> writers.set(writer, managed.inAnotherProcess());
                case 1 -> writers.get(writer).runBackgroundWork();
                default -> {}
            }
        }
        catalog.setFaults(_ -> Fault.NONE);
        Snapshot latest = snapshots().latest(managed.open());
        possible.addAll(acknowledged);
        assertThat(acknowledged).hasSizeGreaterThan(100);
        assertThat(liveFiles(latest))
                .containsAll(acknowledged)
                .isSubsetOf(possible)
                .hasSize((int) latest.version())
                .isEqualTo(liveFiles(snapshots.latest(managed.lookUp())));
    }

    @Test
    void aLookupIsTheOnlyRequestOfAQuery() {
        commit(table, file(1));
        for (Runnable change : List.<Runnable>of(
                () -> {},
                () -> {},
                () -> commit(managed.inAnotherProcess().open(), file(2)),
                managed::runBackgroundWork)) {
            change.run();
            catalog.takeCalls();
            liveFiles(snapshots.latest(managed.lookUp()));
            assertThat(catalog.takeCalls()).containsExactly(LOAD);
        }
    }

    @Test
    void aLookupAnswersOnlyOnceAndNeverHidesAnOwnCommit() {
        DeltaTable first = managed.lookUp();
        snapshots.latest(first);
        commit(managed.inAnotherProcess().open(), file(1));
        assertThat(snapshots.latest(first).version()).isEqualTo(1);

        DeltaTable overtaken = managed.lookUp();
        commit(table, file(2));
        assertThat(snapshots.latest(overtaken).version()).isEqualTo(2);
    }

    @Test
    void aHeldSnapshotOutlastsPublishingAndTheStagedFiles() {
        commit(table, file(1));
        Snapshot before = snapshots.latest(table);
        CommitText text = text(file(2));
        Snapshot made = snapshots
                .afterOwnCommit(before, (CommitOutcome.Won) table.log().commit(2, text), text)
                .orElseThrow();
        store.clock().advance(Duration.ofSeconds(5));
        managed.runBackgroundWork();
        snapshots.latest(managed.lookUp());
        assertThat(snapshots.stillHolds(table, made)).isTrue();

        staged().forEach(file -> folder.delete(LogFile.STAGED_COMMITS + file.name()));
        assertThat(liveFiles(made)).containsExactly(file(1), file(2));
        assertThat(liveFiles(snapshots.latest(managed.lookUp()))).containsExactly(file(1), file(2));
    }

    @Test
    void itsFolderAloneIsRefusedWhetherOrNotTheTableIsHeld() {
        commit(table, file(1));
        for (int round = 0; round < 2; round++) {
            assertThatThrownBy(() -> snapshots.latest(managed.openFolder())).hasMessageContaining("catalogManaged");
            assertThatThrownBy(() -> snapshots.at(managed.openFolder(), 0)).hasMessageContaining("catalogManaged");
            assertThat(liveFiles(snapshots.latest(table))).containsExactly(file(1));
            snapshots.at(table, 0);
        }
    }

    @Test
    void aHeldFolderIsRefusedOnceACatalogTakesItOver() {
        DeltaTable plain = store.table("plain");
        commit(plain, protocol(), metadata());
        snapshots.latest(plain);
        commit(plain, catalog.requirements().addTo(protocol()));
        assertThatThrownBy(() -> snapshots.latest(plain)).hasMessageContaining("catalogManaged");
    }

    @Test
    void onlyAPublishedVersionGetsACheckpoint() {
        commit(table, file(1));
        commit(table, file(2));
        checkpoint(snapshots.at(table, 1));
        assertThat(published()).containsExactly(0L, 1L);
        assertThat(table.log().listAll().checkpoints()).hasSize(1);
        assertThat(files()).containsExactly(file(1), file(2));
    }

    @Test
    void theLogIsCleanedUpOnlyWithPermission() {
        commit(table, timed(1), file(1));
        commit(table, timed(2), file(2));
        checkpoint(snapshots.latest(table));
        store.clock().advance(Duration.ofDays(40));
        commit(table, timed(0), file(3));
        LogCleanup cleanup = new LogCleanup(parallel());

        catalog.allow(Set.of(Maintenance.DATA_CLEANUP));
        assertThat(cleanup.run(snapshots.latest(table), Duration.ZERO)).isZero();
        catalog.allow(Set.of(Maintenance.METADATA_CLEANUP));
        assertThat(cleanup.run(snapshots.latest(table), Duration.ZERO)).isEqualTo(4);
        assertThat(published()).containsExactly(2L);
        assertThat(files()).containsExactly(file(1), file(2), file(3));
        managed.runBackgroundWork();
        assertThat(published()).containsExactly(2L, 3L);
    }

    private CommitInfo timed(long millisFromNow) {
        return new CommitInfo(
                LogJson.newObject().put("inCommitTimestamp", store.clock().millis() + millisFromNow));
    }

    private void fail(Call failing, Fault... faults) {
        Queue<Fault> left = new ArrayDeque<>(List.of(faults));
        catalog.setFaults(call -> call == failing ? Objects.requireNonNullElse(left.poll(), Fault.NONE) : Fault.NONE);
    }

    /** As a process finds them that has not read the table before. */
    private List<AddFile> files() {
        return liveFiles(snapshots().latest(managed.inAnotherProcess().open()));
    }

    private Set<Long> published() {
        return managed.openFolder().log().listAll().commits().keySet();
    }

    private List<ListedFile> staged() {
        return folder.list(LogFile.STAGED_COMMITS);
    }
}
