package dev.sluice.optimizeprocedure.handshake;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_FILESYSTEM_ERROR;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_MISSING_FILE;
import static dev.sluice.optimizeprocedure.origin.CloneMode.DEEP;
import static dev.sluice.optimizeprocedure.origin.CloneMode.SHALLOW;
import static dev.sluice.optimizeprocedure.testing.MemoryLake.assertFails;
import static dev.sluice.optimizeprocedure.vacuum.VacuumMode.FULL;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.log.transaction.CommitMayStandException;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.optimizeprocedure.testing.MemoryLake;
import dev.sluice.optimizeprocedure.testing.MemoryTable;
import dev.sluice.optimizeprocedure.vacuum.Vacuum;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One whole statement runs between two steps of another. In each table, only version 1 needs the file {@code old}. */
final class TestRaces {
    private static final String CLAIM = "newOutputFile source/.*/claim-.*";
    private static final String ANNOUNCEMENT = "newOutputFile source/.*/running-.*";
    private static final String DELETION = "deleteFiles source/.*";

    private final MemoryLake lake = new MemoryLake();
    private final MemoryTable source = lake.updated("source");
    private final MemoryTable clone = lake.table("clone");

    @AfterEach
    void everyRaceHappened() {
        lake.assertAllSprung();
    }

    private void cloneOld() {
        clone.cloneFrom(source.at(1), SHALLOW);
    }

    @Test
    void aVacuumThatEndsBeforeTheClaimFailsTheClone() {
        lake.before(CLAIM, () -> assertThat(source.vacuum()).isOne());
        assertFails(this::cloneOld, SLUICE_MISSING_FILE, "Version 1 has been vacuumed");
        assertThat(source.claims()).isEmpty();
        assertThat(clone.folder().hasLog()).isFalse();
    }

    @Test
    void aVacuumAfterTheClaimKeepsTheFiles() {
        clone.log().beforeNextCommit(() -> {
            assertThat(source.vacuum(ZERO, FULL)).containsEntry(Vacuum.KEPT_FOR_CLONES, 1L);
            assertThat(new Claimants(source.folder(), lake.job("drop")).clones())
                    .extracting(CloneHold::name)
                    .containsExactly(clone.sqlName());
        });
        cloneOld();
        clone.assertWhole(0);
        assertThat(source.latest().version()).isEqualTo(4);
    }

    @Test
    void aVacuumThatHasReadTheClaimsRefusesOnlyOlderVersions() {
        lake.before(DELETION, () -> {
            assertFails(this::cloneOld, TRANSACTION_CONFLICT, "The vacuum of source");
            assertFails(() -> source.restore(1), TRANSACTION_CONFLICT, "The vacuum of source");
            clone.cloneFrom(source.at(2), SHALLOW);
            assertFails(() -> source.cloneFrom(clone.latest(), DEEP), TRANSACTION_CONFLICT, "The vacuum of source");
            assertThat(source.vacuum()).isOne();
        });
        source.vacuum();
        clone.assertWhole(0);
    }

    @Test
    void aRestoreBeforeTheAnnouncementIsSeen() {
        lake.before(ANNOUNCEMENT, () -> source.restore(1));
        assertThat(source.vacuum()).isZero();
        assertThat(source.livePaths()).containsExactly("old");
    }

    @Test
    void aRestoreThatLosesToAVacuumCanBeRunAgain() {
        source.log().beforeNextCommit(() -> assertThat(source.vacuum()).isZero());
        assertFails(() -> source.restore(1), TRANSACTION_CONFLICT, "while this transaction ran");
        assertThat(source.claims()).isEmpty();
        source.restore(1);
        source.assertWhole(source.latest().version());
    }

    @Test
    void aReplicasVacuumWaitsForTheCopiesToBeCommitted() {
        clone.cloneFrom(source.at(1), DEEP);
        clone.log()
                .beforeNextCommit(
                        () -> assertFails(clone::vacuum, TRANSACTION_CONFLICT, "clone to clone may need any file"));
        clone.cloneFrom(source.latest(), DEEP);
        assertThat(clone.claims()).isEmpty();
        assertThat(clone.vacuum()).isOne();
        clone.assertWhole(1);
    }

    @Test
    void aDropRefusesEvenTheLatestVersion() {
        Announcement drop = Announcement.make(source.folder(), Announcement.ALL_VERSIONS, lake.job("drop of source"));
        assertFails(() -> clone.cloneFrom(source.latest(), SHALLOW), TRANSACTION_CONFLICT, "The drop of source");
        drop.withdraw();
        clone.cloneFrom(source.latest(), SHALLOW);
        clone.assertWhole(0);
    }

    @Test
    void theClaimOfAKilledCloneBindsUntilItExpires() {
        clone.log().beforeNextCommit(() -> {
            throw new AssertionError("killed");
        });
        assertThatThrownBy(this::cloneOld).hasMessage("killed");
        lake.pass(ofMinutes(29));
        assertThat(source.vacuum()).isZero();
        lake.pass(ofMinutes(1));
        assertThat(source.vacuum()).isOne();
        assertThat(source.claims()).isEmpty();
    }

    @Test
    void theAnnouncementOfAKilledVacuumBindsUntilItExpires() {
        lake.fail(DELETION, 0);
        assertFails(source::vacuum, SLUICE_FILESYSTEM_ERROR, "the store is down");
        lake.pass(ofMinutes(30));
        assertFails(this::cloneOld, TRANSACTION_CONFLICT, "if it was killed");
        lake.pass(ofSeconds(1));
        cloneOld();
        assertThat(source.vacuum()).isZero();
        assertThat(source.announcements()).isEmpty();
    }

    @Test
    void aRunningJobRenewsItsNoteAndAStalledOneStops() {
        Job job = lake.job("long vacuum");
        Announcement.make(source.folder(), 2, job);
        for (int round = 0; round < 5; round++) {
            lake.pass(ofMinutes(14));
            job.check();
        }
        assertFails(this::cloneOld, TRANSACTION_CONFLICT, "The long vacuum");

        lake.pass(ofMinutes(16));
        assertFails(job::check, TRANSACTION_CONFLICT, "stalled");
    }

    @Test
    void aVacuumThatStallsDeletesNothing() {
        source.log().beforeNextCommit(() -> lake.pass(ofMinutes(16)));
        assertFails(source::vacuum, TRANSACTION_CONFLICT, "stalled");
        assertThat(source.files()).contains("old");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCloneWhoseOutcomeIsUnknownKeepsItsFilesIfItLanded(boolean lands) {
        clone.log().loseNextReply(lands);
        assertThatThrownBy(this::cloneOld).matches(CommitMayStandException::isIn);
        assertThat(source.vacuum()).isZero();
        lake.pass(ofHours(1));
        assertThat(source.vacuum()).isEqualTo(lands ? 0 : 1);
    }

    @Test
    void aSourceThatTakesNoClaimIsClonedShallowlyOnlyByConsent() {
        lake.take("");
        source.cloneTo("deep", DEEP);
        assertThat(lake.take("(newOutput|delete)\\w* source/.*")).isZero();

        lake.fail(CLAIM, 0);
        assertFails(this::cloneOld, SLUICE_FILESYSTEM_ERROR, "allow_unprotected_clones");
        lake.fail(CLAIM, 0);
        clone.cloneFrom(source.at(1), SHALLOW, Claim.Unwritable.LEAVE_UNPROTECTED);
        assertThat(clone.livePaths()).containsExactly("memory:///source/old");
        assertThat(source.claims()).isEmpty();
    }
}
