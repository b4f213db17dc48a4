package dev.sluice.log.managed;

import dev.sluice.log.segment.LogFile;
import dev.sluice.log.storage.ListedFile;

/**
 * A commit as its catalog records it.
 *
 * @param timestamp the one that the commit carries, in milliseconds
 * @param fileName without its folder
 */
public record StagedCommit(long version, long timestamp, String fileName, long size, long modifiedMillis) {
    /** Below the log's folder. */
    String name() {
        return LogFile.STAGED_COMMITS + fileName;
    }

    ListedFile listed() {
        return new ListedFile(name(), size, modifiedMillis);
    }
}
