package dev.sluice.optimizeprocedure.vacuum;

import static dev.sluice.optimizeprocedure.origin.CloneMode.SHALLOW;
import static dev.sluice.optimizeprocedure.vacuum.VacuumMode.FULL;
import static dev.sluice.optimizeprocedure.vacuum.VacuumMode.LITE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.log.storage.SideFiles;
import dev.sluice.optimizeprocedure.handshake.Sources;
import dev.sluice.optimizeprocedure.testing.MemoryLake;
import dev.sluice.optimizeprocedure.testing.MemoryTable;
import org.junit.jupiter.api.Test;

final class TestVacuumSchedule {
    private final MemoryLake lake = new MemoryLake();

    private boolean isDue(MemoryTable table) {
        return VacuumSchedule.isDue(table.latest(), ofDays(7), lake.job("check"));
    }

    @Test
    void oneIsDueOnceARemovedFileIsPastTheRetention() {
        MemoryTable appended = lake.create("appended");
        appended.add("file");
        MemoryTable updated = lake.updated("updated");
        lake.pass(ofDays(6));
        assertThat(isDue(updated)).isFalse();

        lake.pass(ofDays(1));
        assertThat(isDue(appended)).isFalse();
        assertThat(isDue(updated)).isTrue();

        updated.vacuum(ofDays(7), FULL);
        lake.pass(ofDays(30));
        assertThat(isDue(updated)).isFalse();
    }

    @Test
    void atMostOneADay() {
        MemoryTable table = lake.updated("t");
        lake.pass(ofHours(1));
        table.remove("new");
        lake.pass(ofDays(7).minusMinutes(30));
        assertThat(table.vacuum(ofDays(7), FULL)).containsEntry(Vacuum.DELETED_FILES, 1L);

        lake.pass(ofHours(23));
        assertThat(isDue(table)).isFalse();
        lake.pass(ofHours(1));
        assertThat(isDue(table)).isTrue();
    }

    @Test
    void aFileLeftForACloneIsStillDueOnceItsCommitIsCleanedUp() {
        MemoryTable source = lake.updated("source");
        MemoryTable clone = lake.table("clone");
        clone.cloneFrom(source.at(1), SHALLOW);
        lake.pass(ofDays(8));
        assertThat(source.vacuum(ofDays(7), FULL)).containsEntry(Vacuum.KEPT_FOR_CLONES, 1L);
        lake.pass(ofDays(8));
        source.vacuum(ofDays(7), FULL);
        source.cleanUpLog();
        source.add("later");
        Sources.forget(source.folder(), clone.folder().location());

        SideFiles.shared(source.table().storage())
                .replace("_last_vacuum_info", "{\"latestCommitVersionOutsideOfRetentionWindow\":6}".getBytes(UTF_8));
        assertThat(source.vacuum(ofDays(7), LITE)).containsEntry(Vacuum.DELETED_FILES, 0L);
        lake.pass(ofDays(1));
        assertThat(isDue(source)).isTrue();
        assertThat(source.vacuum(ofDays(7), FULL)).containsEntry(Vacuum.DELETED_FILES, 1L);
    }
}
