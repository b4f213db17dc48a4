package dev.sluice.plugin.write.merge;

/** What a statement did to the files that it read, in numbers. A file that only gets a vector is not counted as removed. */
record FileCounts(
        long updatedRows,
        long deletedRows,
        long copiedRows,
        long removedFiles,
        long removedBytes,
        long vectorsAdded,
        long vectorsRemoved,
        long vectorsUpdated) {
    static final FileCounts NONE = new FileCounts(0, 0, 0, 0, 0, 0, 0, 0);

    static FileCounts of(FileChange change, long size, boolean hadVector) {
        boolean stays = change.vector().isPresent();
        return new FileCounts(
                change.updatedRows(),
                change.deletedRows(),
                change.copiedRows(),
                stays ? 0 : 1,
                stays ? 0 : size,
                stays ? 1 : 0,
                hadVector ? 1 : 0,
                hadVector && stays ? 1 : 0);
    }

    static FileCounts ofRemoved(long liveRows, long size, boolean hadVector) {
        return new FileCounts(0, liveRows, 0, 1, size, 0, hadVector ? 1 : 0, 0);
    }

    FileCounts plus(FileCounts other) {
        return new FileCounts(
                updatedRows + other.updatedRows,
                deletedRows + other.deletedRows,
                copiedRows + other.copiedRows,
                removedFiles + other.removedFiles,
                removedBytes + other.removedBytes,
                vectorsAdded + other.vectorsAdded,
                vectorsRemoved + other.vectorsRemoved,
                vectorsUpdated + other.vectorsUpdated);
    }
}
