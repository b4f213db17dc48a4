package dev.sluice.log.files;

import com.google.common.collect.Lists;
import dev.sluice.log.action.AddFile;
import java.util.List;

/**
 * How work that is not committed yet changes a version's files.
 *
 * @param endedPaths of the version's files that it removed, or gave another deletion vector
 * @param endsAll whether none of the version's files is left
 */
public record StagedFiles(List<FileKeys> endedPaths, List<LiveChunk> added, boolean endsAll) {
    public StagedFiles(List<FileKeys> endedPaths, List<LiveChunk> added) {
        this(endedPaths, added, false);
    }

    public static StagedFiles only(List<AddFile> files) {
        return new StagedFiles(
                List.of(),
                Lists.partition(files, FileChunk.TARGET_FILES).stream()
                        .map(part -> new LiveChunk(new FileChunk(part)))
                        .toList(),
                true);
    }

    /** What is left of one of the version's own chunks. */
    public LiveChunk hideIn(LiveChunk chunk) {
        LiveChunk left = chunk;
        for (FileKeys paths : endedPaths) {
            left = left.without(position -> chunk.files().isAmong(paths, position));
        }
        return left;
    }
}
