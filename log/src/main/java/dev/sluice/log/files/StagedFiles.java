package dev.sluice.log.files;

import java.util.List;

/**
 * How work that is not committed yet changes a version's files.
 *
 * @param endedPaths of the version's files that it removed, or gave another deletion vector
 */
public record StagedFiles(List<FileKeys> endedPaths, List<LiveChunk> added) {
    /** What is left of one of the version's own chunks. */
    public LiveChunk hideIn(LiveChunk chunk) {
        LiveChunk left = chunk;
        for (FileKeys paths : endedPaths) {
            left = left.without(position -> chunk.files().isAmong(paths, position));
        }
        return left;
    }
}
