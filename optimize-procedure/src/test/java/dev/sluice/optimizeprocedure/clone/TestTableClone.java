package dev.sluice.optimizeprocedure.clone;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_DATA;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_FILESYSTEM_ERROR;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_MISSING_FILE;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static dev.sluice.log.features.TableConfiguration.APPEND_ONLY;
import static dev.sluice.log.features.TableConfiguration.DELETION_VECTORS;
import static dev.sluice.log.features.TableConfiguration.ROW_ID_COLUMN;
import static dev.sluice.log.features.TableConfiguration.ROW_TRACKING;
import static dev.sluice.optimizeprocedure.origin.CloneMode.DEEP;
import static dev.sluice.optimizeprocedure.origin.CloneMode.SHALLOW;
import static dev.sluice.optimizeprocedure.testing.MemoryLake.assertFails;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.storage.LogPaths;
import dev.sluice.log.transaction.RowIds;
import dev.sluice.optimizeprocedure.origin.CloneMode;
import dev.sluice.optimizeprocedure.testing.MemoryLake;
import dev.sluice.optimizeprocedure.testing.MemoryTable;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class TestTableClone {
    private static final String UNIQUE = "p=a%3A b/part-0-3f2a1b4c-0000-4000-8000-000000000001.parquet";

    private final MemoryLake lake = new MemoryLake();
    private final MemoryTable source = lake.create("source", DELETION_VECTORS, "true", "team", "a");
    private final MemoryTable clone = lake.table("clone");

    private static String unique(int number) {
        return "part-%s.parquet".formatted(new UUID(0, number));
    }

    @Test
    void aShallowOneNamesTheSourcesFilesAndNeverTouchesThem() {
        source.add(UNIQUE, "plain");
        String vector = source.deleteRow("plain");
        source.commit(new SetTransaction("stream", 7, OptionalLong.empty()));
        Set<String> files = source.files();

        lake.take("");
        assertThat(clone.cloneFrom(source.latest(), SHALLOW))
                .containsEntry("source_num_of_files", 2L)
                .containsEntry("source_table_size", 20L)
                .containsEntry(Copies.COPIED_FILES, 0L);
        assertThat(lake.take("\\w+ source/(?!_delta_log).*")).isZero();
        assertThat(clone.livePaths())
                .containsExactly("memory:///source/" + LogPaths.encode(UNIQUE), "memory:///source/plain");
        assertThat(clone.file("plain").deletionVector().orElseThrow().uniqueId())
                .isEqualTo("pmemory:///source/" + vector + "@1");
        assertThat(clone.header().transactions()).isEmpty();
        assertThat(clone.header().protocol()).isEqualTo(source.header().protocol());
        assertThat(clone.header().metadata().configuration())
                .isEqualTo(source.header().metadata().configuration());
        assertThat(clone.info(0).at("/operationParameters/sourceVersion").asText())
                .isEqualTo("3");
        assertThat(CloneHistory.isUntouchedCloneOf(clone.latest(), source.latest()))
                .isTrue();
        assertThat(CloneHistory.isUntouchedCloneOf(clone.latest(), source.at(1)))
                .isFalse();

        clone.remove("plain");
        assertThat(CloneHistory.hasOnlyClones(clone.latest())).isFalse();
        assertThat(clone.vacuum()).isZero();
        assertThat(source.files()).isEqualTo(files);
    }

    @Test
    void aDeepOneIsAReplicaThatCopiesOnlyWhatChanged() {
        source.add(UNIQUE, unique(2));
        source.deleteRow(UNIQUE);
        source.commit(new SetTransaction("stream", 7, OptionalLong.empty()));
        assertThat(clone.cloneFrom(source.latest(), DEEP))
                .containsEntry(Copies.COPIED_FILES, 3L)
                .containsEntry(Copies.COPIED_BYTES, 30L);
        assertThat(clone.files()).isEqualTo(source.files());
        assertThat(clone.live()).isEqualTo(source.live());
        assertThat(clone.header().transactions()).isEqualTo(source.header().transactions());

        source.commit(source.removal(unique(2)), source.write(unique(3)));
        assertThat(clone.cloneFrom(source.latest(), DEEP))
                .containsEntry(Copies.COPIED_FILES, 1L)
                .containsEntry("num_removed_files", 1L);
        assertThat(clone.cloneFrom(source.latest(), DEEP)).containsEntry(Copies.COPIED_FILES, 0L);
        assertThat(clone.latest().version()).isOne();
        assertThat(clone.live()).isEqualTo(source.live());
        assertThat(CloneHistory.hasOnlyClones(clone.latest())).isTrue();
    }

    @Test
    void aDeepOneOfAShallowOneOwnsAllItsFiles() {
        source.add("file");
        source.deleteRow("file");
        clone.cloneFrom(source.cloneTo("shallow", SHALLOW).latest(), DEEP);
        source.vanish();

        clone.assertWhole(0);
        assertThat(clone.live().getFirst().deletionVector().orElseThrow().storageType())
                .isEqualTo("u");
    }

    @Test
    void filesOfTheSameNameAndSizeAreNotTakenForEachOther() {
        MemoryTable other = lake.create("other");
        source.add("part-0.parquet");
        other.add("part-0.parquet");
        clone.cloneFrom(source.latest(), DEEP);

        assertThat(clone.cloneFrom(other.latest(), DEEP))
                .containsEntry(Copies.COPIED_FILES, 1L)
                .containsEntry("num_removed_files", 1L);
        assertThat(clone.files()).hasSize(2);
    }

    @ParameterizedTest
    @EnumSource
    void aChangedShallowOneCanBeClonedBackOverItsSource(CloneMode mode) {
        source.add("kept");
        source.deleteRow("kept");
        AddFile kept = source.file("kept");
        clone.cloneFrom(source.latest(), SHALLOW);
        clone.add("added");

        assertThat(source.cloneFrom(clone.latest(), mode))
                .containsEntry("num_removed_files", 0L)
                .containsEntry(Copies.COPIED_FILES, mode == DEEP ? 1L : 0L);
        assertThat(source.live()).hasSize(2).contains(kept);
        assertThat(source.vacuum() + clone.vacuum()).isZero();
        source.assertWhole(source.latest().version());
    }

    @Test
    void anInterruptedOneResumesAndMendsADamagedCopy() {
        source.add(IntStream.range(0, 6).mapToObj(TestTableClone::unique).toArray(String[]::new));
        lake.fail("newOutputFile clone/part.*", 3);
        assertFails(() -> clone.cloneFrom(source.latest(), DEEP), SLUICE_FILESYSTEM_ERROR, "the store is down");
        assertThat(clone.folder().hasLog()).isFalse();
        long whole = clone.files().size() - 1;
        assertThat(whole).isBetween(2L, 4L);
        lake.store().write(clone.folder().locate(clone.files().iterator().next()), new byte[3]);

        assertThat(clone.cloneFrom(source.latest(), DEEP)).containsEntry(Copies.COPIED_BYTES, 10 * (6 - whole));
        assertThat(clone.files()).isEqualTo(source.files());
    }

    @Test
    void aSourceFileThatIsGoneOrOfAnotherSizeIsNotCopied() {
        source.add("file");
        lake.store().write(source.folder().locate("file"), new byte[9]);
        assertFails(() -> clone.cloneFrom(source.latest(), DEEP), SLUICE_BAD_DATA, "has 9 bytes, but the log says 10");
        source.delete("file");
        assertFails(() -> clone.cloneFrom(source.latest(), DEEP), SLUICE_MISSING_FILE, "source/file");
        assertThat(clone.files()).isEmpty();
        assertThat(clone.folder().hasLog()).isFalse();
    }

    @ParameterizedTest
    @EnumSource
    void whatCannotBeClonedIsRefusedBeforeAnythingIsWritten(CloneMode mode) {
        MemoryTable vacuumed = lake.updated("vacuumed");
        vacuumed.vacuum();
        MemoryTable ledger = lake.create("ledger", APPEND_ONLY, "true");
        ledger.add("entry");
        source.commit(source.protocolWith("futureFiles"));

        lake.take("");
        assertFails(() -> clone.cloneFrom(vacuumed.at(1), mode), SLUICE_MISSING_FILE, "Version 1 has been vacuumed");
        assertFails(() -> ledger.cloneFrom(vacuumed.latest(), mode), NOT_SUPPORTED, "append-only");
        assertFails(() -> clone.cloneFrom(source.latest(), mode), SLUICE_UNSUPPORTED_FEATURE, "futureFiles");
        assertFails(
                new TableClone(vacuumed.latest(), ledger.folder(), "another", mode, lake.job("clone"))::check,
                TRANSACTION_CONFLICT,
                "Another table was created");
        assertThat(lake.take("newOutputFile .*")).isZero();
    }

    @Test
    void theReplicaOfAnAppendOnlyTableFollowsItsCompactions() {
        source.set(APPEND_ONLY, "true");
        source.add(unique(1));
        clone.cloneFrom(source.latest(), DEEP);
        source.commit(
                source.file(unique(1)).remove(lake.now(), false),
                source.write(unique(2)).withDataChange(false));

        clone.cloneFrom(source.latest(), DEEP);
        assertThat(clone.livePaths()).containsExactly(unique(2));
    }

    @Test
    void aReplacementLosesToAnyOtherCommit() {
        MemoryTable target = lake.updated("target");
        source.add("file");
        target.log().beforeNextCommit(() -> target.add("rival"));

        assertFails(
                () -> target.cloneFrom(source.latest(), SHALLOW), TRANSACTION_CONFLICT, "while this transaction ran");
        assertThat(target.livePaths()).containsExactly("new", "rival");
        assertThat(source.claims()).isEmpty();
    }

    @Test
    void rowIdsAndTheirColumnsAreTheClonesOwn() {
        source.set(ROW_TRACKING, "true", ROW_ID_COLUMN, "ids");
        source.commit(
                source.write(unique(1)).withRowIds(100, 2),
                source.write(unique(2)).withRowIds(200, 2),
                RowIds.domain(201));
        clone.cloneFrom(source.latest(), DEEP);
        assertThat(clone.live())
                .extracting(file -> file.baseRowId().orElseThrow())
                .containsExactlyInAnyOrder(0L, 2L);
        String column = clone.header().configuration().get(ROW_ID_COLUMN).orElseThrow();
        assertThat(column).isNotEqualTo("ids");

        OptionalLong before = clone.file(unique(1)).baseRowId();
        source.deleteRow(unique(1));
        clone.cloneFrom(source.latest(), DEEP);
        assertThat(clone.file(unique(1)).baseRowId()).isEqualTo(before);
        assertThat(clone.header().configuration().get(ROW_ID_COLUMN)).contains(column);
    }
}
