package dev.sluice.log.transaction;

import io.trino.filesystem.Location;
import java.util.List;
import java.util.function.Consumer;

/** Carries one operation past commits that changed its files, by comparing their rows. */
public interface Reconciler {
    /** Takes every commit after the version that was read, once and in order. Throws the conflict, if there is one. */
    void follow(List<WinningCommit> winners);

    /**
     * The operation as it must be committed after the winners so far.
     *
     * @param own is given the files that this writes, as soon as they are complete
     */
    StagedOperation rebase(Consumer<List<Location>> own);
}
