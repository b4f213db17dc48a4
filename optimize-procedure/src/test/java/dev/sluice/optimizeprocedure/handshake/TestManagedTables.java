package dev.sluice.optimizeprocedure.handshake;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_METASTORE_ERROR;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static dev.sluice.log.features.TableFeature.CATALOG_MANAGED;
import static dev.sluice.log.testing.MemoryCatalog.ID_PROPERTY;
import static dev.sluice.log.testing.TestingTables.metadata;
import static dev.sluice.log.testing.TestingTables.parallel;
import static dev.sluice.log.testing.TestingTables.protocol;
import static dev.sluice.optimizeprocedure.testing.MemoryLake.assertFails;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import dev.sluice.log.action.Action;
import dev.sluice.log.cleanup.LogCleanup;
import dev.sluice.log.cleanup.StagedCommits;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.log.table.DefinitionChange;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.table.Maintenance;
import dev.sluice.log.table.TableLog;
import dev.sluice.log.table.TableRequirements;
import dev.sluice.log.testing.ManagedTable;
import dev.sluice.log.testing.TestingTables;
import dev.sluice.log.transaction.Operation;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.origin.CloneMode;
import dev.sluice.optimizeprocedure.testing.MemoryLake;
import dev.sluice.optimizeprocedure.testing.MemoryTable;
import io.trino.spi.TrinoException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Vacuum, clone and restore where a catalog owns the commits. None is published unless a test asks for it. */
final class TestManagedTables {
    private final MemoryLake lake = new MemoryLake();
    private final ManagedTable managed = lake.manage("t");
    private final MemoryTable table = lake.table("t");
    private final TableRequirements required = managed.catalog().requirements();

    TestManagedTables() {
        table.commit(required.addTo(protocol()), required.addTo(metadata("mine", "1")));
        table.add("old");
        table.commit(table.removal("old"), table.write("new"));
    }

    @Test
    void aVacuumKeepsTheFilesOfUnpublishedCommits() {
        assertThat(table.vacuum()).isEqualTo(1);
        assertThat(table.files()).containsExactly("new");
    }

    @Test
    void maintenanceNeedsTheCatalogsPermission() {
        managed.catalog().allow(Set.of(Maintenance.METADATA_CLEANUP));
        assertFails(table::vacuum, PERMISSION_DENIED, "vacuum it", "DATA_CLEANUP");
        assertFails(
                () -> commit(OperationKind.OPTIMIZE, table.file("new").remove(0, false)),
                PERMISSION_DENIED,
                "DATA_REORGANIZATION");
        assertThat(table.files()).containsExactly("new", "old");
        assertThat(table.announcements()).isEmpty();
    }

    @Test
    void stagedFilesGoOnceTheirVersionHasBeenPublishedForTheRetention() {
        for (long version : List.of(1L, 3L, 4L)) {
            // As by writers that lost, or that are about to propose.
            SideFiles.shared(table.table().storage())
                    .create(
                            "%s%s.%s.json"
                                    .formatted(LogFile.STAGED_COMMITS, LogFile.prefix(version), UUID.randomUUID()),
                            new byte[1]);
        }
        LogCleanup cleanup = new LogCleanup(parallel());
        Duration retention = Duration.ofDays(1);
        lake.pass(Duration.ofDays(2));
        managed.runBackgroundWork();
        table.add("third");
        assertThat(cleanup.run(table.latest(), retention)).isZero();

        lake.pass(Duration.ofDays(2));
        managed.catalog().allow(Set.of());
        assertThat(cleanup.run(table.latest(), retention)).isZero();
        managed.catalog().allow(Set.of(Maintenance.METADATA_CLEANUP));
        assertThat(LogCleanup.countExpired(table.latest(), retention)).isEqualTo(3);
        assertThat(cleanup.run(table.latest(), retention)).isEqualTo(3);
        assertThat(StagedCommits.list(table.table()))
                .extracting(LogFile::version)
                .containsExactly(3L, 3L, 4L);
        assertThat(TestingTables.liveFiles(TestingTables.snapshots().latest(table.table())))
                .hasSize(2);
    }

    @Test
    void theCatalogHearsOfEachChangeOfTheDefinition() {
        commit(OperationKind.SET_PROPERTIES, required.addTo(metadata("other", "2")));
        commit(OperationKind.WRITE, table.write("third"));
        List<DefinitionChange> changes = managed.catalog().changes().reversed();
        assertThat(changes.get(0)).isEqualTo(DefinitionChange.NONE);
        assertThat(changes.get(1).metadata().orElseThrow().configuration()).containsEntry("other", "2");
        assertThat(changes.get(1).removedProperties()).containsExactly("mine");
    }

