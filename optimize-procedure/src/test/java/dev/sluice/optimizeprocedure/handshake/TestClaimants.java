package dev.sluice.optimizeprocedure.handshake;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_TABLE;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static dev.sluice.log.features.TableConfiguration.DELETION_VECTORS;
import static dev.sluice.optimizeprocedure.origin.CloneMode.SHALLOW;
import static dev.sluice.optimizeprocedure.testing.MemoryLake.assertFails;
import static dev.sluice.optimizeprocedure.vacuum.VacuumMode.FULL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.log.testing.TestingTables;
import dev.sluice.optimizeprocedure.job.CloneFinder;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.optimizeprocedure.testing.MemoryLake;
import dev.sluice.optimizeprocedure.testing.MemoryTable;
import dev.sluice.optimizeprocedure.vacuum.Vacuum;
import dev.sluice.optimizeprocedure.vacuum.VacuumMode;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A shallow clone keeps its source's files until there is proof that it needs none. Here it alone needs {@code old}. */
final class TestClaimants {
    private final MemoryLake lake = new MemoryLake();
    private final MemoryTable source = lake.updated("source", DELETION_VECTORS, "true");
    private final MemoryTable clone = lake.table("clone");

    @BeforeEach
    void cloneOld() {
        clone.cloneFrom(source.at(1), SHALLOW);
    }

    private List<CloneHold> holds() {
        return new Claimants(source.folder(), lake.job("drop")).clones();
    }

    private void assertStopsDeletion(ErrorCodeSupplier code, String reason) {
        for (VacuumMode mode : VacuumMode.values()) {
            assertFails(
                    () -> source.vacuum(ZERO, mode), code, "Nothing was deleted", "s.clone", reason, "forget_clone");
        }
        assertThat(holds()).singleElement().matches(hold -> hold.failure().isPresent());
        assertThat(source.files()).contains("old");
    }

    private void editRecord(Consumer<ObjectNode> change) {
        String name = Iterables.getOnlyElement(source.claims());
        ObjectNode record =
                source.folder().notes().read(name, ObjectNode.class::cast).orElseThrow();
        change.accept(record);
        source.folder().notes().write(name, record);
    }

    @ParameterizedTest
    @EnumSource
    void itsHistoryCountsForAsLongAsItRetainsIt(VacuumMode mode) {
        clone.remove("old");
        lake.pass(ofDays(7).minusMinutes(1));
        assertThat(source.vacuum(ZERO, mode))
                .containsEntry(Vacuum.KEPT_FOR_CLONES, 1L)
                .containsEntry(Vacuum.DELETED_FILES, 0L);
        lake.pass(ofMinutes(1));
        assertThat(source.vacuum(ZERO, mode)).containsEntry(Vacuum.DELETED_FILES, 1L);
        assertThat(source.claims()).isEmpty();
    }

    @Test
    void orForAsLongAsTheSourceRetainsItsOwn() {
        lake.pass(ofDays(100));
        clone.remove("old");
        lake.pass(ofDays(10));
        assertThat(source.vacuum(ofDays(30), FULL)).containsEntry(Vacuum.KEPT_FOR_CLONES, 1L);
    }

    @Test
    void itsOwnVacuumGivesItsHistoryUpAndARestoreRecordsItAgain() {
        source.restore(1);
        clone.remove("old");
        clone.vacuum();
        source.vacuum();
        assertThat(source.claims()).isEmpty();

        clone.restore(0);
        source.remove("old");
        assertThat(source.vacuum()).isZero();
    }

    @Test
    void aCloneOfACloneIsRecordedInEveryTableWhoseFilesItNames() {
        String vector = clone.deleteRow("old");
        MemoryTable grandchild = clone.cloneTo("grandchild", SHALLOW);
        clone.remove("old");

        assertThat(clone.vacuum(ZERO, FULL)).containsEntry(Vacuum.KEPT_FOR_CLONES, 1L);
        assertThat(source.vacuum()).isZero();
        assertThat(holds()).extracting(CloneHold::name).containsExactly(grandchild.sqlName());
        assertThat(clone.files()).containsExactly(vector);
        grandchild.assertWhole(0);
    }

    @Test
    void aMissingFolderIsNoProofAndNorIsAnotherTableInIt() {
        clone.vanish();
        assertStopsDeletion(SLUICE_INVALID_TABLE, "holds no Delta log");
        lake.create("clone");
        assertStopsDeletion(SLUICE_INVALID_TABLE, "holds another table");

        assertThat(Sources.forget(source.folder(), lake.table("other").folder().location()))
                .isFalse();
        assertThat(Sources.forget(source.folder(), clone.folder().location())).isTrue();
        assertThat(source.vacuum()).isOne();
    }

