package dev.sluice.plugin.write.merge;

import dev.sluice.log.action.DeletionVectorDescriptor;
import java.util.Optional;

/**
 * What a statement did to one of the table's files.
 *
 * @param rowCount physical, deleted rows included
 * @param vector all of the file's deleted rows, if it stays in the table
 */
public record FileChange(
        String path,
        long rowCount,
        long deletedRows,
        long updatedRows,
        long copiedRows,
        Optional<DeletionVectorDescriptor> vector) {}
