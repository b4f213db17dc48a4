package dev.sluice.log.managed;

import java.time.Duration;

/**
 * Keeps a process whose commits follow each other closely from shutting out all others. A writer that has lost must read
 * the log before it tries again, which takes longer than the winner's next commit, and the winner never hears of it.
 */
final class WinningStreak {
    private static final long MAX_BUSY_MILLIS = 4000;
    private static final long MAX_PAUSE_MILLIS = 2000;
    /** In commits of average length: about two of a loser's attempts, so that a whole one fits. */
    private static final int ROOM_FOR_A_RIVAL = 8;

    private long lastVersion;
    private long lastEndMillis;
    private long busyMillis;
    private long commits;

    synchronized void won(long version, long startMillis, long endMillis) {
        if (version != lastVersion + 1 || startMillis - lastEndMillis >= room()) {
            end();
        }
        lastVersion = version;
        lastEndMillis = endMillis;
        busyMillis += endMillis - startMillis;
        commits++;
    }

    /** How long to hold back a commit. It is zero but at the end of a long streak. */
    synchronized Duration takePause(long version, long nowMillis) {
        if (version != lastVersion + 1 || busyMillis < MAX_BUSY_MILLIS) {
            return Duration.ZERO;
        }
        long pause = Math.clamp(room() - (nowMillis - lastEndMillis), 0, room());
        end();
        return Duration.ofMillis(pause);
    }

    private long room() {
        return Math.clamp(ROOM_FOR_A_RIVAL * busyMillis / Math.max(commits, 1), 0, MAX_PAUSE_MILLIS);
    }

    private void end() {
        busyMillis = 0;
        commits = 0;
    }
}
