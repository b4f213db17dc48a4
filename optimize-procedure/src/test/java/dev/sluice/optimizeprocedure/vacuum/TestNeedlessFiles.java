package dev.sluice.optimizeprocedure.vacuum;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_FILESYSTEM_ERROR;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_VERSION_NOT_FOUND;
import static dev.sluice.log.features.TableConfiguration.DELETED_FILE_RETENTION;
import static dev.sluice.log.features.TableConfiguration.DELETION_VECTORS;
import static dev.sluice.optimizeprocedure.testing.MemoryLake.assertFails;
import static dev.sluice.optimizeprocedure.vacuum.VacuumMode.FULL;
import static dev.sluice.optimizeprocedure.vacuum.VacuumMode.LITE;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.spi.StandardErrorCode.USER_CANCELED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.ChangeFile;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.log.testing.TestingTables;
import dev.sluice.optimizeprocedure.job.FolderListing;
import dev.sluice.optimizeprocedure.testing.MemoryLake;
import dev.sluice.optimizeprocedure.testing.MemoryTable;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Which files a vacuum deletes, of a table that has no clones. */
final class TestNeedlessFiles {
    private final MemoryLake lake = new MemoryLake();

    @AfterEach
    void everyTrapSprang() {
        lake.assertAllSprung();
    }

    private Set<String> candidates(MemoryTable table, OptionalLong otherStatement) {
        Set<String> paths = new HashSet<>();
        new Vacuum(table.latest(), ZERO, FULL, () -> otherStatement, lake.job("dry run"))
                .dryRun(file -> assertThat(paths.add(file.path())).isTrue());
        return paths;
    }

