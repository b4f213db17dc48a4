package dev.sluice.datafile.read;

import dev.sluice.datafile.index.RowRanges;
import dev.sluice.log.deletionvector.DeletionVector;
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

    public DataFileRange withRows(RowRanges wanted) {
        return new DataFileRange(
                location,
                fileSize,
                modificationTime,
                start,
                length,
                deletedRows,
                expectedRowCount,
                Optional.of(wanted));
    }
}