    @Test
    void aClaimThatWasNeverSettledNeedsProofToo() {
        editRecord(record -> record.putObject("pending").put("job", "killed").put("expires", 1));
        clone.vanish();
        assertStopsDeletion(SLUICE_INVALID_TABLE, "holds no Delta log");
    }

    @Test
    void aDamagedLogIsNoProof() {
        SideFiles.shared(clone.table().storage()).replace(LogFile.commitName(1), "{\"add\":".getBytes(UTF_8));
        assertStopsDeletion(SLUICE_INVALID_LOG, "corrupt");
    }

    @Test
    void aRecordThatCannotBeUnderstoodStopsTheVacuum() {
        editRecord(record -> record.remove("clone"));
        assertFails(source::vacuum, SLUICE_INVALID_LOG, "names no clone");
        source.folder()
                .notes()
                .write(
                        Iterables.getOnlyElement(source.claims()),
                        SideFiles.blank().put("formatVersion", 2));
        assertFails(source::vacuum, SLUICE_UNSUPPORTED_FEATURE, "format version 2");
        assertThat(source.files()).contains("old");
    }

    @Test
    void aCloneWhoseIdAnotherWriterChangedIsStillTheClone() {
        clone.commit(TestingTables.metadata());
        assertThat(source.vacuum()).isZero();

        clone.remove("old");
        clone.vacuum();
        assertThat(source.vacuum()).isOne();
        assertThat(source.claims()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void deletingItsFolderIsProof(boolean knowsItsSources) {
        if (!knowsItsSources) {
            clone.folder().noteNames("sources/").forEach(clone.folder().notes()::delete);
        }
        Runnable release = Sources.prepareRelease(clone.folder(), lake.job("drop"));
        assertThat(source.claims()).hasSize(1);
        clone.vanish();
        release.run();
        assertThat(source.vacuum()).isOne();
    }

    @Test
    void deletingAFolderThatWasNotInSightIsNone() {
        clone.vanish();
        Sources.prepareRelease(clone.folder(), lake.job("drop")).run();
        assertThat(source.claims()).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource
    void aCloneThatOnlyTheCatalogKnowsIsGivenARecord(VacuumMode mode) {
        Sources.forget(source.folder(), clone.folder().location());
        lake.named()
                .add(new CloneFinder.Candidate(clone.sqlName(), clone.folder().uri()));
        assertThat(source.vacuum(ZERO, mode)).containsEntry(Vacuum.KEPT_FOR_CLONES, 1L);

        lake.named().clear();
        assertThat(source.vacuum()).isZero();
    }

    @Test
    void namingAnExistingCloneLeavesOneRecord() {
        Sources.forget(source.folder(), clone.folder().location());
        for (String name : List.of("first", "second")) {
            Claim.ofExisting(
                    clone.latest(),
                    new SchemaTableName("s", name),
                    Claim.Unwritable.REFUSE,
                    lake.job("naming"),
                    () -> {});
        }
        assertThat(source.claims()).hasSize(1);
        assertThat(holds()).extracting(hold -> hold.name().getTableName()).containsExactly("second");
    }

    @Test
    void aLogShowsWhoseFilesItNamesEvenOnceItIsDamagedOrLost() {
        Job job = lake.job("search");
        assertThat(ForeignFolders.UNKNOWN.update(source.folder(), job).folders())
                .isEmpty();
        clone.remove("old");
        clone.cleanUpLog();
        ForeignFolders known = ForeignFolders.UNKNOWN.update(clone.folder(), job);
        assertThat(known.folders()).containsExactly("memory:///source/");

        clone.commit(AddFile.written("memory:///other/p=1/file", Map.of(), 1, 0, "{}"));
        SideFiles.shared(clone.table().storage()).replace(LogFile.commitName(3), "{\"add\":".getBytes(UTF_8));
        ForeignFolders damaged = known.update(clone.folder(), job);
        assertThat(damaged.folders()).containsExactlyInAnyOrder("memory:///source/", "memory:///other/p=1/");
        assertThat(damaged.readUpTo()).isEmpty();

        clone.vanish();
        assertThat(damaged.update(clone.folder(), job)).isEqualTo(damaged);
    }
}
