package dev.sluice.log.storage;

import java.util.concurrent.TimeUnit;

/** Stores keep times in whole seconds, so a new file can be replaced by another that a listing cannot tell from it. */
public final class FileTimes {
    /** A file this old is past that even if our clock and the store's disagree. */
    private static final long SURELY_SETTLED_MILLIS = TimeUnit.MINUTES.toMillis(15);

    private FileTimes() {}

    public static boolean isSurelySettled(long modifiedMillis) {
        return System.currentTimeMillis() - modifiedMillis > SURELY_SETTLED_MILLIS;
    }
}
