package dev.sluice.optimizeprocedure.compaction;

import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.bounds.StatisticsDecoder;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A file that a rewrite replaces.
 *
 * @param rowCount with the deleted rows; empty until the footer is read, if the log does not say
 */
public record SourceFile(
        String path,
        long size,
        long modificationTime,
        OptionalLong rowCount,
        Optional<DeletionVectorDescriptor> deletionVector,
        OptionalLong baseRowId,
        OptionalLong defaultRowCommitVersion) {
    static SourceFile of(AddFile file, OptionalLong rowCount) {
        return new SourceFile(
                file.path(),
                file.size(),
                file.modificationTime(),
                rowCount,
                file.deletionVector(),
                file.baseRowId(),
                file.defaultRowCommitVersion());
    }

    /** For a file that Sluice has written, whose statistics count its rows. */
    public static SourceFile of(AddFile file) {
        return of(file, OptionalLong.of(StatisticsDecoder.rowCount(file.stats().orElseThrow())));
    }

    /** The rows that were live until this remove, which must have its size. */
    public static SourceFile of(RemoveFile file) {
        return new SourceFile(
                file.path(),
                file.size().orElseThrow(),
                0,
                OptionalLong.empty(),
                file.deletionVector(),
                file.baseRowId(),
                file.defaultRowCommitVersion());
    }

    SourceFile withRowCount(long count) {
        return new SourceFile(
                path,
                size,
                modificationTime,
                OptionalLong.of(count),
                deletionVector,
                baseRowId,
                defaultRowCommitVersion);
    }

    long deletedRows() {
        return deletionVector.map(DeletionVectorDescriptor::cardinality).orElse(0L);
    }

    long liveRows() {
        return rowCount.orElseThrow() - deletedRows();
    }

    RemoveFile remove(Map<String, String> partitionValues, long time) {
        return new RemoveFile(
                path,
                OptionalLong.of(time),
                false,
                Optional.of(partitionValues),
                OptionalLong.of(size),
                deletionVector,
                baseRowId,
                defaultRowCommitVersion);
    }
}
