package dev.sluice.log.cleanup;

import static dev.sluice.log.testing.TestingTables.checkpoint;
import static dev.sluice.log.testing.TestingTables.commit;
import static dev.sluice.log.testing.TestingTables.file;
import static dev.sluice.log.testing.TestingTables.liveFiles;
import static dev.sluice.log.testing.TestingTables.metadata;
import static dev.sluice.log.testing.TestingTables.parallel;
import static dev.sluice.log.testing.TestingTables.protocol;
import static dev.sluice.log.testing.TestingTables.snapshots;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.testing.MemoryStore;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

final class TestLogCleanup {
    private final MemoryStore store = new MemoryStore();
    private final DeltaTable table = store.table("t");

    /** One commit a day, with checkpoints at versions 2 and 4. */
    private void createTable(String... properties) {
        commit(table, protocol(), metadata(properties));
        for (long version = 1; version <= 5; version++) {
            store.clock().advance(Duration.ofDays(1));
            commit(table, file(version));
            if (version % 2 == 0) {
                checkpoint(snapshots().latest(table));
            }
        }
    }

    private long cleanUpAfter(int days, Duration vacuumRetention) {
        store.clock().advance(Duration.ofDays(days));
        return new LogCleanup(parallel()).run(snapshots().latest(table), vacuumRetention);
    }

    @Test
    void historyGoesUpToTheNewestCheckpointThatIsPastTheRetention() {
        createTable();
        assertThat(cleanUpAfter(27, Duration.ZERO)).isZero();
        assertThat(cleanUpAfter(1, Duration.ZERO)).isEqualTo(2);
        assertThat(table.log().listAll().commits()).containsOnlyKeys(2L, 3L, 4L, 5L);

        assertThat(cleanUpAfter(100, Duration.ZERO)).isEqualTo(3);
        assertThat(table.log().listAll().earliestVersion()).hasValue(4);
        assertThat(liveFiles(snapshots().latest(table))).hasSize(5);
    }

    @Test
    void historyOutlastsTheFilesThatAVacuumKeeps() {
        createTable();
        assertThat(cleanUpAfter(100, Duration.ofDays(365))).isZero();
    }

    @Test
    void onlyOldSidecarsThatNoCheckpointNamesAndSettledStagedCommitsGo() {
        String staged = "_staged_commits/%s." + UUID.randomUUID() + ".json";
        List<String> going = List.of("_sidecars/old.parquet", staged.formatted(LogFile.prefix(4)));
        List<String> staying =
                List.of("_sidecars/notes.txt", "_sidecars/a/old.parquet", staged.formatted(LogFile.prefix(5)));
        SideFiles files = SideFiles.shared(table.storage());
        Iterables.concat(going, staying).forEach(name -> files.replace(name, new byte[1]));
        createTable("delta.logRetentionDuration", "interval 0 days");
        files.replace("_sidecars/young.parquet", new byte[1]);

        cleanUpAfter(0, Duration.ZERO);
        assertThat(going).noneMatch(name -> files.readBytes(name, 1).isPresent());
        assertThat(staying).allMatch(name -> files.readBytes(name, 1).isPresent());
        assertThat(files.readBytes("_sidecars/young.parquet", 1)).isPresent();
    }
}