    @Test
    void aDryRunNamesWhatARunDeletesAndWritesNothing() {
        MemoryTable table = lake.create("t");
        table.add("p=a%3Ab/1", "p=100%25/2", "p=a+b é/3", "p=100%25/gone");
        table.write("_change_data/changes");
        table.commit(table.removal("gone"), new ChangeFile("_change_data/changes", Map.of(), 10));
        table.writeAll("p=a:b/orphan");

        lake.take("");
        assertThat(candidates(table, OptionalLong.empty()))
                .containsExactlyInAnyOrder("p=100%25/gone", "_change_data/changes", "p=a:b/orphan");
        assertThat(lake.take("(newOutput|delete).*")).isZero();

        assertThat(table.vacuum(ZERO, FULL))
                .containsEntry(FolderListing.LISTED_FILES, 6L)
                .containsEntry(Vacuum.CANDIDATE_BYTES, 30L)
                .containsEntry(Vacuum.DELETED_FILES, 3L)
                .containsEntry(Vacuum.DELETED_BYTES, 30L);
        assertThat(table.files()).containsExactlyInAnyOrder("p=a%3Ab/1", "p=100%25/2", "p=a+b é/3");
        assertThat(table.info(3).path("operation").asText()).isEqualTo("VACUUM START");
        assertThat(table.info(3).at("/operationMetrics/numFilesToDelete").asInt())
                .isEqualTo(3);
        assertThat(table.info(4).at("/operationMetrics/numDeletedFiles").asInt())
                .isEqualTo(3);
        assertThat(table.announcements()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aVersionStaysUntilItWasReplacedForAsLongAsTheRetention(VacuumMode mode) {
        MemoryTable table = lake.create("t");
        table.add("old");
        lake.pass(ofDays(365));
        long replaced = lake.now();
        table.remove("old");

        lake.store().clock().set(Instant.ofEpochMilli(replaced).plus(ofDays(7)));
        assertThat(table.vacuum(ofDays(7), mode)).containsEntry(Vacuum.DELETED_FILES, 0L);
        assertThat(table.vacuum(ofDays(7), mode)).containsEntry(Vacuum.DELETED_FILES, 1L);
    }

    @Test
    void removedFilesAgeByTheirCommitAndOthersByTheirTime() {
        MemoryTable table = lake.create("t");
        table.add("a", "b", "c", "live");
        table.writeAll("old orphan");
        lake.pass(ofDays(300));
        table.remove("a");
        lake.pass(ofDays(20));
        table.remove("b");
        lake.pass(ofDays(10));
        // A long statement stamps its removes when it starts.
        RemoveFile early = table.removal("c");
        lake.pass(ofDays(10));
        table.commit(early);
        table.writeAll("uncommitted");
        // It keeps no tombstone that is older than a week.
        TestingTables.checkpoint(table.latest());
        lake.snapshots().invalidateAll();

        table.vacuum(ofDays(30), FULL);
        assertThat(table.files()).containsExactlyInAnyOrder("b", "c", "live", "uncommitted");
        table.vacuum(ofDays(7), FULL);
        assertThat(table.files()).containsExactlyInAnyOrder("c", "live", "uncommitted");
    }

    @Test
    void aCommitWithoutATimeIsAsOldAsItsRemoves() {
        MemoryTable table = lake.create("t");
        table.add("copied", "recent");
        RemoveFile old = table.removal("copied");
        lake.pass(ofDays(10));
        TestingTables.commit(table.table(), old);
        TestingTables.commit(table.table(), table.removal("recent"));

        table.vacuum(ofDays(7), FULL);
        assertThat(table.files()).containsExactly("recent");
    }

    @ParameterizedTest
    @EnumSource
    void filesAndVectorsThatAreLiveAgainStay(VacuumMode mode) {
        MemoryTable table = lake.create("t", DELETION_VECTORS, "true");
        table.add("a", "b");
        String first = table.deleteRow("a");
        table.deleteRow("a");
        table.remove("b");
        table.restore(2);

        assertThat(table.vacuum(ZERO, mode)).containsEntry(Vacuum.DELETED_FILES, 1L);
        assertThat(table.files()).containsExactlyInAnyOrder("a", "b", first);
    }

    @Test
    void aLiveFileStaysHoweverTheLogSpellsIt() {
        MemoryTable table = lake.create("t");
        table.writeAll("p=a%3A/absolute", "rooted", "dotted", "moved/Elsewhere", "orphan");
        table.commit(
                Stream.of("memory:///t/p=a%253A/absolute", "/t/rooted", "./dotted", "memory:///second/mount/elsewhere")
                        .map(path -> AddFile.written(path, Map.of(), 10, 0, "{}"))
                        .toArray(Action[]::new));

        assertThat(candidates(table, OptionalLong.empty())).containsExactly("orphan");
    }

    @Test
    void hiddenNamesAndOtherTablesStay() {
        MemoryTable table = lake.table("host");
        table.define(
                new DeltaStruct(
                        List.of(new DeltaField("id", DeltaPrimitive.LONG), new DeltaField("_p", DeltaPrimitive.LONG))),
                List.of("_p"));
        lake.create("host/a/guest").add("file");
        table.writeAll(
                "_checkpoints/offsets/0",
                "_SUCCESS",
                ".hidden/file",
                "_q=1/file",
                "_p=1/_temporary/file",
                "metadata/v1.metadata.json",
                "metadata/snap-1.avro",
                "iceberg/metadata/00000-a.metadata.json",
                "iceberg/data/file",
                "hudi/.hoodie/hoodie.properties",
                "hudi/file",
                "a/guest/orphan");
        Set<String> staying = table.files();
        table.writeAll("_p=1/orphan", "_change_data/changes", "_delta_index/file", "a/orphan", "a/guests/orphan");

        assertThat(table.vacuum()).isEqualTo(5);
        // Not even a file that the outer table's log has retired.
        table.commit(
                AddFile.written("a/guest/file", Map.of("_p", "1"), 10, 0, "{}").remove(1, true));
        table.vacuum(ZERO, LITE);
        assertThat(table.files()).isEqualTo(staying);

        NestedTables nested = new NestedTables(table.folder(), lake.job("drop"));
        assertThat(nested.exist()).isTrue();
        nested.deleteAround();
        assertThat(table.files()).isEqualTo(Sets.filter(staying, path -> path.matches("(a|iceberg|hudi)/.*")));
        assertThat(table.folder().hasLog()).isFalse();
    }

    @Test
    void theMetadataFolderIsIcebergsOnceTheTableIsCompatible() {
        MemoryTable table = lake.create("t");
        table.writeAll("metadata/manifest.avro");
        assertThat(candidates(table, OptionalLong.empty())).hasSize(1);

        lake.before("newOutputFile .*/running-.*", () -> table.commit(table.protocolWith("icebergCompatV2")));
        assertThat(table.vacuum()).isZero();
    }

    @Test
    void whatARunningStatementMayHaveWrittenStays() {
        MemoryTable table = lake.create("t");
        table.writeAll("before");
        long began = lake.now();
        table.add("retired");
        table.remove("retired");
        table.writeAll("uncommitted");

        assertThat(candidates(table, OptionalLong.of(began))).containsExactlyInAnyOrder("before", "retired");
    }

    @Test
    void aFileThatIsCommittedAfterTheListingStays() {
        MemoryTable table = lake.create("t");
        AddFile late = table.write("late");
        lake.pass(ofDays(1));
        lake.before("newOutputFile .*/running-.*", () -> table.commit(late));

        assertThat(table.vacuum()).isZero();
    }

    @Test
    void whatChangesDuringTheListingCanStopIt() {
        MemoryTable raised = lake.updated("raised");
        lake.before("listFiles\\w* raised", () -> raised.set(DELETED_FILE_RETENTION, "interval 1 day"));
        assertFails(raised::vacuum, TRANSACTION_CONFLICT, DELETED_FILE_RETENTION);

        MemoryTable upgraded = lake.updated("upgraded");
        lake.before("listFiles\\w* upgraded", () -> upgraded.commit(upgraded.protocolWith("futureFiles")));
        assertFails(upgraded::vacuum, SLUICE_UNSUPPORTED_FEATURE, "futureFiles");

        MemoryTable recreated = lake.updated("recreated");
        lake.before("newOutputFile recreated/.*/running-.*", () -> {
            recreated.vanish();
            lake.create("recreated").add("old", "new");
        });
        assertFails(recreated::vacuum, TRANSACTION_CONFLICT, "re-created");

        for (MemoryTable table : List.of(raised, upgraded, recreated)) {
            assertThat(table.files()).containsExactly("new", "old");
            assertThat(table.announcements()).isEmpty();
        }
    }

    @Test
    void aGapInsideTheRetentionStopsIt() {
        MemoryTable table = lake.updated("t");
        table.add("later");
        TestingTables.checkpoint(table.latest());
        table.delete("_delta_log/" + LogFile.commitName(2));

        assertFails(() -> table.vacuum(ofDays(1), FULL), SLUICE_INVALID_LOG, LogFile.commitName(2), "is missing");
    }

    @Test
    void liteReadsOnlyTheCommitsThatNoVacuumHasCovered() {
        MemoryTable table = lake.updated("t");
        table.cleanUpLog();
        assertFails(() -> table.vacuum(ZERO, LITE), SLUICE_VERSION_NOT_FOUND, "Run a full vacuum");
        assertThat(table.vacuum()).isOne();
        assertThat(SideFiles.shared(table.table().storage())
                        .readBytes("_last_vacuum_info", 100)
                        .orElseThrow())
                .asString(UTF_8)
                .isEqualTo("{\"latestCommitVersionOutsideOfRetentionWindow\":2}\n");

        table.remove("new");
        table.writeAll("orphan");
        lake.take("");
        assertThat(table.vacuum(ZERO, LITE)).containsEntry(FolderListing.LISTED_FILES, 1L);
        assertThat(lake.take("listFiles\\w* t")).isZero();
        assertThat(table.files()).containsExactly("orphan");
    }

    @Test
    void manyFilesGoInBatchesAndASecondRunCompletesAFailedOne() {
        MemoryTable table = lake.create("t");
        table.add("live");
        Random random = new Random(1);
        table.writeAll(IntStream.range(0, 5000)
                .mapToObj(file ->
                        List.of("part-", "p=" + file % 20 + "/", "é/", "~").get(file % 4)
                                + Long.toHexString(random.nextLong()))
                .toArray(String[]::new));

        lake.take("");
        assertThat(candidates(table, OptionalLong.empty())).hasSize(5000);
        assertThat(lake.take("listFilesStartingFrom t")).isGreaterThan(2);

        lake.fail("deleteFiles t/.*", 2);
        assertFails(table::vacuum, SLUICE_FILESYSTEM_ERROR, "the store is down");
        // The request that had no answer may still arrive.
        assertThat(table.announcements()).hasSize(1);
        assertThat(table.vacuum()).isBetween(1000L, 3000L);
        assertThat(lake.take("deleteFiles t/.*")).isEqualTo(6);
        assertThat(table.files()).containsExactly("live");
    }

    @Test
    void aCancelledOneDeletesNothingAndWithdraws() {
        MemoryTable table = lake.updated("t");
        Thread statement = Thread.currentThread();
        lake.before("listFiles\\w* t/_delta_log/_sluice/clones", statement::interrupt);
        try {
            assertFails(table::vacuum, USER_CANCELED, "cancelled");
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
        assertThat(table.files()).hasSize(2);
        assertThat(table.announcements()).isEmpty();
    }
}
