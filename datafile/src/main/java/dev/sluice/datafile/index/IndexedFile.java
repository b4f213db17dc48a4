package dev.sluice.datafile.index;

import dev.sluice.log.action.AddFile;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.storage.LogPaths;

/**
 * A data file's identity. Its deletion vector is no part of it: an index holds the keys of deleted rows too.
 *
 * @param path in the form of {@link LogPaths#key}
 */
public record IndexedFile(String path, long size, long modificationTime) {
    public static IndexedFile of(AddFile file) {
        return new IndexedFile(LogPaths.key(file.path()), file.size(), file.modificationTime());
    }

    public static IndexedFile of(FileChunk files, int position) {
        return new IndexedFile(
                LogPaths.key(files.path(position)), files.size(position), files.modificationTime(position));
    }
}
