package dev.sluice.datafile.read;

import dev.sluice.datafile.index.RowRanges;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.deletionvector.DeletionVector;
import dev.sluice.log.deletionvector.DeletionVectors;
import dev.sluice.log.storage.TableStorage;
import io.trino.filesystem.Location;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The row groups of a data file that start within a range of its bytes.
 *
 * @param modificationTime in milliseconds since the epoch
 * @param expectedRowCount the rows of the whole file, deleted ones included, if the log records them
 * @param rows if present, row groups that hold none of them are skipped
 */
public record DataFileRange(
        Location location,
        long fileSize,
        long modificationTime,
        long start,
        long length,
        DeletionVector deletedRows,
        OptionalLong expectedRowCount,
        Optional<RowRanges> rows) {
    public DataFileRange(
            Location location,
            long fileSize,
            long modificationTime,
            long start,
            long length,
            DeletionVector deletedRows,
            OptionalLong expectedRowCount) {
        this(location, fileSize, modificationTime, start, length, deletedRows, expectedRowCount, Optional.empty());
    }

    /** All of a file, with its deleted rows. */
    public static DataFileRange whole(Location location, long size, long modificationTime, OptionalLong rowCount) {
        return new DataFileRange(location, size, modificationTime, 0, size, DeletionVector.EMPTY, rowCount);
    }

    /** All the live rows of a table's file. */
    public static DataFileRange of(TableStorage storage, AddFile file) {
        Location location = storage.resolve(file.path());
        DeletionVector deleted = DeletionVectors.read(storage, file.deletionVector());
        return new DataFileRange(
                location, file.size(), file.modificationTime(), 0, file.size(), deleted, OptionalLong.empty());
    }
}
