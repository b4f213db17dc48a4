package dev.sluice.log.managed;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

final class TestWinningStreak {
    @Test
    void aBusyWriterLeavesRoomEveryFewSeconds() {
        assertThat(pauses(1, 100, 10)).isEqualTo(Map.of(40, 790L, 80, 790L));
    }

    @Test
    void nobodyWaitsWhereOthersGetTheirTurnAnyway() {
        assertThat(pauses(1, 100, 800)).isEmpty();
        assertThat(pauses(2, 100, 10)).isEmpty();
    }

    @Test
    void aSlowCatalogMakesNoLongPause() {
        assertThat(pauses(1, 5000, 0).values()).containsOnly(2000L);
    }

    /** Of a hundred commits, those that are held back, with the milliseconds. */
    private static Map<Integer, Long> pauses(long versionStep, long commitMillis, long gapMillis) {
        WinningStreak streak = new WinningStreak();
        Map<Integer, Long> pauses = new TreeMap<>();
        long now = 0;
        for (int commit = 0; commit < 100; commit++) {
            long version = 1 + commit * versionStep;
            long pause = streak.takePause(version, now).toMillis();
            if (pause > 0) {
                pauses.put(commit, pause);
            }
            streak.won(version, now + pause, now + pause + commitMillis);
            now += pause + commitMillis + gapMillis;
        }
        return pauses;
    }
}