    @Test
    void whatTheCatalogRequiresCannotBeGivenUp() {
        for (String key : List.of(ID_PROPERTY, "delta.checkpointPolicy", "delta.enableInCommitTimestamps")) {
            assertFails(
                    () -> commit(
                            OperationKind.SET_PROPERTIES,
                            table.header().metadata().withProperties(Map.of(key, "false"))),
                    NOT_SUPPORTED,
                    "requires the property " + key);
        }
        assertFails(
                () -> commit(
                        OperationKind.SET_PROPERTIES,
                        required.removeTiesFrom(table.header().protocol())),
                NOT_SUPPORTED,
                "requires the table feature catalogManaged");
    }

    @Test
    void aRestoreToBeforeTheCatalogTookOverKeepsWhatItRequires() {
        TableRequirements later = lake.manage("adopted").catalog().requirements();
        MemoryTable adopted = lake.create("adopted", "mine", "1");
        adopted.commit(
                later.addTo(adopted.header().protocol()),
                later.addTo(adopted.header().metadata().withConfiguration(Map.of())),
                adopted.write("file"));

        adopted.restore(0);
        assertThat(adopted.live()).isEmpty();
        assertThat(adopted.header().supports(CATALOG_MANAGED)).isTrue();
        assertThat(adopted.header().metadata().configuration())
                .containsAllEntriesOf(later.properties())
                .containsEntry("mine", "1");
        long version = adopted.latest().version();
        adopted.restore(0);
        assertThat(adopted.latest().version()).isEqualTo(version);
    }

    @Test
    void aCloneIsTiedOnlyToItsOwnCatalog() {
        MemoryTable plain = table.cloneTo("plain", CloneMode.DEEP);
        assertThat(plain.live()).hasSize(1);
        assertThat(plain.header().supports(CATALOG_MANAGED)).isFalse();
        assertThat(plain.header().metadata().configuration())
                .containsKey("mine")
                .doesNotContainKey(ID_PROPERTY);

        lake.manage("copy");
        MemoryTable copy = lake.updated("source").cloneTo("copy", CloneMode.DEEP);
        for (int round = 0; round < 3; round++) {
            assertThat(copy.header().supports(CATALOG_MANAGED)).isTrue();
            assertThat(copy.header().metadata().configuration()).containsEntry(ID_PROPERTY, "copy");
            copy.cloneFrom(table.latest(), CloneMode.DEEP);
        }
        assertThat(copy.latest().version()).isEqualTo(1);
    }

    @Test
    void aCloneKeepsItsSourcesFilesByACommitThatIsNotPublished() {
        MemoryTable source = lake.create("source");
        source.add("shared");
        table.cloneFrom(source.latest(), CloneMode.SHALLOW);
        source.remove("shared");
        assertThat(source.vacuum()).isZero();

        // A vacuum in another catalog cannot ask this one.
        lake.forgetCatalog("t");
        assertFails(source::vacuum, SLUICE_UNSUPPORTED_FEATURE, "Nothing was deleted", "catalogManaged");
        assertThat(source.files()).containsExactly("shared");
    }

    @Test
    void aSearchThatSeesOnlyTheFolderCountsEveryStagedCommit() {
        TableFolder folder = new TableFolder(managed.openFolder());
        TestingTables.checkpoint(table.latest());
        ForeignFolders before = ForeignFolders.UNKNOWN.update(folder, lake.job("search"));
        assertThat(before.folders()).isEmpty();

        table.cloneFrom(lake.updated("source").latest(), CloneMode.SHALLOW);
        assertThat(managed.catalog().unpublished()).containsExactly(3L);
        assertThat(before.update(folder, lake.job("search")).folders())
                .containsExactly(lake.table("source").folder().uri() + "/");
    }

    @Test
    void aSearchDoesNotTakeALackOfCredentialsForDamage() {
        DeltaTable opened = table.table();
        TableLog cutOff = Reflection.newProxy(TableLog.class, (_, method, arguments) -> {
            if (method.getName().equals("open")) {
                throw new TrinoException(SLUICE_METASTORE_ERROR, "Cannot get credentials");
            }
            return method.invoke(opened.log(), arguments);
        });
        TableFolder folder = new TableFolder(new DeltaTable(cutOff, opened.storage(), opened.clock()));
        assertFails(
                () -> ForeignFolders.UNKNOWN.update(folder, lake.job("search")),
                SLUICE_METASTORE_ERROR,
                "Cannot get credentials");
    }

    private void commit(OperationKind kind, Action action) {
        table.publish(Optional.of(table.latest()), StagedOperation.of(new Operation(kind), List.of(action)));
    }
}
